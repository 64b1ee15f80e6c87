//! One process of those that a command line takes.

use std::process::Command;

pub(crate) struct Part {
    pub(crate) command: Command,
    /// It is left out if the part before it did not succeed.
    pub(crate) needs_success: bool,
}

impl From<Command> for Part {
    fn from(command: Command) -> Self {
        Self { command, needs_success: false }
    }
}
