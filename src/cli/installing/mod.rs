//! Putting omghc into shells and into Copilot, and checking that it works there.

use super::Exit;
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self, _env: Env) -> Result<Exit> {
        match self {}
    }
}

/// Answers a Tab and exits, when the shell asks for completions.
pub(super) fn complete_if_asked() {}
