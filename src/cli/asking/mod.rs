//! `__` and its sessions, skills and settings.

use super::Exit;
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self, _env: Env) -> Result<Exit> {
        match self {}
    }
}
