//! The commands that run inside a Copilot session.

mod claim;
mod hook;

pub(in crate::cli) use hook::statusline;

use super::Exit;
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Keep other sessions in this checkout from editing some files, or list who is here
    Claim(claim::Claim),
    /// End claims
    Release(claim::Release),
    /// Handle one of Copilot's hook events, with its payload on stdin
    Hook(hook::Args),
}

impl Command {
    pub(super) fn run(self, env: Result<Env>) -> Result<Exit> {
        match self {
            Self::Claim(args) => args.run(env?),
            Self::Release(args) => args.run(env?),
            // The payload names the directory that counts.
            Self::Hook(args) => Ok(args.run(env.or_else(|_| Env::at_home()))),
        }
    }
}
