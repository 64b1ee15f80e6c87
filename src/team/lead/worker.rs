//! One worker's way with one task: attempts, until it is completed or has failed.

use std::cell::{Cell, RefCell};

use jiff::Timestamp;

use super::board::Seat;
use super::crew::Crew;
use super::held::{Fate, HeldTask, Setback};
use super::prestart::Prestarted;
use super::queue::Queue;
use super::reviews::Reviews;
use crate::catalog::prompt;
use crate::run::{RunEvent, Stop};
use crate::sys::{CommitId, Error, Result, text};
use crate::team::git::WorkerCopy;
use crate::team::store::{self, Heartbeat, Task, WorkerState};
use crate::verify::review::InspectedWork;
use crate::workspace::{Scratch, Snapshots};

pub(super) struct Worker<'s, 'a> {
    pub(super) crew: &'a Crew<'a>,
    pub(super) seat: &'a Seat,
    pub(super) queue: &'s Queue<'a>,
    /// `None` when the workers share the user's directory, as is `copy`.
    pub(super) reviews: Option<&'s Reviews<'a>>,
    pub(super) copy: Option<WorkerCopy<'a>>,
    pub(super) turn_count: Cell<u64>,
    /// Picks the task that it will probably take next.
    pub(super) earmark: &'s dyn Fn() -> Option<Task>,
    pub(super) prestarted: Prestarted<'a>,
    pub(super) scratch: Scratch,
    beat: RefCell<Heartbeat>,
}

pub(super) enum Attempt {
    /// With its commit on the team's branch, if it made one.
    Merged(Option<CommitId>),
    /// The queue has the task now.
    Queued,
}

impl<'s, 'a> Worker<'s, 'a> {
    pub(super) fn new(
        crew: &'a Crew<'a>,
        seat: &'a Seat,
        queue: &'s Queue<'a>,
        reviews: Option<&'s Reviews<'a>>,
        earmark: &'s dyn Fn() -> Option<Task>,
    ) -> Result<Self> {
        let worker_copy = crew.repo.as_ref().map(|repo| repo.worker_copy(&seat.name));
        let worker = Self {
            crew,
            seat,
            queue,
            reviews,
            copy: worker_copy,
            turn_count: Cell::new(0),
            earmark,
            prestarted: Prestarted::default(),
            scratch: Scratch::new(&crew.run.context.env, &crew.team.dir.join(&seat.name))?,
            beat: RefCell::default(),
        };
        worker.beat_for(None);
        Ok(worker)
    }

    /// Says whether the task is over, and not in the queue. An error stops the whole team.
    pub(super) fn work(&self, mut job: HeldTask<'a>) -> Result<bool, Stop> {
        self.prestarted.keep_for(Some(&job.task));
        self.beat_for(Some(&job.task));
        let is_over = loop {
            let ended = match self.attempt(&mut job) {
                Ok(Attempt::Queued) => break Ok(false),
                Ok(Attempt::Merged(commit)) => Ok(commit),
                Err(setback) => Err(setback),
            };
            match job.conclude(ended) {
                Ok(Fate::Again) => {}
                over => break over.map(|_| true),
            }
        };
        self.beat_for(None);
        is_over
    }

    fn attempt(&self, job: &mut HeldTask<'a>) -> Result<Attempt, Setback> {
        let (Some(worker_copy), Some(repo)) = (&self.copy, &self.crew.repo) else {
            return self.attempt_in_place(job).map(|()| Attempt::Merged(None));
        };
        if let Some(commit) = &job.task.merged_commit
            && repo.contains(&self.crew.tip(), commit)?
        {
            // The leader was stopped before the merge's record, perhaps before git had moved both branches.
            repo.set_branch(&job.branch, commit)?;
            return Ok(Attempt::Merged(Some(commit.clone())));
        }
        if worker_copy.is_unprepared() {
            self.show(job, "copying the project");
            self.crew.prepare(worker_copy)?;
        }
        if let Some(built) = &job.task.built_commit {
            worker_copy.reset_branch(&job.branch, built)?;
        } else {
            let holds_work = worker_copy.begin(&job.branch, &self.crew.tip())?;
            if !holds_work {
                self.catch_up_installations(repo, worker_copy)?;
            }
            worker_copy.begin_turn(&job.branch)?;
            let handoff = self.build(job, holds_work);
            let committed = worker_copy.end_turn(
                &job.branch,
                &format!("Task {}: {}", job.task.id, text::one_line(&job.task.subject, 60)),
            );
            let result = committed.map_err(|error| self.replace_copy(worker_copy, &error))?;
            result
                .notices()
                .for_each(|notice| self.crew.run.notice(format!("task {}: {notice}", job.task.id)));
            let handoff = handoff?;
            if !result.submodules.is_empty() {
                return Err(Setback::Failed(prompt!(
                    "team/submodule",
                    edited = result.submodules.join(", ")
                )));
            }
            job.record(|task| {
                task.built_commit = Some(result.commit);
                handoff.store_in(task);
            })?;
        }
        self.merge(job, repo, worker_copy)
    }

    /// The whole is judged at the end. But others may build on this task before, so a turn that changed nothing is judged now.
    fn attempt_in_place(&self, job: &mut HeldTask<'a>) -> Result<(), Setback> {
        let (crew, context) = (self.crew, self.crew.run.context);
        let store = crew.judge_store().join(&self.seat.name);
        let snapshots = Snapshots::new(&context.env, &context.project.checkout, &store);
        let before = job.task.files_before.clone().map_or_else(|| snapshots.take(), Ok)?;
        job.record(|task| task.files_before = Some(before.clone()))?;
        let handoff = self.build(job, false)?;
        job.pass_own_checks_in_place()?;
        job.record(|task| handoff.store_in(task))?;
        if snapshots.take()? != before {
            return Ok(());
        }
        let work = InspectedWork::unchanged(&crew.options.contract, &snapshots, &before);
        let id = job.task.id.clone();
        job.review(&work, &mut |question| {
            Ok(crew.ask_reviewer(Some(&id), &context.project.checkout, question)?)
        })?;
        job.note_that_nothing_changed()
    }

    /// For a copy that the worker has left in a state which git can't save.
    pub(super) fn replace_copy(&self, worker_copy: &WorkerCopy, cause: &Error) -> Setback {
        let replace = || {
            self.crew.run.cancel.check()?;
            self.prestarted.keep_for(None);
            let notice = worker_copy.set_aside(cause)?;

            self.crew.run.notice(&notice);
            Ok::<_, Error>(Setback::Failed(notice))
        };
        replace().unwrap_or_else(Setback::from)
    }

    pub(super) fn show(&self, job: &HeldTask, activity: &str) {
        let ((task_id, worker), activity) = (job.names(), text::one_line(activity, 200));
        self.beat.borrow_mut().activity = Some(activity.clone());
        self.write_beat();
        job.report(&RunEvent::Activity { task_id, worker, activity });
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

    /// A full disk is reported by the next write of the task.
    fn write_beat(&self) {
        let mut beat = self.beat.borrow_mut();
        (beat.last_beat_at, beat.turn_count) = (store::now(), Some(self.turn_count.get()));
        let _ = self.crew.team.roster().write_heartbeat(&beat);
    }
}
