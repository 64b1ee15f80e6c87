//! The command that Copilot runs at each event.

use super::Exit;
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self, _env: Result<Env>) -> Result<Exit> {
        match self {}
    }
}
