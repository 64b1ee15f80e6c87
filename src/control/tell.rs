//! Who hears a message.

use super::message::check_message;
use super::run::Run;
use crate::config::Context;
use crate::project::live;
use crate::run::{Record, RunKind, RunStatus, StopReason};
use crate::sys::{Error, Result};
use crate::team::Team;
use crate::workflow::WorkflowSpec;

#[derive(Clone, Copy)]
pub(crate) enum Recipient<'a> {
    /// Whatever is going, else the newest run that can be resumed.
    Current,
    Run(&'a str),
    /// One worker of the team, or all.
    Workers {
        team: &'a Team,
        worker: Option<&'a str>,
    },
}

#[derive(Default)]
pub(crate) struct Told {
    pub(crate) runs: Vec<Run>,
    /// How many live Copilot sessions.
    pub(crate) sessions: usize,
    pub(crate) workers: Vec<String>,
}

pub(crate) fn tell(
    context: &Context,
    recipient: Recipient,
    message: &str,
    warn: &mut dyn FnMut(String),
) -> Result<Told> {
    check_message(message)?;
    match recipient {
        Recipient::Current => tell_runs(context, None, message, warn),
        Recipient::Run(name) => tell_runs(context, Some(name), message, warn),
        Recipient::Workers { team, worker } => {
            Ok(Told { workers: team.tell(worker, message)?, ..Told::default() })
        }
    }
}

fn tell_runs(
    context: &Context,
    named: Option<&str>,
    message: &str,
    warn: &mut dyn FnMut(String),
) -> Result<Told> {
    let (mut runs, sessions) = match named {
        Some(_) => (Vec::new(), 0),
        None => (Run::going(context, warn)?, live::tell(context, message)?),
    };
    // Their sessions have been told.
    runs.retain(|run| sessions == 0 || !matches!(run.kind(), RunKind::Mode | RunKind::Goal));
    if runs.is_empty() {
        let awaits = |run: &Record| {
            run.is_resumable() && run.kind() != RunKind::Task && (sessions == 0 || has_asked(run))
        };
        runs.extend(Run::pick(context, named, awaits, &mut drop)?);
    }
    if runs.is_empty() && sessions == 0 {
        return Err(Error::not_found("there is no unfinished run or live session to tell")
            .with_hint("`omghc status` shows what there is"));
    }
    runs.iter().try_for_each(|run| run.tell(message))?;
    Ok(Told { runs, sessions, workers: Vec::new() })
}

/// A mistyped id counts too, so that its message does not go to another run.
pub(crate) fn is_run_id(context: &Context, word: &str) -> bool {
    let has_the_form = word.rsplit_once('-').is_some_and(|(mode, number)| {
        number.parse::<u64>().is_ok()
            && (["team", "task"].contains(&mode) || WorkflowSpec::find(mode).is_some())
    });
    has_the_form || Run::find(context, word).is_ok_and(|run| run.id() == word)
}

/// A run that stopped to ask is waiting for a message, whatever else is open.
fn has_asked(run: &Record) -> bool {
    matches!(run.status(), RunStatus::Stopped(StopReason::Blocked | StopReason::NeedsInput))
        && run.kind() != RunKind::Mode
}
