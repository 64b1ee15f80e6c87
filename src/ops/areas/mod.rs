//! The table's rows, a file for each area.

mod advisor;
mod goal;
mod memory;
mod mode;
mod state;
mod task;
mod trace;
mod wiki;

use super::Area;

pub(crate) static AREAS: &[&Area] = &[
    &state::AREA,
    &memory::AREA,
    &wiki::AREA,
    &trace::AREA,
    &goal::AREA,
    &mode::AREA,
    &task::AREA,
    &advisor::AREA,
];

impl Area {
    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        AREAS.iter().copied().find(|area| area.name == name)
    }
}
