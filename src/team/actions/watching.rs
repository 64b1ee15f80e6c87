//! A team on Actions as this machine sees it.

use super::refs::{RESULTS, Refs};
use super::state::SharedState;
use super::workflow;
use crate::config::Context;
use crate::copilot::{Usage, ledger};
use crate::delivery::Github;
use crate::run::{NewRun, Origin, Record, RunEvent, Stop, StopReason};
use crate::sys::{Error, ErrorKind, Result};
use crate::team::store::{Manifest, Remote, Status, Task, Team};

const LOST: &str = "its workflow run was cancelled, or ended before the work did";

/// As [`Team::find`], with a team on Actions brought up to date, even one that another clone started.
pub(crate) fn find(context: &Context, name: Option<&str>) -> Result<Team> {
    match (Team::find(&context.project, name), name) {
        (Ok(team), _) => sync(context, &team).map(|()| team),
        (Err(error), Some(name))
            if error.kind() == ErrorKind::NotFound
                && context.project.checkout.join(workflow::PATH).exists() =>
        {
            let team = Team::named(&context.project, name)?;
            let remote = Remote { name: "origin".to_owned(), ..Remote::default() };
            if pull(context, &team, &remote).unwrap_or(false) { Ok(team) } else { Err(error) }
        }
        (Err(error), _) => Err(error),
    }
}

/// Does nothing for a team on this machine.
pub(crate) fn sync(context: &Context, team: &Team) -> Result<()> {
    team.remote()?.map_or(Ok(()), |remote| pull(context, team, &remote).map(drop))
}

/// `known` is what the last look showed.
fn pull(context: &Context, team: &Team, known: &Remote) -> Result<bool> {
    // Asked first, since a run stores its end before it is over.
    let is_over = |github: Github| github.is_over(&team.name, known.dispatched_at.unwrap_or_default());
    let is_lost = known.ending.as_ref().is_some_and(|ending| ending.detail == LOST);
    let is_over = team.exists()
        && (known.ending.is_none() || is_lost)
        && Github::open(context, &known.name).and_then(is_over).unwrap_or(is_lost);
    let refs = Refs::new(context, team, &known.name);
    let Some(mut state) = SharedState::fetch(&refs)? else { return Ok(false) };
    state.adopt(&refs, refs.list(RESULTS)?)?;
    let mut remote = Remote { name: known.name.clone(), ..state.remote.clone() };
    if is_over && remote.dispatched_at <= known.dispatched_at {
        remote.ending.get_or_insert_with(|| {
            Stop::new(StopReason::Error, LOST).with_hint("`gh run view --log` shows why")
        });
    }
    let before: Vec<_> = team.tasks()?.flatten().collect();
    let mut manifest = state.manifest.clone();
    manifest.actions = Some(remote.clone());
    state.store(team, &manifest)?;

    let record = record(team, &state.manifest, &remote);
    let is_news = |task: &&Task| !before.iter().any(|old| old.id == task.id && old.status == task.status);
    state.tasks.iter().filter(is_news).filter_map(end_of).for_each(|event| record.keep(&event));
    if let (None, Some(stop)) = (&known.ending, &record.stop) {
        let evidence = state.manifest.evidence.filter(|_| record.is_done());
        record.keep(&RunEvent::End(record.summary(stop.clone(), evidence).into()));
    }
    ledger::record(
        &context.env,
        &record.payer(&context.project),
        "on Actions",
        Usage::between(known.spent.usage, remote.spent.usage),
    )?;
    Ok(true)
}

fn end_of(task: &Task) -> Option<RunEvent> {
    let Task { id: task_id, owner: worker, attempts, merged_commit: commit, failure, .. } = task.clone();
    match task.status {
        Status::Completed => {
            Some(RunEvent::TaskCompleted { task_id, worker, commit: commit.map(|commit| commit.to_string()) })
        }
        Status::Failed => {
            Some(RunEvent::TaskFailed { task_id, worker, attempts, reason: failure.unwrap_or_default() })
        }
        _ => None,
    }
}

/// As of the last look.
pub(crate) fn record(team: &Team, manifest: &Manifest, remote: &Remote) -> Record {
    let tasks: Vec<_> = team.tasks().into_iter().flatten().flatten().take(20).collect();
    let new = NewRun {
        mode: "team".to_owned(),
        name: Some(team.name.clone()),
        task: manifest.subject(&tasks),
        budget: remote.budget,
        edits: false,
        ..NewRun::default()
    };
    let mut record =
        Record::new(format!("actions-{}", team.name), new, &manifest.working_directory, team.dir.clone());
    record.stop = remote.undelivered.as_ref().map_or(remote.ending.clone(), |cause| {
        let (name, tip) = (&team.name, &remote.tip);
        let detail = format!("the work is checked but was not delivered: {cause}. `omghc team resume {name}` tries again, and `git branch NAME {tip}` puts it on a branch");
        Some(Stop::new(StopReason::NotMerged, detail))
    });
    record.started_at = manifest.created_at.parse().unwrap_or_default();
    record.updated_at = remote.dispatched_at.unwrap_or(record.started_at);
    record.dismissed = team.dir.join("dismissed").exists();
    (record.spent, record.origin, record.is_active) =
        (remote.spent, Origin::Actions, Some(record.stop.is_none()));
    "on Actions".clone_into(&mut record.phase);
    record
}

/// Passes where `gh` can't tell.
pub(crate) fn refuse_running(context: &Context, team: &Team) -> Result<()> {
    let Ok(Some(remote)) = team.remote() else { return Ok(()) };
    let runs = Github::open(context, &remote.name).and_then(|github| github.live_runs(&team.name));
    refuse_live_runs(team, &runs.unwrap_or_default())
}

pub(super) fn refuse_live_runs(team: &Team, runs: &[String]) -> Result<()> {
    if runs.is_empty() {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Busy, format!("team {} is running on Actions", team.name))
        .with_hint(format!("stop it with `omghc team shutdown {}`", team.name)))
}

/// Cancels the team's workflow runs, and says whether there was one.
pub(in crate::team) fn cancel(context: &Context, team: &Team, remote: &Remote) -> Result<bool> {
    let github = Github::open(context, &remote.name)?;
    let runs = github.live_runs(&team.name)?;
    runs.iter().try_for_each(|run| github.cancel(run)).map(|()| !runs.is_empty())
}
