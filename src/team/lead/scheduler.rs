//! The workers' threads, from the first claim until nothing more can be done.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::batch::Handlers;
use super::board::{Board, Seat};
use super::crew::{Crew, locked, unless_bug};
use super::gate::Gate;
use super::held::{Fate, HeldTask, Setback};
use super::queue::Queue;
use super::reviews::{CheckedBatch, Outcome, Reviews};
use super::worker::Worker;
use crate::run::{RunEvent, Stop, StopReason};
use crate::sys::{CommitId, Result, time};

/// How soon the leader sees what another process did to the list.
const WATCH: Duration = Duration::from_millis(200);

struct Scheduler<'a> {
    crew: &'a Crew<'a>,
    board: Mutex<Board<'a>>,
    changed: Condvar,
    queue: Queue<'a>,
    reviews: Option<Reviews<'a>>,
    /// Tasks that the queue has sent back to their workers. Lock the board first.
    returned: Mutex<Vec<HeldTask<'a>>>,
}

impl Crew<'_> {
    /// Works until no task is ready and none is under way. With `only`, other tasks are left alone.
    pub(in crate::team) fn work_off(&self, only: Option<&HashSet<String>>) -> Result<(), Stop> {
        let scheduler = Scheduler {
            crew: self,
            board: Mutex::new(Board::load(self.team, &self.seats, only)?),
            changed: Condvar::new(),
            returned: Mutex::default(),
            queue: Queue::default(),
            reviews: self.repo.as_ref().map(|repo| Reviews::new(self, repo)),
        };
        self.forward_messages()?;

        std::thread::scope(|scope| {
            let workers: Vec<_> =
                self.seats.iter().map(|seat| scope.spawn(|| scheduler.staff(seat))).collect();
            if let (Some(repo), Some(reviews)) = (&self.repo, &scheduler.reviews) {
                scope.spawn(|| scheduler.check(Gate::new(self, repo, reviews)));
            }
            if let Err(stop) = scheduler.watch(only.is_none()) {
                scheduler.halt(stop);
            }
            for worker in workers {
                drop(worker.join());
            }
            scheduler.queue.close();
        });
        let stop = locked(&scheduler.board).stop.take();
        stop.map_or(Ok(()), Err)
    }

    /// `omghc tell` leaves its messages with the run.
    pub(super) fn forward_messages(&self) -> Result<()> {
        let told = self.run.record().told()?;
        let mut manifest = self.manifest();
        while let Some(message) = told.get(manifest.told) {
            self.team.mail().broadcast("user", message)?;
            manifest.told += 1;
            self.team.write_manifest(&manifest)?;
        }
        Ok(())
    }
}

impl<'a> Scheduler<'a> {
    fn staff(&self, seat: &'a Seat) {
        let earmark = || locked(&self.board).earmark(seat);
        let worker = match Worker::new(self.crew, seat, &self.queue, self.reviews.as_ref(), &earmark) {
            Ok(worker) => worker,
            Err(error) => return self.halt(error.into()),
        };
        loop {
            let job = match self.next(&worker) {
                Ok(Some(job)) => job,
                Ok(None) => return,
                Err(error) => {
                    self.halt(error.into());
                    continue;
                }
            };
            let id = job.task.id.clone();
            let is_over = unless_bug(|| worker.work(job)).and_then(|ended| ended);
            if is_over.unwrap_or_else(|stop| {
                self.halt(stop);
                true
            }) {
                self.leave(&id);
            }
        }
    }

    /// Checks one batch after another. Each that passes gets a thread for its reviews.
    fn check(&self, mut gate: Gate<'_, 'a>) {
        let reviews = gate.reviews;
        std::thread::scope(|scope| {
            let passed = &|batch: CheckedBatch<'a>| {
                let place = reviews.enter(&batch);
                self.queue.begin_review();
                scope.spawn(move || {
                    let Outcome { settled, unchecked } = reviews.finish(batch, place);
                    for (job, ended) in settled {
                        self.settle(job, ended);
                    }
                    self.queue.end_review(unchecked);
                });
            };
            let handlers = Handlers { passed, failed: &|job, setback| self.settle(job, Err(setback)) };
            self.queue.serve(|batch| {
                let ids: Vec<_> = batch.iter().map(|entry| entry.job.task.id.clone()).collect();
                unless_bug(|| gate.decide(batch, handlers)).unwrap_or_else(|stop| {
                    self.halt(stop);
                    for id in &ids {
                        self.leave(id);
                    }
                    Vec::new()
                })
            });
        });
    }

    fn settle(&self, mut job: HeldTask<'a>, ended: Result<Option<CommitId>, Setback>) {
        match job.conclude(ended) {
            Ok(Fate::Again) => {
                let _board = locked(&self.board);
                locked(&self.returned).push(job);
                self.changed.notify_all();
            }
            over => {
                over.err().into_iter().for_each(|stop| self.halt(stop));
                self.leave(&job.task.id);
            }
        }
    }

    fn leave(&self, id: &str) {
        locked(&self.board).leave(id);
        self.changed.notify_all();
    }

    fn next(&self, worker: &Worker<'_, 'a>) -> Result<Option<HeldTask<'a>>> {
        let (crew, name, mut board) = (self.crew, &worker.seat.name, locked(&self.board));
        loop {
            if let Some(job) = locked(&self.returned).extract_if(.., |job| job.worker == *name).next() {
                return Ok(Some(job));
            }
            let cancel = crew.turns.child();
            if board.closed {
                // A task in the queue may yet come back.
                if !board.is_working() {
                    return Ok(None);
                }
            } else if let Some(task) = board.claim(worker.seat, &cancel)? {
                drop(board);
                self.changed.notify_all();
                let job = HeldTask {
                    crew,
                    worker: name.clone(),
                    branch: crew.team.task_branch(&task.id),
                    task,
                    cancel,
                };
                let (task_id, worker) = job.names();
                job.report(&RunEvent::TaskStart { task_id, worker, subject: job.task.subject.clone() });
                return Ok(Some(job));
            }
            board = if worker.prestarted.is_empty() {
                self.changed.wait(board).unwrap_or_else(PoisonError::into_inner)
            } else {
                // Stopping a process takes a moment, for which the others need not wait.
                drop(board);
                worker.prestarted.keep_for(None);
                locked(&self.board)
            };
        }
    }

    /// Keeps the first reason. Turns that the limit on rounds has let begin may finish.
    fn halt(&self, stop: Stop) {
        // After Ctrl-C or the time limit, whatever fails does so because of it.
        let stop = self.crew.run.cancel.check().err().map_or(stop, Stop::from);
        let reason = stop.reason;
        let mut board = locked(&self.board);
        board.closed = true;
        board.stop.get_or_insert(stop);
        if reason != StopReason::MaxIterations {
            self.crew.turns.cancel();
        }
        self.changed.notify_all();
    }

    fn watch(&self, awaits_outsiders: bool) -> Result<(), Stop> {
        let mut board = locked(&self.board);
        let (mut seen, mut since, mut shown) = (None, Instant::now(), None);
        let mut awaited = None;
        loop {
            self.crew.run.cancel.check()?;
            board.refresh()?;
            if seen.replace(board.revision) != Some(board.revision) {
                self.changed.notify_all();
                since = Instant::now();
                let progress = (board.counts(), self.crew.run.spent().usage.credits);
                if shown.replace(progress) != Some(progress) {
                    self.crew.run.emit(&RunEvent::Progress { tasks: progress.0, credits: progress.1 });
                }
                let is_idle = !board.has_work();
                let now_awaited =
                    (is_idle && awaits_outsiders && !board.closed).then(|| board.awaited()).flatten();
                if let Some(task) = now_awaited.as_ref().filter(|_| now_awaited != awaited) {
                    self.crew.run.notice(format!("waiting for {task}"));
                }
                awaited = now_awaited;
                board.closed |= is_idle && awaited.is_none();
            }
            if board.closed && !board.is_working() {
                self.changed.notify_all();
                return Ok(());
            }
            if let (Some(task), Some(limit)) = (&awaited, self.crew.task_timeout())
                && since.elapsed() > limit
            {
                return Err(Stop::new(
                    StopReason::Blocked,
                    format!("nothing has happened for {} to {task}", time::brief(limit)),
                )
                .with_hint(format!(
                    "give it to the team with `omghc team retry --team {} ID`",
                    self.crew.team.name
                )));
            }
            board = self.changed.wait_timeout(board, WATCH).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}
