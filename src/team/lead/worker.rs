//! One worker's way with one task: attempts, until it is completed or has failed.

use std::cell::{Cell, RefCell};

use jiff::Timestamp;

use super::board::Seat;
use super::crew::Crew;
use super::spare::Spare;
use crate::catalog::prompt;
use crate::run::{RunEvent, Stop};
use crate::sys::{Cancel, Error, Result, fs, text};
use crate::team::git::Worktree;
use crate::team::store::{self, Heartbeat, Status, Task, WorkerState};
use crate::workspace::Scratch;

const ATTEMPTS: u32 = 3;

pub(super) struct Worker<'a> {
    pub(super) crew: &'a Crew<'a>,
    pub(super) seat: &'a Seat,
    pub(super) worktree: Option<Worktree<'a>>,
    pub(super) turn_count: Cell<u64>,
    /// Picks the task that it will probably take next.
    pub(super) earmark: &'a dyn Fn() -> Option<Task>,
    pub(super) spare: Spare<'a>,
    pub(super) scratch: Scratch,
    beat: RefCell<Heartbeat>,
}

/// A claimed task.
pub(super) struct HeldTask<'a> {
    pub(super) task: Task,
    pub(super) branch: String,
    /// Thrown when the team stops or the claim is lost.
    pub(super) cancel: &'a Cancel,
}

/// Why an attempt did not complete its task.
pub(super) enum Setback {
    /// The first line says what happened, and the whole is given to the next attempt.
    Failed(String),
    /// A conflict was settled badly. The task's own work stands.
    Unresolved(String),
    Guarded(String),
    /// The worker says that it can't be done, so asking again would only cost more.
    Blocked(String),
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

impl<'a> Worker<'a> {
    pub(super) fn new(
        crew: &'a Crew<'a>,
        seat: &'a Seat,
        earmark: &'a dyn Fn() -> Option<Task>,
    ) -> Result<Self> {
        let worktree = crew.repo.as_ref().map(|repo| repo.worktree(&seat.name));
        let worker = Self {
            crew,
            seat,
            worktree,
            turn_count: Cell::new(0),
            earmark,
            spare: Spare::default(),
            scratch: Scratch::new(&crew.run.context.env, &crew.team.dir.join(&seat.name))?,
            beat: RefCell::default(),
        };
        worker.beat_for(None);
        Ok(worker)
    }

    /// An error stops the whole team.
    pub(super) fn work(&self, task: Task, cancel: &Cancel) -> Result<(), Stop> {
        let mut job = HeldTask { branch: self.crew.team.task_branch(&task.id), task, cancel };
        let (task_id, worker) = self.names(&job);
        self.spare.keep_for(Some(&job.task));
        self.beat_for(Some(&job.task));
        self.report(&job, &RunEvent::TaskStart { task_id, worker, subject: job.task.subject.clone() });
        let ended = match self.attempts(&mut job) {
            Ok(()) => Ok(()),
            Err(setback) => {
                let (task_id, worker) = self.names(&job);
                self.report(&job, &RunEvent::TaskReleased { task_id, worker });
                match (setback, self.record(&mut job, Task::release)) {
                    (Setback::Stop(stop), Ok(())) | (_, Err(Setback::Stop(stop))) => Err(stop),
                    _ => Ok(()),
                }
            }
        };
        self.beat_for(None);
        ended
    }

    fn attempts(&self, job: &mut HeldTask) -> Result<(), Setback> {
        loop {
            let (task_id, worker) = self.names(job);
            let setback = match self.attempt(job) {
                Ok(commit) => {
                    self.record(job, |task| {
                        task.attempts += 1;
                        task.set_status(Status::Completed);
                        task.merged_commit.clone_from(&commit);
                        (task.built_commit, task.failure, task.needs_review) = (None, None, false);
                    })?;
                    self.report(job, &RunEvent::TaskCompleted { task_id, worker, commit });
                    return Ok(());
                }
                Err(setback) => setback,
            };
            // Ctrl-C reaches git too, and what fails then is not the task's fault.
            self.crew.run.cancel.check()?;
            let (keeps_build, is_guarded) =
                (matches!(setback, Setback::Unresolved(_)), matches!(setback, Setback::Guarded(_)));
            let blocked_at =
                (job.task.fixes_checks && matches!(setback, Setback::Blocked(_))).then(|| self.crew.tip());
            let (reason, is_last) = match setback {
                Setback::Failed(reason) | Setback::Unresolved(reason) => (reason, false),
                Setback::Guarded(reason) => (reason, job.task.needs_review),
                Setback::Blocked(reason) => (reason, true),
                Setback::ClaimLost | Setback::Stop(_) => return Err(setback),
            };
            let attempts = job.task.attempts + 1;
            let is_last = is_last || attempts >= ATTEMPTS;
            self.record(job, |task| {
                (task.attempts, task.failure, task.needs_review) =
                    (attempts, Some(reason.clone()), is_guarded);
                // Work that only awaits a person's review needs no model once they have allowed it.
                task.built_commit.take_if(|_| !(keeps_build || is_guarded && is_last));
                task.blocked_at = blocked_at;
                if is_last {
                    task.set_status(Status::Failed);
                }
            })?;
            self.log(job, &reason);
            if is_last {
                self.report(job, &RunEvent::TaskFailed { task_id, worker, attempts, reason });
                return Ok(());
            }
            self.report(job, &RunEvent::TaskRetry { task_id, worker, attempts, reason });
        }
    }

    /// Returns the task's commit on the team's branch.
    fn attempt(&self, job: &mut HeldTask) -> Result<Option<String>, Setback> {
        let (Some(worktree), Some(repo)) = (&self.worktree, &self.crew.repo) else {
            let handoff = self.build(job, false)?;
            self.pass_own_checks(job, None)?;
            return self.record(job, |task| handoff.store_in(task)).map(|()| None);
        };
        if let Some(commit) = &job.task.merged_commit
            && repo.contains(&self.crew.tip(), commit)?
        {
            // The leader was stopped between the merge and its record.
            return Ok(Some(commit.clone()));
        }
        if worktree.is_unprepared() {
            self.show(job, "copying the project");
            self.crew.prepare(worktree)?;
        }
        if let Some(built) = &job.task.built_commit {
            worktree.reset_branch(&job.branch, built)?;
        } else {
            let holds_work = worktree.begin(&job.branch, &self.crew.tip())?;
            if !holds_work {
                self.catch_up_installations(repo, worktree)?;
            }
            worktree.begin_turn(&job.branch)?;
            let handoff = self.build(job, holds_work);
            let committed = worktree.end_turn(
                &job.branch,
                &format!("Task {}: {}", job.task.id, text::one_line(&job.task.subject, 60)),
            );
            let handed = committed.map_err(|error| self.replace_worktree(worktree, &error))?;
            handed
                .notices()
                .for_each(|notice| self.crew.run.notice(format!("task {}: {notice}", job.task.id)));
            let handoff = handoff?;
            if !handed.submodules.is_empty() {
                return Err(Setback::Failed(prompt!(
                    "team/submodule",
                    edited = handed.submodules.join(", ")
                )));
            }
            self.record(job, |task| {
                task.built_commit = Some(handed.commit);
                handoff.store_in(task);
            })?;
        }
        self.merge(job, repo, worktree)
    }

    /// For a worktree that the worker has left in a state which git can't save.
    pub(super) fn replace_worktree(&self, worktree: &Worktree, cause: &Error) -> Setback {
        let replace = || {
            self.crew.run.cancel.check()?;
            self.spare.keep_for(None);
            let notice = worktree.set_aside(cause)?;

            self.crew.run.notice(&notice);
            Ok::<_, Error>(Setback::Failed(notice))
        };
        replace().unwrap_or_else(Setback::from)
    }

    /// Changes the stored task, as long as the claim stands. What others wrote to it meanwhile is kept.
    pub(super) fn record(&self, job: &mut HeldTask, change: impl FnOnce(&mut Task)) -> Result<(), Setback> {
        let tasks = self.crew.team.lock_tasks()?;
        let is_ours = |stored: &Task| stored.status.is_held() && stored.claim_token == job.task.claim_token;
        job.task = self.crew.team.task(&job.task.id)?.filter(is_ours).ok_or(Setback::ClaimLost)?;
        change(&mut job.task);
        Ok(tasks.save(&mut job.task)?)
    }

    pub(super) fn names(&self, job: &HeldTask) -> (String, String) {
        (job.task.id.clone(), self.seat.name.clone())
    }

    pub(super) fn report(&self, job: &HeldTask, event: &RunEvent) {
        self.log(job, &event.line(true).unwrap_or_default());
        self.crew.run.emit(event);
    }

    pub(super) fn show(&self, job: &HeldTask, activity: &str) {
        let ((task_id, worker), activity) = (self.names(job), text::one_line(activity, 200));
        self.beat.borrow_mut().activity = Some(activity.clone());
        self.write_beat();
        self.report(job, &RunEvent::Activity { task_id, worker, activity });
    }

    /// Logs and heartbeats are only for watching. A full disk is reported by the next write of the task.
    pub(super) fn log(&self, job: &HeldTask, entry: &str) {
        let line =
            format!("{} {}\n", store::now(), text::printable(entry).trim_end().replace('\n', "\n    "));
        let _ = fs::append(&self.crew.team.log_file(&job.task.id), &line);
    }

    fn beat_for(&self, task: Option<&Task>) {
        self.beat.replace(Heartbeat {
            worker_name: self.seat.name.clone(),
            team_name: self.crew.team.name.clone(),
            pid: Some(std::process::id()),
            alive: true,
            state: Some(if task.is_some() { WorkerState::Busy } else { WorkerState::Idle }),
            current_task_id: task.map(|task| task.id.clone()),
            task_started_at: task.map(|_| Timestamp::now()),
            led: true,
            ..Heartbeat::default()
        });
        self.write_beat();
    }

    fn write_beat(&self) {
        let mut beat = self.beat.borrow_mut();
        (beat.last_beat_at, beat.turn_count) = (store::now(), Some(self.turn_count.get()));
        let _ = self.crew.team.roster().write_heartbeat(&beat);
    }
}
