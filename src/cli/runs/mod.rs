//! The workflows and the commands that control them.

mod cancel;
mod diff;
mod judge;
mod logs;
mod lookup;
mod merge;
mod prune;
mod report;
mod resume;
mod start;
mod status;
mod tell;
mod undo;
mod usage;

pub(super) use diff::show_diff;
pub(super) use logs::show_logs;
use lookup::pick_run;

use super::ask_flags::{AskFlags, move_switch};
use super::{Exit, output};
use crate::config::Context;
use crate::control;
use crate::sys::Result;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    #[command(flatten)]
    Start(Box<start::Command>),
    /// Judge work that omghc did not do: a branch, a pull request or the uncommitted changes
    Judge(judge::Args),
    /// Show what needs you, what is running, and how the latest run ended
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
    /// Merge finished runs' branches into the current one, and check the result
    Merge(merge::Args),
    /// Restore the files that a run changed
    Undo(undo::Args),
    /// Remove finished runs and their checkpoints
    Prune(prune::Args),
    /// Show requests, tokens and credits by day, model and run
    Usage(usage::Args),
}

impl Command {
    pub(super) fn take_flags(&mut self, flags: &mut AskFlags) -> Result<()> {
        match self {
            Self::Start(command) => command.take_flags(flags)?,
            Self::Status(args) => move_switch(&mut flags.json, &mut args.json),
            Self::Cancel(args) => move_switch(&mut flags.json, &mut args.json),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        if matches!(self, Self::Continue(_) | Self::Merge(_) | Self::Undo(_)) {
            control::restore_records(context, &mut output::note)?;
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
            Self::Merge(args) => args.run(context),
            Self::Undo(args) => args.run(context),
            Self::Prune(args) => args.run(context),
            Self::Usage(args) => args.run(context),
        }
    }
}
