//! What a team's refs hold: its state, and a result for each job that worked on a task.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::MAX_WAVE;
use super::refs::{RESULTS, Refs, STATE};
use crate::run::{Spent, Stop};
use crate::sys::{CommitId, Error, Result};
use crate::team::store::{Manifest, PhaseState, Remote, Status, Task, Team};

const FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct SharedState {
    format: u32,
    pub(super) manifest: Manifest,
    pub(super) remote: Remote,
    pub(super) phase: PhaseState,
    pub(super) tasks: Vec<Task>,
    /// The commit that it was read from.
    #[serde(skip)]
    pub(super) commit: Option<CommitId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct TaskResult {
    pub(super) task: Task,
    /// Its branch, unless it is completed.
    pub(super) work: Option<CommitId>,
    pub(super) spent: Spent,
    /// What kept the job from finishing the task, such as a spent budget.
    pub(super) stop: Option<Stop>,
}

/// The ref of a task's one final result. `team retry` makes room for another.
pub(super) fn result_name(task: &Task) -> String {
    format!("{RESULTS}{}.{}", task.id, task.retries)
}

impl SharedState {
    pub(super) fn new(manifest: Manifest, remote: Remote) -> Self {
        Self {
            format: FORMAT,
            manifest,
            remote,
            phase: PhaseState::default(),
            tasks: Vec::new(),
            commit: None,
        }
    }

    /// As it is on the remote, without the results that have come in since.
    pub(super) fn fetch(refs: &Refs) -> Result<Option<Self>> {
        refs.fetch()?;
        refs.git.find_commit(&refs.ref_name(STATE))?.map(|commit| Self::read(refs, commit)).transpose()
    }

    pub(super) fn read(refs: &Refs, commit: CommitId) -> Result<Self> {
        let state: Self = refs.read(&commit)?;
        if state.format > FORMAT {
            return Err(Error::corrupt(Path::new(&refs.ref_name(STATE)), "a newer omghc wrote it")
                .with_hint("run `omghc update`"));
        }
        state.tasks.iter().try_for_each(|task| crate::team::store::check_id(&task.id))?;
        Ok(Self { commit: Some(commit), ..state })
    }

    /// A commit that follows the one that it was read from.
    pub(super) fn to_commit(&self, refs: &Refs) -> Result<CommitId> {
        let built = self.tasks.iter().filter_map(|task| task.built_commit.as_ref());
        refs.commit(
            self,
            self.commit.iter().chain([&self.remote.tip]).chain(self.remote.work.values()).chain(built),
        )
    }

    /// Takes in the results that are new to it, each once. Returns what stopped a job, if anything did.
    pub(super) fn adopt(&mut self, refs: &Refs, results: Vec<(String, CommitId)>) -> Result<Option<Stop>> {
        let (mut stopped, mut longest) = (None, 0.0_f64);
        for (name, commit) in results.into_iter().filter(|(name, _)| name.starts_with(RESULTS)) {
            if !self.remote.adopted.insert(name) {
                continue;
            }
            let TaskResult { task: mut done, work, spent, stop } = refs.read(&commit)?;
            self.remote.spent.usage += spent.usage;
            self.remote.spent.iterations += spent.iterations;
            longest = longest.max(spent.seconds);
            stopped = stopped.or(stop);
            let awaits = |task: &&mut Task| {
                task.id == done.id
                    && task.retries == done.retries
                    && matches!(task.status, Status::Pending | Status::Failed)
            };
            let Some(task) = self.tasks.iter_mut().find(awaits) else { continue };
            if done.status == Status::Completed && done.merged_commit.is_some() {
                // Its job has merged it alone. It is completed when the gather job has merged it with the others.
                done.built_commit = done.merged_commit.take();
                done.attempts = done.attempts.saturating_sub(1);
                done.release();
            }
            self.remote.work.remove(&done.id);
            self.remote.work.extend(work.map(|work| (done.id.clone(), work)));
            *task = done;
        }
        self.remote.spent.seconds += longest;
        Ok(stopped)
    }

    /// The tasks for the next matrix.
    pub(super) fn next_wave(&self) -> Vec<&str> {
        let completed: HashSet<_> =
            self.tasks.iter().filter(|task| task.status == Status::Completed).map(|task| &task.id).collect();
        let is_ready = |task: &&Task| {
            task.status == Status::Pending
                && task.built_commit.is_none()
                && task.depends_on.iter().all(|id| completed.contains(id))
        };
        self.tasks.iter().filter(is_ready).take(MAX_WAVE).map(|task| task.id.as_str()).collect()
    }

    /// Takes the tasks and the phase from the team's files.
    pub(super) fn load(&mut self, team: &Team) -> Result<()> {
        self.tasks = team.tasks()?.collect::<Result<_>>()?;
        self.phase = team.phase()?;
        Ok(())
    }

    /// Writes it to the team's files. A task that was added, retried or cancelled there stays as it is.
    pub(super) fn store(&self, team: &Team, manifest: &Manifest) -> Result<()> {
        let list = team.lock_tasks()?;
        let mut displaced = Vec::new();
        for task in &self.tasks {
            let local = team.task(&task.id)?;
            let is_newer = |local: &Task| {
                local == task
                    || (task.status != Status::Completed
                        && (local.retries > task.retries || local.status == Status::Cancelled))
            };
            if !local.as_ref().is_some_and(is_newer) {
                list.put(task)?;
            }
            // Added here and never pushed, while another clone gave its number to another task.
            displaced.extend(local.filter(|local| local.version == 1 && local.subject != task.subject));
        }
        for task in displaced {
            list.create(Task { id: String::new(), version: 0, ..task })?;
        }
        team.write_phase(&self.phase)?;
        team.write_manifest(manifest)
    }
}
