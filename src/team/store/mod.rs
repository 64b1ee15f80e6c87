//! A team's files, under `.omghc/state/team-NAME/`.

mod dispatch;
mod mail;
mod manifest;
mod phase;
mod remote;
mod task;
mod tasks;
mod team;
mod workers;

use std::path::{Path, PathBuf};

pub(crate) use dispatch::{Dispatch, DispatchStatus};
pub(crate) use mail::Message;
pub(crate) use manifest::{Manifest, Member, NextEvidence, Options, TEAM_KEY};
pub(crate) use phase::{Phase, PhaseState};
pub(crate) use remote::Remote;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub(crate) use task::{Status, Task};
pub(crate) use team::{Team, now};
pub(crate) use workers::{Heartbeat, Identity, WorkerState};

use crate::sys::{Error, Lock, Project, Result, fs, text};
pub(crate) use crate::tasks::{check_id, id_order};

impl Team {
    pub(crate) fn named(project: &Project, name: &str) -> Result<Self> {
        text::check_name("team name", name)?;
        let dir = project.state_dir().join(format!("team-{name}"));
        Ok(Self { name: name.to_owned(), dir, project: project.clone() })
    }

    /// The project's teams, the most recently active last.
    pub(crate) fn all(project: &Project) -> Result<Vec<Self>> {
        let dirs = fs::list(&project.state_dir())?.into_iter().filter(|path| path.is_dir());
        let team =
            |dir: PathBuf| Self::named(project, dir.file_name()?.to_str()?.strip_prefix("team-")?).ok();
        let mut teams: Vec<_> = dirs.filter_map(team).collect();
        teams.sort_by_cached_key(|team| {
            (team.is_running(), team.dir.metadata().and_then(|dir| dir.modified()).ok())
        });
        Ok(teams)
    }

    /// The team of that name, or else the running or latest one.
    pub(crate) fn find(project: &Project, name: Option<&str>) -> Result<Self> {
        let Some(name) = name else {
            let mut teams = Self::all(project)?;
            let running: Vec<_> =
                teams.iter().filter(|team| team.is_running()).map(|team| &*team.name).collect();
            if running.len() > 1 {
                return Err(Error::usage(format!("several teams are running: {}", running.join(", ")))
                    .with_hint("name one"));
            }
            return teams.pop().ok_or_else(|| {
                Error::not_found("this project has no team")
                    .with_hint("start one with `omghc team 3:executor TASK`")
            });
        };
        let team = Self::named(project, name)?;
        if team.exists() {
            return Ok(team);
        }
        Err(Error::not_found(format!("there is no team {name}"))
            .with_hint("`omghc team list` shows the teams"))
    }

    pub(crate) fn mail(&self) -> mail::Mail<'_> {
        mail::Mail(self)
    }

    pub(crate) fn roster(&self) -> workers::Roster<'_> {
        workers::Roster(self)
    }

    pub(crate) fn dispatches(&self) -> dispatch::Dispatches<'_> {
        dispatch::Dispatches(self)
    }

    /// `ROLE-YYYY-MM-DDTHH-MM-SS`, with a number after it if that is taken.
    pub(crate) fn unnamed(project: &Project, role: &str) -> Result<Self> {
        let stem =
            format!("{}-{}", text::slug(role, "team"), jiff::Timestamp::now().strftime("%Y-%m-%dT%H-%M-%S"));
        let mut team = Self::named(project, &stem)?;
        let mut number = 1;
        while team.exists() || team.is_running() {
            number += 1;
            team = Self::named(project, &format!("{stem}-{number}"))?;
        }
        Ok(team)
    }

    /// The latest team that has work left and no leader.
    pub(crate) fn unfinished(project: &Project) -> Result<Option<Self>> {
        for team in Self::all(project)?.into_iter().rev().filter(|team| !team.is_running()) {
            if !team.is_finished()? {
                return Ok(Some(team));
            }
        }
        Ok(None)
    }

    /// Whether a leader would have nothing to do.
    pub(crate) fn is_finished(&self) -> Result<bool> {
        let is_delivered =
            |manifest: Manifest| manifest.actions.is_none_or(|remote| remote.undelivered.is_none());
        let is_done = self.phase()?.current_phase == Phase::Done;
        let is_over = self.manifest()?.is_none_or(|manifest| is_done && is_delivered(manifest));
        Ok(is_over && self.tasks()?.all(|task| task.is_ok_and(|task| task.status.is_terminal())))
    }

    /// Whether it has been started or given a task.
    pub(crate) fn is_taken(&self) -> Result<bool> {
        Ok(self.manifest()?.is_some() || !self.task_ids()?.is_empty())
    }

    pub(crate) fn exists(&self) -> bool {
        self.dir.is_dir()
    }

    pub(crate) fn is_running(&self) -> bool {
        Lock::is_held(&self.leader_lock())
    }

    /// Outside the team's folder, which `clean` removes while holding it.
    pub(crate) fn leader_lock(&self) -> PathBuf {
        self.project.state_dir().join("leaders").join(format!("{}.lock", self.name))
    }

    /// `.omghc/copies/NAME/`, where release 1.0.0 had the workers.
    pub(crate) fn linked_worktrees_dir(&self) -> PathBuf {
        self.project.dir().join("worktrees").join(&self.name)
    }

    pub(crate) fn log_file(&self, task: &str) -> PathBuf {
        self.dir.join("logs").join(format!("task-{task}.log"))
    }

    /// Rewrites a file under the lock. `None`, with nothing created, when there is no such file.
    fn change_file<T: Serialize + DeserializeOwned>(
        &self,
        path: &Path,
        change: impl FnOnce(&mut T),
    ) -> Result<Option<T>> {
        if !path.exists() {
            return Ok(None);
        }
        let _lock = self.lock()?;
        let Some(mut value) = fs::read_json(path)? else { return Ok(None) };
        change(&mut value);
        fs::write_json(path, &value)?;
        Ok(Some(value))
    }

    /// Held for every change to the team's files.
    fn lock(&self) -> Result<Lock> {
        self.project.runtime_dir("state")?;
        Lock::acquire(&self.dir.join("tasks.lock"))
    }
}
