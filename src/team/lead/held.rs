//! A claimed task, and what becomes of it after an attempt.

use super::Crew;
use crate::catalog::prompt;
use crate::run::{RunEvent, Stop};
use crate::sys::{Cancel, CommitId, Error, fs, text};
use crate::team::store::{self, Status, Task};

const ATTEMPTS: u32 = 3;

#[derive(Clone)]
pub(super) struct HeldTask<'a> {
    pub(super) crew: &'a Crew<'a>,
    pub(super) task: Task,
    pub(super) worker: String,
    pub(super) branch: String,
    /// Thrown when the team stops or the claim is lost.
    pub(super) cancel: Cancel,
}

pub(super) enum Fate {
    /// Its worker goes on with it.
    Again,
    /// It is completed, failed or given up.
    Over,
}

/// Why an attempt did not complete its task.
pub(super) enum Setback {
    /// The first line says what happened, and the whole is given to the next attempt.
    Failed(String),
    /// A conflict was settled badly. The task's own work stands.
    Unresolved(String),
    /// The judge objects. The second time in a row, that is for a person.
    Guarded(String),
    /// Only a person can accept the work.
    NeedsPerson(String),
    /// The worker says that it can't be done, so asking again would only cost more.
    Blocked(String),
    /// What landed while it was queued conflicts with it. That costs no attempt.
    Overtaken,
    /// Somebody has cancelled the task or taken it over.
    ClaimLost,
    Stop(Stop),
}

impl From<Stop> for Setback {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Stop(error.into())
    }
}

impl HeldTask<'_> {
    /// Takes an attempt's commit on the team's branch, or its setback. An error stops the whole team.
    pub(super) fn conclude(&mut self, ended: Result<Option<CommitId>, Setback>) -> Result<Fate, Stop> {
        let concluded = match ended {
            Ok(commit) => self.complete(commit),
            Err(setback) => self.set_back(setback),
        };
        concluded.or_else(|setback| {
            let (task_id, worker) = self.names();
            self.report(&RunEvent::TaskReleased { task_id, worker });
            match (setback, self.record(Task::release)) {
                (Setback::Stop(stop), Ok(())) | (_, Err(Setback::Stop(stop))) => Err(stop),
                _ => Ok(Fate::Over),
            }
        })
    }

    fn complete(&mut self, commit: Option<CommitId>) -> Result<Fate, Setback> {
        if commit.is_none() && self.crew.repo.is_some() {
            self.note_that_nothing_changed()?;
        }
        self.record(|task| {
            task.attempts += 1;
            task.set_status(Status::Completed);
            task.merged_commit.clone_from(&commit);
            (task.built_commit, task.failure, task.needs_review) = (None, None, false);
        })?;
        let (task_id, worker) = self.names();
        self.report(&RunEvent::TaskCompleted {
            task_id,
            worker,
            commit: commit.map(|commit| commit.to_string()),
        });
        Ok(Fate::Over)
    }

    /// So that no other worker takes its worker's word for a fact.
    pub(super) fn note_that_nothing_changed(&mut self) -> Result<(), Setback> {
        let notice = prompt!("team/nothing-changed");
        self.record(|task| {
            let note = task.handoff.as_deref().unwrap_or_default();
            task.handoff = Some(text::paragraphs(&[&notice, note.trim_start_matches(&notice)]));
        })
    }

    fn set_back(&mut self, setback: Setback) -> Result<Fate, Setback> {
        // Ctrl-C reaches git too, and what fails then is not the task's fault.
        self.crew.run.cancel.check()?;
        let (reason, is_final) = match &setback {
            Setback::Failed(reason) | Setback::Unresolved(reason) => (reason.clone(), false),
            Setback::Guarded(reason) => (reason.clone(), self.task.needs_review),
            Setback::Blocked(reason) | Setback::NeedsPerson(reason) => (reason.clone(), true),
            Setback::Overtaken => return Ok(Fate::Again),
            Setback::ClaimLost | Setback::Stop(_) => return Err(setback),
        };
        let attempts = self.task.attempts + 1;
        // A finished branch is not reworked unasked. Only its conflict is tried again.
        let stays_out = self.task.merges.is_some()
            && self.task.retries == 0
            && !matches!(setback, Setback::Unresolved(_));
        let is_last = is_final || stays_out || attempts >= ATTEMPTS;
        let is_guarded = matches!(setback, Setback::Guarded(_) | Setback::NeedsPerson(_));
        // Work that only awaits a person's review needs no model once they have allowed it.
        let keeps_build = matches!(setback, Setback::Unresolved(_)) || is_guarded && is_last;
        let blocked_at =
            (self.task.fixes_checks && matches!(setback, Setback::Blocked(_))).then(|| self.crew.tip());
        self.record(|task| {
            (task.attempts, task.failure, task.needs_review) = (attempts, Some(reason.clone()), is_guarded);
            (task.blocked_at, task.merged_commit) = (blocked_at, None);
            if !keeps_build {
                task.built_commit = None;
                task.approval.take_if(|_| task.merges.is_some());
            }
            if is_last {
                task.set_status(Status::Failed);
            }
        })?;
        self.log(&reason);
        let (task_id, worker) = self.names();
        if is_last {
            self.report(&RunEvent::TaskFailed { task_id, worker, attempts, reason });
            return Ok(Fate::Over);
        }
        self.report(&RunEvent::TaskRetry { task_id, worker, attempts, reason });
        Ok(Fate::Again)
    }

    /// Changes the stored task, as long as the claim stands. What others wrote to it meanwhile is kept.
    pub(super) fn record(&mut self, change: impl FnOnce(&mut Task)) -> Result<(), Setback> {
        let tasks = self.crew.team.lock_tasks()?;
        self.task = self.stored()?;
        change(&mut self.task);
        Ok(tasks.save(&mut self.task)?)
    }

    pub(super) fn stored(&self) -> Result<Task, Setback> {
        let is_ours = |stored: &Task| stored.status.is_held() && stored.claim_token == self.task.claim_token;
        self.crew.team.task(&self.task.id)?.filter(is_ours).ok_or(Setback::ClaimLost)
    }

    pub(super) fn names(&self) -> (String, String) {
        (self.task.id.clone(), self.worker.clone())
    }

    pub(super) fn report(&self, event: &RunEvent) {
        self.log(&event.line(true).unwrap_or_default());
        self.crew.run.emit(event);
    }

    /// Logs are only for watching. A full disk is reported by the next write of the task.
    pub(super) fn log(&self, entry: &str) {
        let entry = self.crew.run.secrets.redact(&text::printable(entry));
        let line = format!("{} {}\n", store::now(), entry.trim_end().replace('\n', "\n    "));
        let _ = fs::append(&self.crew.team.log_file(&self.task.id), &line);
    }
}
