//! The table of operations, which both the user and the agent have, as commands.

mod arguments;
mod caller;
mod operation;

pub(super) use arguments::Invocation;
pub(super) use operation::start_task;
