//! The workers' threads, from the first claim until nothing more can be done.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::board::{Board, Seat};
use super::crew::{Crew, locked};
use super::worker::Worker;
use crate::run::{RunEvent, Stop, StopReason};
use crate::sys::{Cancel, Result, time};
use crate::team::store::Task;

/// How soon the leader sees what another process did to the list.
const WATCH: Duration = Duration::from_millis(200);

struct Shift<'a> {
    crew: &'a Crew<'a>,
    board: Mutex<Board<'a>>,
    changed: Condvar,
}

impl Crew<'_> {
    /// Works until no task is ready and none is under way. With `only`, other tasks are left alone.
    pub(in crate::team) fn work_off(&self, only: Option<&HashSet<String>>) -> Result<(), Stop> {
        let shift = Shift {
            crew: self,
            board: Mutex::new(Board::load(self.team, &self.seats, only)?),
            changed: Condvar::new(),
        };
        self.forward_messages()?;
        std::thread::scope(|scope| {
            for seat in &self.seats {
                scope.spawn(|| shift.staff(seat));
            }
            if let Err(stop) = shift.watch(only.is_none()) {
                shift.halt(stop);
            }
        });
        let stop = locked(&shift.board).stop.take();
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

impl Shift<'_> {
    fn staff(&self, seat: &Seat) {
        let earmark = || locked(&self.board).earmark(seat);
        let worker = match Worker::new(self.crew, seat, &earmark) {
            Ok(worker) => worker,
            Err(error) => return self.halt(error.into()),
        };
        loop {
            let cancel = self.crew.turns.child();
            let task = match self.next(&worker, &cancel) {
                Ok(Some(task)) => task,
                Ok(None) => return,
                Err(error) => return self.halt(error.into()),
            };
            let id = task.id.clone();
            // The others would wait for ever for a worker that had panicked.
            let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| worker.work(task, &cancel)));
            if let Err(stop) =
                ended.unwrap_or_else(|_| Err(Stop::new(StopReason::Error, "a worker met a bug in omghc")))
            {
                self.halt(stop);
            }
            locked(&self.board).leave(&id);
            self.changed.notify_all();
        }
    }

    fn next(&self, worker: &Worker, cancel: &Cancel) -> Result<Option<Task>> {
        let mut board = locked(&self.board);
        while !board.closed {
            if let Some(task) = board.claim(worker.seat, cancel)? {
                self.changed.notify_all();
                return Ok(Some(task));
            }
            board = if worker.spare.is_empty() {
                self.changed.wait(board).unwrap_or_else(PoisonError::into_inner)
            } else {
                // Stopping a process takes a moment, for which the others need not wait.
                drop(board);
                worker.spare.keep_for(None);
                locked(&self.board)
            };
        }
        Ok(None)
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
