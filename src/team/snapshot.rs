//! A team as another process sees it.

use jiff::Timestamp;
use serde::Serialize;

use super::store::{Heartbeat, Identity, Phase, Status, Task, Team};
use crate::run::{Spent, TaskCounts};
use crate::sys::{Project, Result, text, time};

impl TaskCounts {
    pub(in crate::team) fn of(statuses: impl Iterator<Item = Status>) -> Self {
        let mut counts = Self::default();
        for status in statuses {
            counts.total += 1;
            *match status {
                Status::Pending => &mut counts.pending,
                Status::Claimed => &mut counts.claimed,
                Status::InProgress => &mut counts.in_progress,
                Status::Completed => &mut counts.completed,
                Status::Failed => &mut counts.failed,
                Status::Cancelled => &mut counts.cancelled,
            } += 1;
        }
        counts
    }
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Snapshot {
    pub(crate) team_name: String,
    found: bool,
    pub(crate) phase: Phase,
    started_at: Option<String>,
    uptime_ms: Option<u128>,
    pub(crate) workers: Vec<WorkerRow>,
    pub(crate) tasks: TaskCounts,
    generated_at: String,
    pub(crate) running: bool,
    /// `running`, `killed`, a stop reason, `dispatched` or `not-started`.
    pub(crate) status: String,
    pub(crate) detail: Option<String>,
    pub(crate) credits: f64,
    /// Whether its tasks become commits, as they don't when it works in place.
    #[serde(skip)]
    pub(crate) merges: bool,
    pub(crate) results: Vec<TaskRow>,
    pub(crate) unreadable: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct WorkerRow {
    pub(crate) name: String,
    index: u32,
    pub(crate) role: String,
    pub(crate) state: &'static str,
    alive: bool,
    /// One of omghc's own, which has stopped working.
    #[serde(skip)]
    pub(crate) has_ended: bool,
    turn_count: u64,
    pub(crate) current_task_id: Option<String>,
    current_task_status: Option<Status>,
    last_beat_at: Option<String>,
    last_beat_age_ms: Option<u128>,
    pub(crate) activity: Option<String>,
    pub(crate) task_seconds: Option<u64>,
}

#[derive(Debug, Serialize)]
pub(crate) struct TaskRow {
    pub(crate) id: String,
    pub(crate) subject: String,
    pub(crate) status: Status,
    pub(crate) attempts: u32,
    pub(crate) commit: Option<String>,
    /// Its work is finished, and not merged yet.
    pub(crate) built: bool,
    /// The unfinished tasks that it waits for.
    pub(crate) waits_for: Vec<String>,
    /// The first line of why its last attempt failed.
    pub(crate) failure: Option<String>,
}

impl From<Task> for TaskRow {
    fn from(task: Task) -> Self {
        Self {
            subject: text::one_line(&task.subject, 200),
            status: task.status,
            attempts: task.attempts,
            built: task.built_commit.is_some(),
            commit: task
                .merged_commit
                .filter(|_| task.status == Status::Completed)
                .map(|commit| commit.to_string()),
            waits_for: task.depends_on,
            failure: task
                .failure
                .map(|failure| text::one_line(failure.lines().next().unwrap_or_default(), 200)),
            id: task.id,
        }
    }
}

impl Snapshot {
    pub(crate) fn of(team: &Team, project: &Project) -> Result<Snapshot> {
        let (mut results, mut unreadable) = (Vec::<TaskRow>::new(), Vec::new());
        for task in team.tasks()? {
            match task {
                Ok(task) => results.push(task.into()),
                Err(error) => unreadable.push(error.to_string()),
            }
        }
        let completed =
            results.iter().filter(|task| task.status == Status::Completed).map(|task| task.id.clone());
        let completed: std::collections::HashSet<_> = completed.collect();
        for task in &mut results {
            task.waits_for.retain(|id| !completed.contains(id));
        }
        let (now, phase, record) = (Timestamp::now(), team.phase()?, team.record(project)?);
        let manifest = team.manifest()?.unwrap_or_default();
        let record = manifest
            .actions
            .as_ref()
            .map(|remote| super::actions::record(team, &manifest, remote))
            .or(record);
        let (status, stop, spent) = match record {
            Some(record) if manifest.actions.is_some() && record.is_live() => {
                ("dispatched".to_owned(), None, record.spent)
            }
            Some(record) => (record.status().to_string(), record.stop, record.spent),
            None => ("not-started".to_owned(), None, Spent::default()),
        };
        let started_at = phase.started_at().map(str::to_owned);
        let workers = team
            .roster()
            .identities()?
            .into_iter()
            .map(|identity| Self::worker_row(team, identity, &results, now));
        Ok(Self {
            team_name: team.name.clone(),
            found: true,
            phase: phase.current_phase,
            uptime_ms: started_at.as_ref().and_then(|at| Some(time::age(at.parse().ok()?, now).as_millis())),
            started_at,
            workers: workers.collect::<Result<_>>()?,
            tasks: TaskCounts::of(results.iter().map(|task| task.status)),
            generated_at: time::iso(now),
            running: team.is_running() || status == "dispatched",
            status,
            credits: spent.usage.credits,
            detail: stop.map(|stop| stop.detail),
            merges: manifest.base.is_some(),
            results,
            unreadable,
        })
    }

    fn worker_row(team: &Team, identity: Identity, tasks: &[TaskRow], now: Timestamp) -> Result<WorkerRow> {
        let beat = team.roster().heartbeat(&identity.name)?;
        let alive = beat.as_ref().is_some_and(|beat| team.roster().is_alive(beat, Heartbeat::STALE));
        let last_beat_at = beat.as_ref().map(|beat| beat.last_beat_at.clone());
        let beat = beat.unwrap_or_default();
        let task = tasks.iter().find(|task| Some(&task.id) == beat.current_task_id.as_ref());
        Ok(WorkerRow {
            name: identity.name,
            index: identity.index,
            role: identity.role,
            state: if beat.led && !alive {
                "dead"
            } else {
                beat.state.map_or("unknown", |state| state.name())
            },
            alive,
            has_ended: beat.led && !alive,
            turn_count: beat.turn_count.unwrap_or(0),
            current_task_status: task.map(|task| task.status),
            last_beat_at,
            last_beat_age_ms: beat.age(now).map(|age| age.as_millis()),
            task_seconds: beat.task_started_at.filter(|_| alive).map(|at| time::age(at, now).as_secs()),
            activity: beat.activity.filter(|_| alive),
            current_task_id: beat.current_task_id,
        })
    }
}
