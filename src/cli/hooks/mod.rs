//! The commands that run inside a Copilot session.

use super::Exit;
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Handle one of Copilot's hook events, with its payload on stdin
    Hook {
        /// Such as preToolUse or PreToolUse
        event: Option<String>,
    },
}

impl Command {
    pub(super) fn run(self, _env: Result<Env>) -> Result<Exit> {
        match self {
            Self::Hook { .. } => {
                let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
                Ok(Exit::Done)
            }
        }
    }
}

/// One line for Copilot's status bar, from the payload on stdin.
pub(in crate::cli) fn statusline(_env: Env) -> Result<Exit> {
    Ok(Exit::Done)
}
