//! One background task's record and files, in the user's state folder.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::catalog::Role;
use crate::config::{ModelRequest, Permissions};
use crate::copilot::{SessionId, Usage};
use crate::run::{NewRun, Origin, Record, Stop, StopReason};
use crate::sys::{Env, Error, Lock, Result, fs, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Queued,
    Running,
    Done,
    Failed,
    TimedOut,
    Cancelled,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::TimedOut => "timed-out",
            Self::Cancelled => "cancelled",
        }
    }

    pub(crate) fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Task {
    pub(crate) id: u64,
    pub(crate) status: Status,
    pub(crate) role: Option<String>,
    pub(crate) prompt: String,
    /// The model that the caller named.
    pub(super) named_model: Option<String>,
    pub(crate) model: String,
    pub(crate) permissions: Permissions,
    /// The caller's own denials, as Copilot's flags.
    pub(super) limits: Vec<String>,
    pub(crate) timeout_seconds: f64,
    pub(crate) dir: PathBuf,
    pub(crate) project: PathBuf,
    /// The Copilot session that started it.
    pub(crate) caller: Option<String>,
    /// The `__` session whose next call hears of the result.
    pub(super) note_to: Option<String>,
    /// Its own Copilot session.
    pub(crate) session: SessionId,
    pub(crate) created_at: Timestamp,
    pub(crate) ended_at: Option<Timestamp>,
    /// The answer, or until then its last message.
    pub(crate) output: String,
    pub(crate) error: Option<String>,
    pub(crate) notices: Vec<String>,
    pub(crate) changed_files: Vec<PathBuf>,
    pub(crate) usage: Usage,
    #[serde(flatten)]
    pub(super) other: Map<String, Value>,
}

/// The files of a task.
#[derive(Debug, Clone, Copy)]
pub(super) enum File {
    Record,
    /// Held by the caller until the worker holds its own.
    StarterLock,
    WorkerLock,
    /// Held by whoever works on its run.
    RunLock,
    /// Asks the worker to stop.
    Cancel,
    Log,
}

pub(super) fn root(env: &Env) -> PathBuf {
    env.state_dir().join("tasks")
}

pub(super) fn file(env: &Env, id: u64, file: File) -> PathBuf {
    root(env).join(id.to_string()).join(match file {
        File::Record => "task.json",
        File::StarterLock => "starter.lock",
        File::WorkerLock => "worker.lock",
        File::RunLock => "lock",
        File::Cancel => "cancel",
        File::Log => "log",
    })
}

/// The numbers that name a folder's entries, in order.
pub(super) fn ids_in(dir: &std::path::Path) -> Result<Vec<u64>> {
    let mut ids: Vec<u64> =
        fs::list(dir)?.iter().filter_map(|path| path.file_name()?.to_str()?.parse().ok()).collect();
    ids.sort_unstable();
    Ok(ids)
}

pub(super) fn place_in_queue(env: &Env, id: u64) -> PathBuf {
    root(env).join("queue").join(id.to_string())
}

pub(super) fn is_alive(env: &Env, id: u64) -> bool {
    // In this order, because the starter lets go only once the worker holds on.
    [File::StarterLock, File::WorkerLock, File::RunLock]
        .into_iter()
        .any(|lock| Lock::is_held(&file(env, id, lock)))
}

impl Task {
    /// A task whose worker died is failed, whatever its record says.
    pub(crate) fn read(env: &Env, id: u64) -> Result<Self> {
        let alive = is_alive(env, id);
        let missing = || {
            Error::not_found(format!("there is no background run {id}"))
                .with_hint("`omghc task list` shows them")
        };
        let mut task: Self = fs::read_json(&file(env, id, File::Record))?.ok_or_else(missing)?;
        if !alive && !task.status.has_ended() {
            task.status = Status::Failed;
            task.error = Some(format!("its process ended early; see {}", file(env, id, File::Log).display()));
        }
        Ok(task)
    }

    /// Private, since a prompt can hold anything that was piped in.
    pub(super) fn save(&self, env: &Env) -> Result<()> {
        fs::write_private(&file(env, self.id, File::Record), format!("{:#}\n", serde_json::json!(self)))
    }

    pub(crate) fn record(&self, env: &Env) -> Result<Record> {
        let folder = root(env).join(self.id.to_string());
        let mut record = Record::read(&folder)?.unwrap_or_else(|| {
            let new = NewRun {
                mode: "task".to_owned(),
                task: text::abridge(&self.prompt, 4000),
                ..NewRun::default()
            };
            let mut record = Record::new(format!("task-{}", self.id), new, &self.dir, folder);
            (record.started_at, record.updated_at) =
                (self.created_at, self.ended_at.unwrap_or(self.created_at));
            record.spent.usage = self.usage;
            record
        });
        // A task from release 1.0.0 has no record that says so.
        let reason = match self.status {
            _ if self.ended_at.is_none() => None,
            Status::Done => Some(StopReason::Done),
            Status::TimedOut => Some(StopReason::Timeout),
            Status::Cancelled => Some(StopReason::Cancelled),
            _ => Some(StopReason::Error),
        };
        record.stop = record
            .stop
            .take()
            .or(reason.map(|reason| Stop::new(reason, self.error.clone().unwrap_or_default())));
        self.status.name().clone_into(&mut record.phase);
        Ok(Record { origin: Origin::Task(self.id), is_active: Some(!self.status.has_ended()), ..record })
    }

    /// Its role's model, unless it names one.
    pub(super) fn model_request(role: Option<&Role>, model: Option<&str>) -> ModelRequest {
        let call = ModelRequest { model: model.map(str::to_owned), ..ModelRequest::default() };
        role.map_or_else(|| call.clone(), |role| role.model(&call))
    }

    /// "run 3 (explore)".
    pub(crate) fn label(&self) -> String {
        format!("run {}{}", self.id, self.role.as_ref().map(|role| format!(" ({role})")).unwrap_or_default())
    }
}
