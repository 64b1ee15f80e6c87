use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::team::Team;
use crate::sys::{Result, fs, records, text, time};

/// `workers/NAME/identity.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(crate) name: String,
    pub(crate) index: u32,
    pub(crate) role: String,
    pub(crate) team_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pid: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cli: Option<String>,
    #[serde(flatten)]
    pub(crate) extra: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum WorkerState {
    Idle,
    Busy,
    Stalled,
    Dead,
}

impl WorkerState {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Busy => "busy",
            Self::Stalled => "stalled",
            Self::Dead => "dead",
        }
    }
}

/// `workers/NAME/heartbeat.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Heartbeat {
    pub(crate) worker_name: String,
    pub(crate) team_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pid: Option<u32>,
    pub(crate) last_beat_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) turn_count: Option<u64>,
    pub(crate) alive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) state: Option<WorkerState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) current_task_id: Option<String>,
    /// The current tool, or the step that omghc is at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) activity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) task_started_at: Option<Timestamp>,
    /// Written by omghc's leader, whose lock and not the time says whether the worker is alive.
    #[serde(default, skip_serializing_if = "super::task::is_default")]
    pub(crate) led: bool,
}

impl Heartbeat {
    /// When an outside worker that has not written one counts as gone.
    pub(crate) const STALE: Duration = Duration::from_secs(90);

    pub(crate) fn age(&self, now: Timestamp) -> Option<Duration> {
        self.last_beat_at.parse().ok().map(|at| time::age(at, now))
    }
}

/// Who works in a team, and whether they are alive.
pub(crate) struct Roster<'a>(pub(super) &'a Team);

impl Roster<'_> {
    pub(crate) fn write_identity(&self, identity: &Identity) -> Result<()> {
        let path = self.worker_file(&identity.name, "identity.json")?;
        let _lock = self.0.lock()?;
        let extra = self.identity(&identity.name)?.map(|old| old.extra).unwrap_or_default();
        records::write(&path, &Identity { extra, ..identity.clone() })
    }

    pub(crate) fn identity(&self, worker: &str) -> Result<Option<Identity>> {
        records::read(&self.worker_file(worker, "identity.json")?)
    }

    pub(crate) fn identities(&self) -> Result<Vec<Identity>> {
        let files = fs::list(&self.0.dir.join("workers"))?.into_iter().map(|dir| dir.join("identity.json"));
        let mut identities: Vec<Identity> =
            files.filter_map(|path| records::read(&path).transpose()).collect::<Result<_>>()?;
        identities.sort_by_key(|identity| identity.index);
        Ok(identities)
    }

    pub(crate) fn write_heartbeat(&self, heartbeat: &Heartbeat) -> Result<()> {
        let path = self.worker_file(&heartbeat.worker_name, "heartbeat.json")?;
        self.0.project.runtime_dir("state")?;
        fs::write_json(&path, heartbeat)
    }

    pub(crate) fn heartbeat(&self, worker: &str) -> Result<Option<Heartbeat>> {
        // The next beat replaces one that is damaged.
        Ok(fs::read_json(&self.worker_file(worker, "heartbeat.json")?).unwrap_or_default())
    }

    pub(crate) fn is_alive(&self, heartbeat: &Heartbeat, stale: Duration) -> bool {
        let is_fresh = || heartbeat.age(Timestamp::now()).is_some_and(|age| age <= stale);
        heartbeat.alive && if heartbeat.led { self.0.is_running() } else { is_fresh() }
    }

    fn worker_file(&self, worker: &str, file: &str) -> Result<PathBuf> {
        text::check_name("worker name", worker)?;
        Ok(self.0.dir.join("workers").join(worker).join(file))
    }
}
