//! The workflows and the commands that control them.

mod detach;
mod flags;

pub(super) use detach::detach;
pub(super) use flags::{BudgetFlags, CheckFlags};

use super::Exit;
use crate::run::StopReason;
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self, _env: Env) -> Result<Exit> {
        match self {}
    }
}

impl From<StopReason> for Exit {
    fn from(reason: StopReason) -> Self {
        match reason {
            StopReason::Done => Self::Done,
            StopReason::Login | StopReason::Quota | StopReason::Error => Self::Failed,
            StopReason::Cancelled | StopReason::Interrupted => Self::Interrupted,
            _ => Self::Unfinished,
        }
    }
}
