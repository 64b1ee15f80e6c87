//! Finished work that waits for the checks, while its workers go on with other tasks.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::crew::locked;
use super::held::HeldTask;
use crate::sys::CommitId;

pub(super) struct Entry<'a> {
    pub(super) job: HeldTask<'a>,
    /// The task's branch, which holds no work of another task that is not checked yet.
    pub(super) work: CommitId,
    /// The ignored files that only its worker's copy has.
    pub(super) own_files: Vec<String>,
    pub(super) link: Option<Link>,
}

/// An entry's place in a batch.
#[derive(Clone)]
pub(super) struct Link {
    pub(super) parent: CommitId,
    /// The parent again, where the task adds nothing to it.
    pub(super) commit: CommitId,
}

#[derive(Default)]
pub(super) struct Queue<'a> {
    /// Held by the worker that is merging. Nothing joins the queue meanwhile.
    door: Mutex<()>,
    state: Mutex<State<'a>>,
    changed: Condvar,
}

#[derive(Default)]
struct State<'a> {
    waiting: VecDeque<Entry<'a>>,
    is_checking: bool,
    /// How many batches have passed the checks, and wait for their reviewers.
    in_review: usize,
    /// A commit with the files that the team's branch will have if everything passes.
    hoped_for: CommitId,
    is_closed: bool,
}

impl State<'_> {
    fn is_empty(&self) -> bool {
        self.waiting.is_empty() && !self.is_checking && self.in_review == 0
    }
}

impl<'a> Queue<'a> {
    pub(super) fn enter(&self) -> MutexGuard<'_, ()> {
        locked(&self.door)
    }

    pub(super) fn hoped_for(&self) -> Option<CommitId> {
        let state = locked(&self.state);
        (!state.is_empty()).then(|| state.hoped_for.clone())
    }

    /// Afterwards the check copy and the team's branch hold still, for as long as the caller has the door.
    pub(super) fn drain(&self) {
        drop(self.wait_while(|state| !state.is_empty()));
    }

    pub(super) fn push(&self, entry: Entry<'a>, hoped_for: CommitId) {
        self.change(|state| {
            state.waiting.push_back(entry);
            state.hoped_for = hoped_for;
        });
    }

    pub(super) fn begin_review(&self) {
        self.change(|state| state.in_review += 1);
    }

    /// The `unchecked` tasks are next.
    pub(super) fn end_review(&self, unchecked: Vec<Entry<'a>>) {
        self.change(|state| {
            unchecked.into_iter().rev().for_each(|entry| state.waiting.push_front(entry));
            state.in_review -= 1;
        });
    }

    pub(super) fn close(&self) {
        self.change(|state| state.is_closed = true);
    }

    /// Hands `check` what is ready, batch by batch, until the queue is closed. It gives back what it has not decided.
    pub(super) fn serve(&self, mut check: impl FnMut(Vec<Entry<'a>>) -> Vec<Entry<'a>>) {
        loop {
            let mut state = self.wait_while(|state| state.waiting.is_empty() && !state.is_closed);
            let Some(first) = state.waiting.pop_front() else { return };
            // A task that has failed before would probably spoil a batch.
            let is_fresh = |entry: &Entry| entry.job.task.failure.is_none();
            let mut batch = vec![first];
            if is_fresh(&batch[0]) {
                let (fresh, others): (VecDeque<_>, _) = state.waiting.drain(..).partition(is_fresh);
                batch.extend(fresh);
                state.waiting = others;
            }
            state.is_checking = true;
            drop(state);
            let undecided = check(batch);
            self.change(|state| {
                undecided.into_iter().rev().for_each(|entry| state.waiting.push_front(entry));
                state.is_checking = false;
            });
        }
    }

    fn change(&self, change: impl FnOnce(&mut State<'a>)) {
        change(&mut locked(&self.state));
        self.changed.notify_all();
    }

    fn wait_while(&self, condition: impl FnMut(&mut State<'a>) -> bool) -> MutexGuard<'_, State<'a>> {
        self.changed.wait_while(locked(&self.state), condition).unwrap_or_else(PoisonError::into_inner)
    }
}
