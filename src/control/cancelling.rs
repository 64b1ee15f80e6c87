use std::time::Duration;

use serde_json::json;

use super::listing;
use crate::config::Context;
use crate::project::modes;
use crate::run::background::{self, Task};
use crate::run::in_session::InSession;
use crate::run::{Origin, Record, RunKind, Stop, StopReason, goal};
use crate::sys::{Error, ErrorKind, Result, process};
use crate::team::Team;

const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Cancelled {
    /// Each run's id, or a mode's name.
    pub(crate) names: Vec<String>,
    /// The same, as messages call them.
    titles: Vec<String>,
    /// A line for each run that was left alone.
    pub(crate) going_on: Vec<String>,
}

impl Cancelled {
    pub(crate) fn line(&self, wanted: Option<&str>) -> String {
        match (self.titles.as_slice(), wanted) {
            ([], Some(name)) => format!("{name} is not running."),
            ([], None) => "Nothing is running in this project.".to_owned(),
            (names, _) => format!("Cancelled {}.", names.join(", ")),
        }
    }
}

/// Stops the named run or mode, else all, else the one that is going: a workflow, team or mode before any other.
pub(crate) fn cancel(context: &Context, wanted: Option<&str>, all: bool) -> Result<Cancelled> {
    let recent = listing::recent(context, listing::RECENT, &mut drop)?;
    // A mode that waits for `omghc continue` is switched off too.
    let going = recent.iter().filter(|run| run.is_live() || run.kind() == RunKind::Mode && !run.dismissed);
    let is_first_choice =
        |run: &Record| matches!(run.kind(), RunKind::Workflow | RunKind::Team | RunKind::Mode);
    let takes_any = all || !going.clone().any(is_first_choice);
    let (mut chosen, others): (Vec<_>, Vec<_>) = going.cloned().partition(|run| {
        wanted.map_or(takes_any || is_first_choice(run), |name| run.mode == name || run.id == name)
    });
    if let (Some(name), true) = (wanted, chosen.is_empty()) {
        // A killed run may have left processes, too.
        chosen.extend(Some(listing::find(context, name)?).filter(|run| run.is_live() || run.stop.is_none()));
    }
    if !chosen.iter().any(|run| run.origin == Origin::Project) {
        for killed in recent.iter().filter(|run| run.stop.is_none() && !run.is_live()) {
            process::stop_tagged(&killed.owner());
        }
    }
    // A list stops the tasks that it works on.
    let lists: Vec<_> =
        chosen.iter().filter(|run| run.is_list()).map(|run| (run.id.clone(), run.pid)).collect();
    let stops_with_list =
        |run: &Record| lists.iter().any(|(id, pid)| run.list_id() == Some(id) && run.pid == *pid);
    chosen.retain(|run| !stops_with_list(run));
    let ids: Vec<_> = chosen.iter().filter(|run| run.kind() != RunKind::Mode).map(Record::handle).collect();
    if ids.len() > 1 && !all {
        return Err(Error::usage(format!("several runs are active: {}", ids.join(", ")))
            .with_hint("name one, or add --all"));
    }
    // One that can't be stopped must not leave the rest running.
    let stopped: Vec<_> = chosen.iter().map(|run| stop(context, run)).collect();
    stopped.into_iter().collect::<Result<()>>()?;
    let left = others.iter().filter(|run| {
        run.is_live() && !stops_with_list(run) && chosen.iter().all(|stopped| stopped.id != run.id)
    });
    Ok(Cancelled {
        names: chosen
            .iter()
            .map(|run| if run.kind() == RunKind::Mode { &run.mode } else { &run.id }.clone())
            .collect(),
        titles: chosen
            .iter()
            .map(|run| if run.kind() == RunKind::Mode { run.mode.clone() } else { run.title() })
            .collect(),
        going_on: left
            .map(|run| format!("{0} is still running; `omghc cancel {0}` stops it", run.handle()))
            .collect(),
    })
}

pub(super) fn stop(context: &Context, run: &Record) -> Result<()> {
    let project = &context.project;
    match &run.origin {
        Origin::Project | Origin::Attempt => {
            run.cancel(&context.cancel.or_after(Some(PATIENCE))).map_err(|error| match error.kind() {
                ErrorKind::Timeout => {
                    Error::new(ErrorKind::Busy, format!("{} has not stopped yet", run.title()))
                        .with_hint(format!("its process, {}, may be suspended", run.pid))
                }
                _ => error,
            })
        }
        Origin::Actions => Team::find(project, run.name.as_deref())?.shutdown(context).map(drop),
        Origin::Task(id) => background::cancel(&context.env, &[Task::read(&context.env, *id)?]).map(drop),
        Origin::Goal(_) if !run.is_live() => Ok(()),
        Origin::Goal(session) => goal::set_aside(context, session, goal::Status::Paused).map(drop),
        Origin::Mode(_) if run.dismissed => Ok(()),
        Origin::Mode(session) => {
            modes::write(project, &run.mode, json!({ "active": false, "current_phase": "cancelled" }), None)?;
            modes::hints::clear(project, &run.mode)?;
            let held =
                InSession { context, session: session.as_deref().unwrap_or_default(), mode: &run.mode };
            held.end(Err(Stop::new(StopReason::Cancelled, "you stopped it")))
        }
    }
}
