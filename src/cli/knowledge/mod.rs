//! Operations that both the user and the agent have.

use super::Exit;
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self, _env: Env) -> Result<Exit> {
        match self {}
    }
}
