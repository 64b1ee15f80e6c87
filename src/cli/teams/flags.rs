//! The flags that several team commands share.

use std::path::PathBuf;
use std::time::Duration;

use crate::cli::workflows::{BudgetFlags, CheckFlags};
use crate::config::Context;
use crate::sys::{Env, Error, Result, time};
use crate::team::{Manifest, Options, Team};
use crate::verify::{Contract, Purpose};

#[derive(Debug, Default, clap::Args)]
pub(super) struct Common {
    /// The team's name
    #[arg(long, value_name = "NAME")]
    pub(super) team: Option<String>,
    /// Work as if started in this folder
    #[arg(long, value_name = "DIR", alias = "working-directory")]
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
        Team::find_anywhere(context, self.team.as_deref())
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
        let team = Team::find_anywhere(&context, self.name())?;
        Ok((context, team))
    }
}

/// What older scripts pass to every team command. It means nothing to those that start no work.
#[derive(Debug, clap::Args)]
pub(super) struct Unused {
    #[arg(long, hide = true)]
    max_fix_loops: Option<u32>,
    #[arg(long, hide = true)]
    worktree_per_worker: bool,
}

/// For starting a team and for resuming one.
#[derive(Debug, clap::Args)]
pub(super) struct RunFlags {
    /// How often failing checks on the final tree become a fix task [default: 3]
    #[arg(long, value_name = "N")]
    max_fix_loops: Option<u32>,
    /// The time for one attempt at a task; 0 is no limit [default: the setting team.task_timeout]
    #[arg(long, value_name = "TIME", value_parser = time::parse_seconds)]
    #[expect(clippy::doc_markdown, reason = "help text is not Markdown")]
    task_timeout: Option<Duration>,
    /// Leave the result on the team's branch
    #[arg(long)]
    no_merge: bool,
    /// Skip the repository's pre-commit and commit-msg hooks
    #[arg(long)]
    no_commit_hooks: bool,
    /// One model for every role
    #[arg(short, long, value_name = "ID")]
    model: Option<String>,
    /// Reasoning effort
    #[arg(long, value_name = "LEVEL", value_parser = crate::cli::EFFORTS)]
    effort: Option<String>,
    /// Lower every role's tier by one
    #[arg(long)]
    eco: bool,
    /// Run in the background
    #[arg(long)]
    pub(super) detach: bool,
    /// Show each worker's tool calls
    #[arg(long)]
    pub(super) verbose: bool,
    #[arg(long, hide = true)]
    pub(super) worktree_per_worker: bool,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    pub(super) budget: BudgetFlags,
}

impl RunFlags {
    /// Lays the flags over what the team has stored.
    pub(super) fn apply(&self, context: &Context, manifest: &mut Manifest) -> Result<()> {
        let terms = self.checks.terms(context)?;
        let fresh = Options::new(context, Contract::new(context, Purpose::Test, &terms)?);
        let is_new = manifest.options.is_none();
        let options = manifest.options.get_or_insert_with(|| fresh.clone());
        if !is_new && options.contract.amend(context, &terms)? {
            manifest.started_green = None;
        }
        options.contract.allow_old_failures |= fresh.contract.allow_old_failures;
        (options.setup, options.copy) = (fresh.setup, fresh.copy);
        options.max_fix_loops = self.max_fix_loops.unwrap_or(options.max_fix_loops);
        options.task_timeout_seconds =
            self.task_timeout.map_or(options.task_timeout_seconds, |limit| limit.as_secs_f64());
        options.no_merge |= self.no_merge;
        options.no_commit_hooks |= self.no_commit_hooks;
        options.model.model = self.model.clone().or(options.model.model.take());
        options.model.effort = self.effort.clone().or(options.model.effort.take());
        options.model.eco |= self.eco;
        Ok(())
    }
}
