//! Most of a short turn is Copilot's start-up, so a busy worker starts the process for its next task early.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use crate::config::Context;
use crate::copilot::{Copilot, Started, Turn};
use crate::team::store::Task;

/// After a longer task, the second that it would save is not worth its memory.
const SHELF_LIFE: Duration = Duration::from_mins(2);

/// Room for a Copilot process that waits for the prompt of one task.
#[derive(Default)]
pub(super) struct Prestarted<'a>(RefCell<Option<Waiting<'a>>>);

struct Waiting<'a> {
    task: String,
    process: Started<'a>,
    since: Instant,
}

impl<'a> Prestarted<'a> {
    pub(super) fn is_empty(&self) -> bool {
        self.0.borrow().is_none()
    }

    pub(super) fn start(&self, context: &'a Context, task: String, turn: &Turn) {
        let process = Copilot::start_early(context, turn);
        self.0.replace(process.map(|process| Waiting { task, process, since: Instant::now() }));
    }

    /// Stops the process, unless it is still good for `task`.
    pub(super) fn keep_for(&self, task: Option<&Task>) {
        self.0.borrow_mut().take_if(|prestarted| task.is_none_or(|task| task.id != prestarted.task));
    }

    pub(super) fn drop_if_old(&self) {
        self.0.borrow_mut().take_if(|prestarted| prestarted.since.elapsed() > SHELF_LIFE);
    }

    /// The process, if it was started for `task`.
    pub(super) fn take(&self, task: &Task) -> Option<Started<'a>> {
        self.drop_if_old();
        self.0
            .borrow_mut()
            .take_if(|prestarted| prestarted.task == task.id)
            .map(|prestarted| prestarted.process)
    }
}
