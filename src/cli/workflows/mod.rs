//! The workflows and the commands that control them.

mod cancel;
mod detach;
mod diff;
mod flags;
mod logs;
mod report;
mod resume;
mod start;
mod status;
mod tell;
mod undo;
mod usage;
mod view;

pub(super) use detach::detach;
pub(super) use flags::{BudgetFlags, CheckFlags};
pub(super) use view::{describe, done};

use super::Exit;
use crate::config::Context;
use crate::run::{Record, StopReason};
use crate::sys::{Env, Error, Result};

/// Older runs must be named, or asked for with `--all`.
const RECENT: usize = 20;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    #[command(flatten)]
    Start(Box<start::Command>),
    /// Show the runs that are going or can be resumed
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
    /// Show requests, tokens and credits by day, model and run
    Usage(usage::Args),
}

impl Command {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = &super::context(env)?;
        match self {
            Self::Start(command) => command.run(context, None),
            Self::Status(args) => args.run(context),
            Self::Cancel(args) => args.run(context),
            Self::Tell(args) => args.run(context),
            Self::Logs(args) => args.run(context),
            Self::Report(args) => args.run(context),
            Self::Continue(args) => args.run(context),
            Self::Diff(args) => args.run(context),
            Self::Undo(args) => args.run(context),
            Self::Usage(args) => args.run(context),
        }
    }
}

/// The named run, else the one last worked on that is `wanted`.
fn pick_run(
    context: &Context,
    named: Option<&str>,
    wanted: impl Fn(&Record) -> bool,
) -> Result<Option<Record>> {
    match named {
        Some(name) => Record::find(&context.project, name).map(Some),
        None => Ok(latest(readable_runs(context)?.filter(wanted))),
    }
}

/// Of runs that come newest first. An older one may have been resumed since.
fn latest(runs: impl Iterator<Item = Record>) -> Option<Record> {
    runs.take(RECENT).min_by_key(|run| std::cmp::Reverse(run.updated_at))
}

/// A record that can't be read is reported and passed over.
fn readable_runs(context: &Context) -> Result<impl Iterator<Item = Record> + use<>> {
    Ok(Record::list(&context.project)?.filter_map(|record| record.map_err(super::output::warning).ok()))
}

fn no_run() -> Error {
    Error::not_found("this project has no such run").with_hint("`omghc status --all` lists its runs")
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
