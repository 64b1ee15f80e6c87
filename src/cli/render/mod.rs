//! Runs as a person or a script sees them.

mod layout;
mod renderer;
mod rounds;
pub(super) mod team_tables;
mod workers;

pub(super) use renderer::{Format, Renderer};
