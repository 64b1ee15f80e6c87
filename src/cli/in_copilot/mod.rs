//! The commands that run inside a Copilot session.

mod claim;
mod hook;
mod notify;

pub(in crate::cli) use hook::{Args as HookArgs, statusline};

use super::Exit;
use crate::mcp;
use crate::run::{background, unheard};
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Keep other sessions in this checkout from editing some files, or list who is here
    Claim(claim::Claim),
    /// Release files that were claimed with `omghc claim`
    Release(claim::Release),
    /// Handle one of Copilot's hook events, with its payload on stdin
    Hook(hook::Args),
    /// Send a message to Slack or Discord
    Notify(notify::Args),
    /// Serve omghc's tools over MCP, on stdin and stdout
    McpServe {
        /// `all`, or the tools of one area: `state`, `memory`, `trace`, `wiki` or `history`
        target: mcp::Target,
    },
    /// Run one background task. `task start` starts this
    #[command(hide = true)]
    TaskWorker { id: u64 },
}

impl Command {
    pub(super) fn run(self, env: Result<Env>) -> Result<Exit> {
        match self {
            Self::Claim(args) => args.run(env?),
            Self::Release(args) => args.run(env?),
            Self::Notify(args) => args.run(env?),
            Self::McpServe { target } => mcp::serve(env?, target).map(|()| Exit::Done),
            Self::TaskWorker { id } => {
                let context = super::context(env?)?;
                super::cancel_on_signal(&context);
                background::work(&context, id, None, &unheard).map(|_| Exit::Done)
            }
            Self::Hook(args) => Ok(args.run(env)),
        }
    }
}
