use std::fmt::{self, Display};

use serde::Serialize;

use super::snapshot::Counts;
use crate::sys::text;

/// Hears a team's events, from any of its threads. Its run's events go to a sink of their own.
pub(crate) type TeamSink<'a> = &'a (dyn Fn(&TeamEvent) + Sync);

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum TeamEvent {
    TaskStart {
        task_id: String,
        worker: String,
        subject: String,
    },
    /// A tool that the worker uses, or a step that omghc takes for it.
    Activity {
        task_id: String,
        worker: String,
        activity: String,
    },
    TaskConflict {
        task_id: String,
        worker: String,
        files: String,
    },
    TaskRetry {
        task_id: String,
        worker: String,
        attempts: u32,
        reason: String,
    },
    TaskCompleted {
        task_id: String,
        worker: String,
        commit: Option<String>,
    },
    TaskFailed {
        task_id: String,
        worker: String,
        attempts: u32,
        reason: String,
    },
    /// The team stopped, or the task was cancelled or changed hands.
    TaskReleased {
        task_id: String,
        worker: String,
    },
    CopyMade {
        name: String,
        seconds: f64,
    },
    Progress {
        tasks: Counts,
        credits: f64,
    },
}

impl TeamEvent {
    /// Whether it only changes the live view, and gets no line of its own.
    pub(crate) fn is_fleeting(&self) -> bool {
        matches!(self, Self::Activity { .. } | Self::CopyMade { .. } | Self::Progress { .. })
    }
}

impl Display for TeamEvent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |text: &str| text::one_line(text.lines().next().unwrap_or_default(), 200);
        match self {
            Self::TaskStart { task_id, worker, subject } => {
                write!(out, "{worker} took task {task_id}: {}", short(subject))
            }
            Self::Activity { worker, activity, .. } => write!(out, "{worker}: {activity}"),
            Self::TaskConflict { task_id, worker, files } => {
                write!(out, "task {task_id} conflicts in {}, and {worker} resolves it", short(files))
            }
            Self::TaskRetry { task_id, worker, attempts, reason } => {
                write!(
                    out,
                    "task {task_id} goes back to {worker} after attempt {attempts}: {}",
                    short(reason)
                )
            }
            Self::TaskCompleted { task_id, commit: Some(commit), .. } => {
                write!(out, "task {task_id} is merged as {}", text::head(commit, 7))
            }
            Self::TaskCompleted { task_id, .. } => write!(out, "task {task_id} is completed"),
            Self::TaskFailed { task_id, reason, .. } => {
                write!(out, "task {task_id} failed: {}", short(reason))
            }
            Self::TaskReleased { task_id, worker } => {
                write!(out, "{worker} stopped working on task {task_id}")
            }
            Self::CopyMade { name, seconds } => write!(out, "the copy {name} took {seconds:.1}s"),
            Self::Progress { tasks, .. } => {
                write!(out, "{} of {} tasks are completed", tasks.completed, tasks.total)
            }
        }
    }
}
