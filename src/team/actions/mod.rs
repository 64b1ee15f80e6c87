//! Teams on GitHub Actions. Actions does the scheduling, and refs on the remote hold the state.

mod dispatch;
mod github;
mod job;
mod publish;
mod refs;
mod state;
mod watching;
mod workflow;

pub(crate) use dispatch::Dispatcher;
pub(crate) use job::RunnerJob;
pub(super) use watching::cancel;
pub(crate) use watching::{find, record, refuse_running, sync};
pub(crate) use workflow::write_workflow;

/// The most jobs that Actions allows in one matrix.
const MAX_WAVE: usize = 256;
