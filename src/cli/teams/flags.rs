//! The flags that several team commands share.

use std::path::PathBuf;

use crate::config::Context;
use crate::sys::{Env, Error, Result};
use crate::team::{Team, actions};

#[derive(Debug, Default, clap::Args)]
pub(super) struct Common {
    /// The team's name
    #[arg(long, value_name = "NAME")]
    pub(super) team: Option<String>,
    /// Work as if started in this folder
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
    #[arg(long, hide = true)]
    cli: Option<String>,
    #[arg(long, hide = true)]
    tmux: bool,
}

impl Common {
    pub(super) fn context(&self, env: Env) -> Result<Context> {
        if let Some(cli) = self.cli.as_ref().filter(|cli| !cli.eq_ignore_ascii_case("copilot")) {
            return Err(Error::usage(format!(
                "workers can't run on {cli}: omghc supervises Copilot CLI alone"
            ))
            .with_hint("leave `--cli` out, and choose a model with `--model`"));
        }
        if self.tmux {
            return Err(Error::usage("there are no tmux panes: workers are plain processes")
                .with_hint("watch them with `omghc hud --watch`"));
        }
        let env = self.cwd.iter().fold(env, Env::with_dir);
        if !env.cwd().is_dir() {
            return Err(Error::usage(format!("{} is not a folder", env.cwd().display())));
        }
        crate::cli::context(env)
    }

    pub(super) fn find(&self, context: &Context) -> Result<Team> {
        actions::find(context, self.team.as_deref())
    }
}

/// A team named by the first argument or by `--team`.
#[derive(Debug, clap::Args)]
pub(super) struct Named {
    /// The team [default: the one that is running, else the latest]
    name: Option<String>,
    #[command(flatten)]
    pub(super) common: Common,
}

impl Named {
    pub(super) fn name(&self) -> Option<&str> {
        self.name.as_deref().or(self.common.team.as_deref())
    }

    pub(super) fn open(&self, env: Env) -> Result<(Context, Team)> {
        let context = self.common.context(env)?;
        let team = actions::find(&context, self.name())?;
        Ok((context, team))
    }
}

/// oh-my-ghcopilot's scripts pass these to every team command. They mean nothing to those that start no work.
#[derive(Debug, clap::Args)]
pub(super) struct Unused {
    #[arg(long, hide = true)]
    max_fix_loops: Option<u32>,
    #[arg(long, hide = true)]
    worktree_per_worker: bool,
}

#[derive(Debug, clap::Args)]
pub(super) struct Showing {
    /// Run in the background
    #[arg(long)]
    pub(super) detach: bool,
    /// Show each worker's tool calls
    #[arg(long)]
    pub(super) verbose: bool,
}
