//! Operations that both the user and the agent have.

mod arguments;
mod caller;
mod notify;
mod operation;

use super::Exit;
use crate::mcp;
use crate::run::background;
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    #[command(flatten)]
    Operation(arguments::Invocation),
    /// Send a message to Slack or Discord
    Notify(notify::Args),
    /// Serve omghc's tools over MCP, on stdin and stdout
    McpServe {
        /// `all`, or the tools of one area: `state`, `memory`, `trace` or `wiki`
        target: mcp::Target,
    },
    /// Run one background task. `task start` starts this
    #[command(hide = true)]
    TaskWorker { id: u64 },
}

impl Command {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        match self {
            Self::Operation(invocation) => invocation.run(env),
            Self::Notify(args) => args.run(env),
            Self::McpServe { target } => mcp::serve(env, target).map(|()| Exit::Done),
            Self::TaskWorker { id } => {
                let context = super::context(env)?;
                super::cancel_on_signal(&context);
                background::work(&context, id).map(|()| Exit::Done)
            }
        }
    }
}
