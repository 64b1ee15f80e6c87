//! Finds the checks that a project has beside its tests.

mod actions;
mod build_goals;
mod files;
mod follow;
mod found;
mod github;
mod gitlab;
mod just;
mod launchers;
mod make;
mod other_programs;
mod packages;
mod pre_commit;
mod programs;
mod script;
mod search;
mod selection;
mod step;
#[cfg(all(test, unix))]
mod tests;
mod tox;
mod usual;

pub(crate) use found::{LeftOut, Origin};
pub(crate) use search::{discover, runs_tests};
