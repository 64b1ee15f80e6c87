//! The table's rows, a file for each area.

mod memory;
mod state;
mod trace;
mod wiki;

use super::Area;

pub(crate) static AREAS: &[&Area] = &[&state::AREA, &memory::AREA, &wiki::AREA, &trace::AREA];
