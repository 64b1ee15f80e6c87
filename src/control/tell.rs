//! Who hears a message.

use super::message::check_message;
use super::run::Run;
use super::{listing, naming};
use crate::config::Context;
use crate::project::live;
use crate::run::{Record, RunKind};
use crate::sys::{Error, ErrorKind, Result};
use crate::team::Team;
use crate::workflow::WorkflowSpec;

#[derive(Clone, Copy)]
pub(crate) enum Recipient<'a> {
    /// Whatever is going, else the run that can be resumed. Several candidates are refused.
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
    let (mut runs, sessions) = if named.is_some() {
        (Vec::new(), 0)
    } else {
        let has_own_rounds =
            |run: &Record| matches!(run.kind(), RunKind::Workflow | RunKind::Team | RunKind::Actions);
        refuse_several(context, |run| {
            has_own_rounds(run) && (run.is_live() || run.is_resumable() && has_asked(run))
        })?;
        (Run::going(context, warn)?, live::tell(context, message)?)
    };
    // Their sessions have been told.
    runs.retain(|run| sessions == 0 || !matches!(run.kind(), RunKind::Mode | RunKind::Goal));
    if runs.is_empty() {
        let awaits = |run: &Record| {
            run.is_resumable() && run.kind() != RunKind::Task && (sessions == 0 || has_asked(run))
        };
        if named.is_none() && sessions == 0 {
            refuse_several(context, awaits)?;
        }
        runs.extend(Run::pick(context, named, awaits, &mut drop)?);
    }
    if runs.is_empty() && sessions == 0 {
        return Err(Error::not_found("there is no unfinished run or live session to tell")
            .with_hint("`omghc status` shows what there is"));
    }
    runs.iter().try_for_each(|run| run.tell(message))?;
    Ok(Told { runs, sessions, workers: Vec::new() })
}

fn refuse_several(context: &Context, is_candidate: impl Fn(&Record) -> bool) -> Result<()> {
    let mut candidates = listing::recent(context, listing::RECENT, &mut drop)?;
    candidates.retain(is_candidate);
    naming::refuse_several(&candidates, "tell", " \"…\"")
}

/// Whether the first of the words names a run. A message may begin with a word that is a branch's name too.
pub(crate) fn starts_with_run(context: &Context, words: &[String]) -> bool {
    let Some((first, rest)) = words.split_first() else { return false };
    let is_set_apart = rest.len() == 1 || !rest.is_empty() && first.contains(['/', '#']);
    let is_known = || !Run::find(context, first).is_err_and(|error| error.kind() == ErrorKind::NotFound);
    is_run_id(context, first) || is_set_apart && is_known()
}

/// A mistyped id counts too, so that its message does not go to another run.
fn is_run_id(context: &Context, word: &str) -> bool {
    let has_the_form = word.rsplit_once('-').is_some_and(|(mode, number)| {
        number.parse::<u64>().is_ok()
            && (["team", "task"].contains(&mode) || WorkflowSpec::find(mode).is_some())
    });
    has_the_form || Run::find(context, word).is_ok_and(|run| run.id() == word)
}

/// A run that stopped to ask is waiting for a message, whatever else is open.
fn has_asked(run: &Record) -> bool {
    run.question().is_some() && run.kind() != RunKind::Mode
}
