//! What a run of any kind changed.

use std::process::Command;

use crate::config::Context;
use crate::run::{Checkpoints, Origin, Record, RunStatus};
use crate::sys::{Error, Result};
use crate::team::{Team, actions, cleaned};
use crate::workflow;

pub(crate) enum Changes {
    Run {
        record: Box<Record>,
        round: Option<u32>,
    },
    /// A team may have tasks and no run.
    Team {
        team: Team,
        task: Option<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DiffFormat {
    Stat,
    /// For reading: a binary file is only named.
    Text,
    /// For `git apply`.
    Patch,
}

impl Changes {
    /// The git command that prints them.
    pub(crate) fn command(self, context: &Context, format: DiffFormat) -> Result<Command> {
        let flags: &[&str] = match format {
            DiffFormat::Stat => &["--stat"],
            DiffFormat::Text => &["--unified=3"],
            DiffFormat::Patch => &["--binary", "--unified=3"],
        };
        match self {
            Self::Run { record, round } => of_run(context, *record, round, flags),
            Self::Team { team, task } => team.diff(context, task.as_deref(), flags),
        }
    }
}

fn of_run(context: &Context, mut run: Record, round: Option<u32>, flags: &[&str]) -> Result<Command> {
    run.refuse_list()?;
    if let (Some(team), None) = (&run.name, &run.edits) {
        if round.is_some() {
            return Err(Error::usage(format!("{} is a team, which has tasks and no rounds", run.title()))
                .with_hint("use `omghc team diff --task ID`"));
        }
        if cleaned::is_cleaned(context, &run) {
            return cleaned::diff(context, &run, flags);
        }
        return actions::find(context, Some(team))?.diff(context, None, flags);
    }
    if let (Some((from, to)), None) = (workflow::revised_range(&run)?, round) {
        let git = crate::delivery::commits::repository(context)?;
        return Ok(git.command(&[&["diff-tree", "--find-renames"], flags, &[&from, &to]].concat()));
    }
    // Only the work that has arrived in the checkout is among the run's own checkpoints.
    if run.has_attempts() && (round.is_some() || !run.state.contains_key(workflow::FILES_WRITTEN)) {
        run = run.leading_attempt()?.unwrap_or(run);
    }
    if ![Origin::Project, Origin::Attempt].contains(&run.origin) {
        return Err(Error::usage(format!("{} has no checkpoints: only workflows and teams do", run.id))
            .with_hint("use `git diff`"));
    }
    let checkpoints = Checkpoints::of(context, &run);
    if run.status() == RunStatus::Killed {
        checkpoints.close_killed(context)?;
    }
    let (from, to) = match round {
        Some(round) => {
            (checkpoints.before_round(round)?, checkpoints.git()?.tree_of(&checkpoints.round(round)?)?)
        }
        None => (checkpoints.round(0)?, checkpoints.end()?),
    };
    Ok(checkpoints.git()?.command(&[&["diff-tree", "--find-renames"], flags, &[&from, &to]].concat()))
}
