//! `--each` and `--label`: a list is a run whose tasks are ordinary runs, each with a branch of its own.

mod deadline;
mod outcome;
mod plan;
mod request;
mod schedule;
mod start_point;
mod task_run;

pub(crate) use deadline::next_time_of_day;
pub(super) use plan::amend;
pub(crate) use request::{ListOptions, ListSource, PreparedList};
pub(super) use schedule::drive;
