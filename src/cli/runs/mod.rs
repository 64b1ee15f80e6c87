//! The workflows and the commands that control them.

mod cancel;

mod diff;

mod judge;
mod logs;
mod prune;
mod report;
mod resume;
mod start;
mod status;
mod tell;
mod undo;
mod usage;
mod view;

pub(super) use view::detach;

use super::Exit;
use crate::config::Context;
use crate::control::Run;
use crate::run::Record;
use crate::sys::{Env, Error, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    #[command(flatten)]
    Start(Box<start::Command>),
    /// Judge work that omghc did not do: a branch, a pull request or the uncommitted changes
    Judge(judge::Args),
    /// Show everything that is going, what can be resumed, and how the latest run ended
    Status(status::Args),
    /// Stop a run and every process that it started
    Cancel(cancel::Args),
    /// Send a message to a run's next round and to this project's live Copilot sessions
    Tell(tell::Args),
    /// Show what a run has done
    Logs(logs::Args),
    /// Show what a run did and how it was judged, as Markdown
    Report(report::Args),
    /// Resume a run that was interrupted, killed or stopped
    Continue(resume::Args),
    /// Show what a run changed
    Diff(diff::Args),
    /// Put back the files that a run changed
    Undo(undo::Args),
    /// Remove finished runs and their checkpoints
    Prune(prune::Args),
    /// Show requests, tokens and credits by day, model and run
    Usage(usage::Args),
}

impl Command {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = &super::context(env)?;
        if matches!(self, Self::Continue(_) | Self::Undo(_)) {
            restore_swept(context)?;
        }
        match self {
            Self::Start(command) => command.run(context),
            Self::Judge(args) => args.run(context),
            Self::Status(args) => args.run(context),
            Self::Cancel(args) => args.run(context),
            Self::Tell(args) => args.run(context),
            Self::Logs(args) => args.run(context),
            Self::Report(args) => args.run(context),
            Self::Continue(args) => args.run(context),
            Self::Diff(args) => args.run(context),
            Self::Undo(args) => args.run(context),
            Self::Prune(args) => args.run(context),
            Self::Usage(args) => args.run(context),
        }
    }
}

/// The named run, else the first that is `wanted`: one that is going, or the one last worked on.
fn pick_run(context: &Context, named: Option<&str>, wanted: impl Fn(&Record) -> bool) -> Result<Run> {
    let missing =
        || Error::not_found("this project has no such run").with_hint("`omghc status --all` lists its runs");
    Run::pick(context, named, wanted, &mut super::output::warning)?.ok_or_else(missing)
}

/// For a command that needs a stopped run, after `git clean -x`.
pub(super) fn restore_swept(context: &Context) -> Result<()> {
    let state = context.project.state_dir();
    if !state.join(".gitignore").exists() && crate::sys::records::restore(&context.project, &state)? {
        super::output::note("the runs' records had been removed, and are put back from their spare copies");
    }
    Ok(())
}
