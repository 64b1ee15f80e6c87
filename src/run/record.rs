//! A run as it is stored, and what other processes can do with it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::diff_size::DiffSize;
use super::rebasing::{self, Move};
use super::{Budget, RunEvent, RunKind, RunStatus, Spent, Stop, StopReason, Summary};
use crate::config::Context;
use crate::copilot::{SessionId, Usage};
use crate::sys::{
    CommitId, Error, ErrorKind, IoContext, Lock, Project, Result, fs, process, records, text, time,
};
use crate::verify::Evidence;
use crate::workspace;

const FORMAT: u32 = 1;
/// The mode of a run that only holds the edits of a `__` call.
pub(super) const ASK: &str = "ask";
pub(super) const ATTEMPTS_FOLDER: &str = "attempts";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(super) format: u32,
    /// The mode and a number that counts up in the project: `ralph-7`.
    pub(crate) id: String,
    pub(crate) mode: String,
    /// A team's name.
    pub(crate) name: Option<String>,
    pub(crate) task: String,
    /// Where the project was when it was stored. Its paths in there are read as in the project's present place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) project_root: Option<PathBuf>,
    /// Where it was started.
    pub(crate) dir: PathBuf,
    /// The checkout that it edits, which no other run may edit at the same time.
    pub(crate) edits: Option<PathBuf>,
    /// The folder of its checkpoints among git's refs.
    pub(crate) refs: String,
    pub(crate) started_at: Timestamp,
    pub(crate) updated_at: Timestamp,
    pub(crate) pid: u32,
    pub(crate) phase: String,
    pub(crate) budget: Budget,
    pub(crate) spent: Spent,
    /// `None` while it runs, and after a kill.
    pub(crate) stop: Option<Stop>,
    /// How strong the result is, once work on the code is done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) strength: Option<String>,
    /// As of its last end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) diff_size: Option<DiffSize>,
    /// For the closing summary and the report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) warnings: Vec<String>,
    /// Set by `omghc continue --clear`.
    #[serde(default)]
    pub(crate) dismissed: bool,
    /// `omghc undo` has taken all of its work back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_undone: bool,
    /// It stays confined on every resume.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) sandbox: bool,
    /// What was spent, by model.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) models: BTreeMap<String, Usage>,
    /// The part of what was spent that each of its attempts has reported.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) shares: BTreeMap<String, Spent>,
    /// The attempt that won, or that came furthest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) leader: Option<u32>,
    #[serde(default)]
    pub(crate) delivered: Delivered,
    /// The turns under way, each with its transcript's length at the start, so that a kill loses no usage.
    #[serde(default)]
    pub(super) in_flight: BTreeMap<SessionId, u64>,
    /// The workflow's own options and progress.
    #[serde(default)]
    pub(crate) state: Map<String, Value>,
    #[serde(flatten)]
    pub(super) unknown: Map<String, Value>,
    #[serde(skip)]
    pub(crate) folder: PathBuf,
    #[serde(skip)]
    pub(crate) origin: Origin,
    /// For a run that no process of omghc's holds all along. Otherwise its lock tells.
    #[serde(skip)]
    pub(crate) is_active: Option<bool>,
}

/// Where a run's work has gone.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Delivered {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) commit: Option<CommitId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) branch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pull_request: Option<String>,
}

/// What else a run has, besides its record.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A workflow or a local team, in `.omghc/state/runs/ID/`.
    #[default]
    Project,
    /// In its run's `attempts/NUMBER/`. It is found by its id, and not listed.
    Attempt,
    Actions,
    Task(u64),
    /// With its Copilot session, unless a script has switched it on.
    Mode(Option<String>),
    Goal(String),
}

impl Record {
    /// It is not stored yet.
    pub(crate) fn new(id: String, new: NewRun, dir: &Path, folder: PathBuf) -> Self {
        let now = Timestamp::now();
        Self {
            format: FORMAT,
            // Numbers start again when `.omghc/` is deleted, but the refs stay.
            refs: format!("refs/omghc/runs/{id}-{}", &text::digest(uuid::Uuid::new_v4())[..6]),
            id,
            mode: new.mode,
            name: new.name,
            task: new.task,
            project_root: rebasing::root_of(&folder).map(Path::to_owned),
            dir: dir.to_owned(),
            edits: None,
            started_at: now,
            updated_at: now,
            pid: 0,
            phase: "working".to_owned(),
            budget: new.budget,
            spent: Spent::default(),
            stop: None,
            strength: None,
            diff_size: None,
            warnings: Vec::new(),
            dismissed: false,
            is_undone: false,
            sandbox: false,
            models: BTreeMap::new(),
            shares: BTreeMap::new(),
            leader: None,
            delivered: Delivered::default(),
            in_flight: BTreeMap::new(),
            state: new.state,
            unknown: Map::new(),
            folder,
            origin: Origin::Project,
            is_active: None,
        }
    }

    /// What a person types for it. A team goes by its name.
    pub(crate) fn handle(&self) -> &str {
        match &self.name {
            Some(name) if self.mode == "team" => name,
            _ => &self.id,
        }
    }

    /// What messages call it: `ralph-7`, `team docs`.
    pub(crate) fn title(&self) -> String {
        match &self.name {
            Some(name) if self.mode == "team" => format!("team {name}"),
            _ => self.id.clone(),
        }
    }

    /// The branch that has its work, or that is to get it.
    pub(crate) fn branch(&self) -> Option<&str> {
        let ordered = || self.state.get("job")?.pointer("/delivery/branch")?.as_str();
        self.delivered.branch.as_deref().or_else(|| ordered().filter(|_| !self.is_done()))
    }

    /// For a run that is done.
    pub(crate) fn revise_hint(&self) -> String {
        format!("`omghc continue {} \"what to change\"` revises its work", self.handle())
    }

    /// Its name in the usage ledger.
    pub(crate) fn payer(&self, project: &Project) -> String {
        format!(
            "{}/{}",
            project.root.file_name().unwrap_or_default().display(),
            self.name.as_ref().unwrap_or(&self.id)
        )
    }

    pub(crate) fn is_ask(&self) -> bool {
        self.mode == ASK
    }

    /// Whether omghc knows what it has changed.
    pub(crate) fn has_changes(&self) -> bool {
        self.edits.is_some() || self.kind() == RunKind::Team || self.has_attempts()
    }

    /// A team's merges and checks change files too, and are no tool calls.
    pub(super) fn has_team(&self) -> bool {
        self.state.contains_key("team")
    }

    pub(crate) fn kind(&self) -> RunKind {
        match self.origin {
            Origin::Project if self.mode == "team" => RunKind::Team,
            Origin::Project | Origin::Attempt => RunKind::Workflow,
            Origin::Actions => RunKind::Actions,
            Origin::Task(_) => RunKind::Task,
            Origin::Mode(_) => RunKind::Mode,
            Origin::Goal(_) => RunKind::Goal,
        }
    }

    pub(super) fn root(project: &Project) -> PathBuf {
        project.state_dir().join("runs")
    }

    /// Each run's number and folder, newest first. Numbers, unlike clocks, never jump back.
    pub(super) fn folders(project: &Project) -> Result<Vec<(u64, PathBuf)>> {
        let numbered =
            |folder: PathBuf| Some((folder.file_name()?.to_str()?.rsplit_once('-')?.1.parse().ok()?, folder));
        let mut folders: Vec<_> = fs::list(&Self::root(project))?.into_iter().filter_map(numbered).collect();
        folders.sort_by(|a, b| b.cmp(a));
        Ok(folders)
    }

    /// The project's runs, newest first. Each is read only when it is reached.
    pub(crate) fn list(project: &Project) -> Result<impl Iterator<Item = Result<Self>> + use<>> {
        Ok(Self::folders(project)?.into_iter().filter_map(|(_, folder)| Self::read(&folder).transpose()))
    }

    /// The runs that a process is working on, newest first.
    pub(crate) fn live(project: &Project) -> Result<Vec<Self>> {
        let held =
            Self::folders(project)?.into_iter().filter(|(_, folder)| Lock::is_held(&folder.join("lock")));
        held.filter_map(|(_, folder)| Self::read(&folder).transpose()).collect()
    }

    /// By id, number or team name.
    pub(crate) fn find(project: &Project, wanted: &str) -> Result<Self> {
        let folders = Self::folders(project)?;
        let found = match folders
            .iter()
            .find(|(number, folder)| folder.ends_with(wanted) || number.to_string() == wanted)
        {
            Some((_, folder)) => Self::read(folder)?,
            None => Self::list(project)?.flatten().find(|record| record.name.as_deref() == Some(wanted)),
        };
        let attempt = || {
            let (parent_run, number) = wanted.rsplit_once('-')?;
            let (_, folder) = folders.iter().find(|(_, folder)| folder.ends_with(parent_run))?;
            Self::read(folder).ok()??.attempt(number.parse().ok()?).ok()?
        };
        found.or_else(attempt).ok_or_else(|| {
            Error::not_found(format!("there is no run {wanted:?} in this project"))
                .with_hint("`omghc status --all` lists them")
        })
    }

    pub(crate) fn read(folder: &Path) -> Result<Option<Self>> {
        let file = folder.join("run.json");
        let origin = if folder.with_file_name("").ends_with(ATTEMPTS_FOLDER) {
            Origin::Attempt
        } else {
            Origin::Project
        };
        match records::read::<Self>(&file)? {
            Some(record) if record.format > FORMAT => {
                Err(Error::corrupt(&file, "a newer omghc wrote it").with_hint("run `omghc update`"))
            }
            record => Ok(record.map(|record| Self { folder: folder.to_owned(), origin, ..record }.rebased())),
        }
    }

    fn rebased(mut self) -> Self {
        let Some(root) = rebasing::root_of(&self.folder) else { return self };
        let stored = self.project_root.replace(root.to_owned());
        let old_root = match stored {
            Some(old_root) => old_root,
            // Its directory is in its copy, and tells nothing of the project's.
            None if self.origin == Origin::Attempt => {
                Project::origin(self.edits.as_ref().unwrap_or(&self.dir)).unwrap_or_else(|| root.to_owned())
            }
            None => rebasing::guess_root(root, &self.dir, self.edits.as_deref()),
        };
        if old_root != root {
            let moved = Move { from: &old_root, to: root };
            self.dir = moved.directory(&self.dir);
            self.edits = self.edits.map(|checkout| moved.directory(&checkout));
            self.state.values_mut().for_each(|value| moved.paths_in(value));
        }
        self
    }

    /// The folder of its attempts' copies.
    pub(crate) fn copies(&self, context: &Context) -> Result<PathBuf> {
        let is_still_in = |other: &Project| {
            let file = Self::root(other).join(&self.id).join("run.json");
            let theirs = records::read::<Self>(&file).ok().flatten().or_else(|| records::backup(&file));
            theirs.is_some_and(|theirs| theirs.refs == self.refs)
        };
        workspace::find_copies(&context.env, &context.project, &self.refs, &is_still_in)
    }

    pub(super) fn write(&self) -> Result<()> {
        records::write(&self.folder.join("run.json"), self)
    }

    /// What its workflow has stored under `key`.
    pub(crate) fn load<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let parse = |value| {
            T::deserialize(value).map_err(|cause| Error::corrupt(&self.folder.join("run.json"), cause))
        };
        self.state.get(key).map(parse).transpose()
    }

    pub(crate) fn is_live(&self) -> bool {
        self.is_active.unwrap_or_else(|| Lock::is_held(&self.folder.join("lock")))
    }

    pub(crate) fn is_done(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| stop.reason == StopReason::Done)
    }

    /// Whether `omghc continue` would offer it.
    pub(crate) fn is_resumable(&self) -> bool {
        !self.is_done() && !self.dismissed && !self.is_live()
    }

    pub(crate) fn status(&self) -> RunStatus {
        match &self.stop {
            _ if self.is_live() => RunStatus::Running,
            Some(stop) => RunStatus::Stopped(stop.reason),
            None => RunStatus::Killed,
        }
    }

    pub(crate) fn summary(&self, stop: Stop, evidence: Option<Evidence>) -> Summary {
        let Stop { reason: stop_reason, detail, hint, error } = stop;
        let Self {
            id: run,
            mode,
            name: team,
            spent,
            delivered: Delivered { commit, branch, pull_request },
            ..
        } = self.clone();
        Summary {
            warnings: self.all_warnings(),
            commit: commit.map(|commit| commit.to_string()),
            branch,
            pull_request,
            run,
            mode,
            team,
            stop_reason,
            detail,
            hint,
            evidence,
            error: error.map(|error| *error),
            spent,
        }
    }

    /// Keeps an event for `omghc logs`, with its time. A full disk is reported by the next write of the record.
    pub(crate) fn keep(&self, event: &RunEvent) {
        let mut line = serde_json::json!(event);
        line["at"] = time::iso(Timestamp::now()).into();
        let _ = fs::append_json(&self.log(), &line);
    }

    /// Its last end.
    pub(crate) fn ending(&self) -> Result<Option<Summary>> {
        Ok(self
            .events()?
            .into_iter()
            .rev()
            .find_map(|event| if let RunEvent::End(summary) = event { Some(*summary) } else { None }))
    }

    /// Without those that only a later release knows.
    pub(crate) fn events(&self) -> Result<Vec<RunEvent>> {
        let mut events = Vec::new();
        for line in fs::open(&self.log())?.into_iter().flat_map(|log| BufReader::new(log).split(b'\n')) {
            events.extend(serde_json::from_slice::<RunEvent>(&line.or_cannot("read", self.log())?));
        }
        Ok(events)
    }

    /// Its events, a JSON line each.
    pub(crate) fn log(&self) -> PathBuf {
        self.folder.join("events.jsonl")
    }

    /// What its processes are tagged with. A copy of the project gets another tag, and can't stop them.
    pub(crate) fn owner(&self) -> String {
        text::digest(format!("{} {}", self.folder.display(), self.refs))
    }

    /// Starts each entry that its work leaves in git's reflog, which tells its commits from a person's.
    pub(crate) fn mark(&self) -> String {
        format!("[omghc {}]", self.id)
    }

    pub(super) fn cancel_file(&self) -> PathBuf {
        self.folder.join("cancel")
    }

    /// Asks the run to stop, and waits until it and its processes have.
    pub(crate) fn cancel(&self, cancel: &crate::sys::Cancel) -> Result<()> {
        fs::write(&self.cancel_file(), "")?;
        if Lock::is_held(&self.folder.join("lock")) {
            process::wake(self.pid);
        }
        let _lock = Lock::acquire_unless(&self.folder.join("lock"), cancel)?;
        process::stop_tagged(&self.owner());
        Ok(())
    }

    /// Stops offering the run to `omghc continue`. Its files and checkpoints stay.
    pub(crate) fn dismiss(&self) -> Result<()> {
        let Some(_lock) = Lock::try_acquire(&self.folder.join("lock"))? else { return Ok(()) };
        process::stop_tagged(&self.owner());
        Self::read(&self.folder)?.map_or(Ok(()), |record| Self { dismissed: true, ..record }.write())
    }

    /// For `status` and the report.
    pub(crate) fn set_undone(&self, is_undone: bool) -> Result<()> {
        let Some(_lock) = Lock::try_acquire(&self.folder.join("lock"))? else { return Ok(()) };
        Self::read(&self.folder)?.map_or(Ok(()), |record| Self { is_undone, ..record }.write())
    }

    /// Keeps the run from being resumed meanwhile.
    pub(crate) fn lock_stopped(&self) -> Result<Lock> {
        Lock::try_acquire(&self.folder.join("lock"))?.ok_or_else(|| {
            Error::new(ErrorKind::Busy, format!("{} is running", self.title()))
                .with_hint(format!("stop it with `omghc cancel {}`", self.id))
        })
    }

    /// For the holder of [`Self::lock_stopped`].
    pub(crate) fn save_stopped(&self, key: &str, value: &impl Serialize) -> Result<()> {
        let mut record = Self::read(&self.folder)?.unwrap_or_else(|| self.clone());
        record.state.insert(key.to_owned(), serde_json::json!(value));
        record.write()
    }

    /// Leaves a message for the run's next round.
    pub(crate) fn tell(&self, message: &str) -> Result<()> {
        fs::append_json(&self.parent_folder().join("told.jsonl"), &message)
    }

    /// Every message so far, oldest first.
    pub(crate) fn told(&self) -> Result<Vec<String>> {
        let lines = fs::read_text(&self.parent_folder().join("told.jsonl"))?.unwrap_or_default();
        Ok(lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct NewRun {
    pub(crate) mode: String,
    pub(crate) name: Option<String>,
    pub(crate) task: String,
    pub(crate) budget: Budget,
    /// Whether it edits the context's checkout.
    pub(crate) edits: bool,
    /// What a resume needs from the first write on.
    pub(crate) state: Map<String, Value>,
}
