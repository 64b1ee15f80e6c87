//! Finds the runs of a project, wherever each kind is stored.

use crate::config::Context;
use crate::project::modes::{self, ModeState};
use crate::run::goal::Goal;
use crate::run::in_session::InSession;
use crate::run::{Budget, Origin, Record, Stop, StopReason, background, projects};
use crate::sys::{Error, ErrorKind, Project, Result, text};
use crate::team::{Snapshot, Team, actions};

/// Older runs must be named, or asked for with `--all`.
pub(super) const RECENT: usize = 30;

/// Those that are going, and then the others by when they were last worked on. Of the project's own, `most` are read.
pub(super) fn recent(context: &Context, most: usize, warn: &mut dyn FnMut(String)) -> Result<Vec<Record>> {
    let mut records = Record::live(&context.project)?;
    let stopped = Record::list(&context.project)?
        .take(most)
        .filter_map(|record| record.map_err(|error| warn(error.to_string())).ok());
    let stopped: Vec<_> = stopped.filter(|record| records.iter().all(|live| live.id != record.id)).collect();
    records.extend(stopped);
    records = records.into_iter().map(settled).collect::<Result<_>>()?;
    records.extend(elsewhere(context, None, warn)?);
    records.sort_by_key(|record| std::cmp::Reverse((record.is_live(), record.updated_at)));
    Ok(records)
}

pub(super) fn find(context: &Context, name: &str) -> Result<Record> {
    match super::naming::find(&context.project, name) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let mut others = elsewhere(context, Some(name), &mut drop)?;
            others.sort_by_key(|record| std::cmp::Reverse((record.is_live(), record.updated_at)));
            others
                .into_iter()
                .find(|record| {
                    record.id == name || record.mode == name || record.name.as_deref() == Some(name)
                })
                .ok_or_else(|| with_other_projects(context, name, error))
        }
        found => settled(found?),
    }
}

/// `status` shows every project's runs, so the user may have read the name in another folder.
fn with_other_projects(context: &Context, name: &str, error: Error) -> Error {
    let mut roots = projects::list(&context.env).unwrap_or_default();
    roots.retain(|root| super::naming::find(&Project::find(root), name).is_ok());
    if roots.is_empty() {
        return error;
    }
    let roots: Vec<_> = roots.iter().map(|root| root.display().to_string()).collect();
    error.with_hint(format!("change to a project that has it: {}", text::listed(&roots, 5)))
}

/// The project's teams, or only the named one. One that can't be read is a warning.
pub(crate) fn teams(
    context: &Context,
    only: Option<&str>,
    warn: &mut dyn FnMut(String),
) -> Result<Vec<Snapshot>> {
    let mut teams = Team::all(&context.project)?;
    teams.retain(|team| only.is_none_or(|name| name == team.name));
    let snapshots = teams.iter().map(|team| Snapshot::of(team, &context.project));
    Ok(snapshots.filter_map(|snapshot| snapshot.map_err(|error| warn(error.to_string())).ok()).collect())
}

/// Fixes whether it is going. One that has just stopped is read again, or it would look killed.
fn settled(record: Record) -> Result<Record> {
    let is_live = record.is_live();
    let mut record = if is_live || record.stop.is_some() {
        record
    } else {
        Record::read(&record.folder)?.unwrap_or(record)
    };
    record.is_active = Some(is_live);
    Ok(record)
}

/// With `only`, no other team on Actions is fetched.
fn elsewhere(context: &Context, only: Option<&str>, warn: &mut dyn FnMut(String)) -> Result<Vec<Record>> {
    let Context { env, project, .. } = context;
    let (tasks, unreadable_tasks) = background::list(env, |task| task.project == project.root)?;
    let (states, unreadable_states) = modes::list(project);
    unreadable_tasks.into_iter().chain(unreadable_states).for_each(&mut *warn);
    let mut found: Vec<_> = tasks.iter().map(|task| task.record(env)).collect();
    found.extend(Goal::all_in(env, project)?.iter().map(|goal| goal.record(context)));
    found.extend(states.iter().filter_map(|state| of_mode(context, state).transpose()));
    for team in Team::all(project)? {
        let Ok(Some(remote)) = team.remote() else { continue };
        if remote.ending.is_none()
            && only.is_none_or(|name| name.ends_with(&team.name))
            && let Err(error) = actions::sync(context, &team)
        {
            warn(format!("team {} is shown as it last was: {error}", team.name));
        }
        let manifest = team.manifest()?.unwrap_or_default();
        found.extend(manifest.actions.as_ref().map(|remote| Ok(actions::record(&team, &manifest, remote))));
    }
    Ok(found.into_iter().filter_map(|record| record.map_err(|error| warn(error.to_string())).ok()).collect())
}

/// A mode that the agent declared itself has no record, and counts only while it is switched on.
fn of_mode(context: &Context, state: &ModeState) -> Result<Option<Record>> {
    let run = InSession { context, session: state.session().unwrap_or_default(), mode: state.mode() };
    let stored =
        run.stored()?.filter(|stored| !state.is_active() || stored.stop.is_none() || state.is_handed_over());
    let declared = || run.new_record(state.text("task_description").unwrap_or_default(), Budget::default());
    let Some(mut record) = stored.or_else(|| state.is_active().then(declared)) else { return Ok(None) };
    let is_active = state.is_active() && record.stop.is_none();
    if !state.is_active() {
        record.stop.get_or_insert_with(|| Stop::new(StopReason::Cancelled, "it was switched off"));
    }
    // Its resume hint is what `omghc continue` offers.
    record.dismissed = !state.is_active();
    state.phase().unwrap_or_default().clone_into(&mut record.phase);
    (record.origin, record.is_active) = (Origin::Mode(state.session().map(str::to_owned)), Some(is_active));
    Ok(Some(record))
}
