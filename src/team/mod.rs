//! Parallel workers whose work is merged, checked and never lost.

pub(crate) mod actions;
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
mod undo;

pub(crate) use build::{Assignment, build};
pub(crate) use event::TeamEvent;
pub(crate) use list::TaskList;
pub(crate) use prepare::{Work, plan_alone, refuse_nesting, write_plan};
pub(crate) use snapshot::{Snapshot, TaskRow};
pub(crate) use staffing::Staffing;
pub(crate) use store::{Manifest, Options, Phase, Remote, Status, Task, Team};
