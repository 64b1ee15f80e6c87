//! Parallel workers whose work is merged, checked and never lost.

pub(crate) mod api;
mod build;
mod control;
mod event;
mod git;
mod lead;
mod list;
mod prepare;
mod snapshot;
mod staffing;
mod store;

pub(crate) use build::{Assignment, build};
pub(crate) use event::TeamEvent;
pub(crate) use list::TaskList;
pub(crate) use prepare::{Work, plan_only, refuse_nesting};
pub(crate) use snapshot::{Counts, Snapshot, TaskRow};
pub(crate) use staffing::Staffing;
pub(crate) use store::{Engine, Manifest, Options, Phase, Status, Task, Team};
