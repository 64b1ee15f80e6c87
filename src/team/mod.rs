//! Parallel workers whose work is merged, checked and never lost.

pub(crate) mod actions;
pub(crate) mod api;
mod build;
pub(crate) mod cleaned;
mod control;
mod git;
mod lead;
mod merging;
mod options;
mod validate;

mod prepared;
mod request;
mod snapshot;
mod staffing;
mod store;
mod undo;

pub(crate) use build::{Assignment, build};
pub(crate) use lead::ReviewPlan;
pub(crate) use merging::prepare_merge;
pub(crate) use options::TeamOptions;
pub(crate) use prepared::Prepared;
pub(crate) use request::{Engine, NoTerminal, Request, TaskSource, Terminal};
pub(crate) use snapshot::{Snapshot, TaskRow};
pub(crate) use staffing::Staffing;
pub(crate) use store::{Phase, Status, Task, Team};
pub(crate) use undo::undo;
pub(crate) use validate::refuse_nesting;
