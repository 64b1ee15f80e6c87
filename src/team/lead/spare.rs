//! Most of a short turn is Copilot's start-up, so a busy worker starts the process for its next task early.

use std::time::{Duration, Instant};

use super::worker::Worker;
use crate::copilot::{Copilot, Started, Turn};
use crate::team::store::Task;

/// After a longer task, the second that it would save is not worth its memory.
const SHELF_LIFE: Duration = Duration::from_mins(2);

/// A Copilot process that waits for the prompt of one task.
pub(super) struct Spare<'a> {
    task: String,
    turn: Turn,
    process: Started<'a>,
    since: Instant,
}

impl<'a> Worker<'a> {
    /// Only ever a saving: if anything fails, the next task starts a process of its own.
    pub(super) fn start_spare(&self) {
        let mut spare = self.spare.borrow_mut();
        if spare.is_some() || !self.crew.starts_spares {
            return;
        }
        *spare = (self.earmark)().and_then(|task| {
            let (_, turn) = self.plan_turn(&task).ok()?;
            let process =
                Copilot::find(self.crew.run.context).and_then(|copilot| copilot.start(&turn)).ok()?;
            Some(Spare { task: task.id, turn, process, since: Instant::now() })
        });
    }

    /// Stops the spare process, unless it is still good for `task`.
    pub(super) fn keep_spare_for(&self, task: Option<&Task>) {
        self.spare.borrow_mut().take_if(|spare| task.is_none_or(|task| task.id != spare.task));
    }

    pub(super) fn drop_old_spare(&self) {
        self.spare.borrow_mut().take_if(|spare| spare.since.elapsed() > SHELF_LIFE);
    }

    /// The spare process with its turn, if it was started just as `wanted` would be.
    pub(super) fn take_spare(&self, task: &Task, wanted: &Turn) -> Option<(Turn, Started<'a>)> {
        self.drop_old_spare();
        let Spare { turn, process, .. } = self.spare.borrow_mut().take_if(|spare| spare.task == task.id)?;
        let is_same = (&turn.dir, &turn.model.model, &turn.model.effort, turn.permissions)
            == (&wanted.dir, &wanted.model.model, &wanted.model.effort, wanted.permissions);
        is_same.then_some((turn, process))
    }
}
