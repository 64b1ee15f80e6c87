//! Batches that have passed the checks and wait for their reviewers, while the next batch is checked on top of them.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::crew::{Crew, locked, unless_bug};
use super::held::{HeldTask, Setback};
use super::queue::Entry;
use crate::sys::{CommitId, Result, side_by_side};
use crate::team::git::Repo;
use crate::verify::review::{Approval, InspectedWork};
use crate::workspace::Export;

/// A batch that has passed the checks.
pub(super) struct CheckedBatch<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) work: InspectedWork,
    /// What it was checked on top of.
    pub(super) base: Base,
}

/// The commit that the team's branch will have, if every batch in review is approved.
#[derive(Clone)]
pub(super) struct Base {
    pub(super) commit: CommitId,
    /// How many batches had been dropped before.
    drops: u64,
}

/// What became of a batch.
#[derive(Default)]
pub(super) struct Outcome<'a> {
    /// Each with its commit on the team's branch, or its setback.
    pub(super) settled: Vec<(HeldTask<'a>, Result<Option<CommitId>, Setback>)>,
    /// These were checked with work that is refused, so they must be checked again.
    pub(super) unchecked: Vec<Entry<'a>>,
}

pub(super) struct Reviews<'a> {
    crew: &'a Crew<'a>,
    repo: &'a Repo,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The last commit of the last batch in review that can still be merged.
    head: Option<CommitId>,
    drops: u64,
    /// Batches are merged in the order in which they were entered.
    entered: u64,
    ended: u64,
    /// Reviewers read in these. There is one for each worker at most, which bounds the Copilot processes too.
    idle_folders: Vec<Export>,
    folders_made: usize,
}

impl<'a> Reviews<'a> {
    pub(super) fn new(crew: &'a Crew<'a>, repo: &'a Repo) -> Self {
        Self { crew, repo, state: Mutex::default(), changed: Condvar::new() }
    }

    pub(super) fn base(&self) -> Base {
        let state = locked(&self.state);
        Base { commit: state.head.clone().unwrap_or_else(|| self.crew.tip()), drops: state.drops }
    }

    /// Waits for the batches in review, and says whether all that `base` rests on was merged.
    pub(super) fn confirm(&self, base: &Base) -> bool {
        self.wait_while(|state| state.ended < state.entered).drops == base.drops
    }

    /// Gives its place in the order. [`Self::finish`] must follow.
    pub(super) fn enter(&self, batch: &CheckedBatch) -> u64 {
        let mut state = locked(&self.state);
        if state.drops == batch.base.drops {
            state.head = batch.entries.last().map(|entry| entry.head().to_owned());
        }
        state.entered += 1;
        state.entered - 1
    }

    /// Has each task reviewed, and merges the batch if all are approved and the batches before it were merged.
    pub(super) fn finish(&self, mut batch: CheckedBatch<'a>, place: u64) -> Outcome<'a> {
        let (work, is_alone) = (&batch.work, batch.entries.len() == 1);
        let verdicts = side_by_side(batch.entries.iter_mut(), |entry| {
            unless_bug(|| self.review(entry, work, is_alone))?
        });
        let drops = batch.base.drops;
        let is_still_based = self.wait_while(|state| state.ended < place).drops == drops;
        let outcome = if is_still_based && verdicts.iter().all(Result::is_ok) {
            self.merge(batch, &verdicts.into_iter().flatten().collect::<Vec<_>>())
        } else {
            give_back(batch.entries, verdicts)
        };

        let was_merged =
            outcome.unchecked.is_empty() && outcome.settled.iter().all(|(_, ended)| ended.is_ok());
        let mut state = locked(&self.state);
        state.ended += 1;
        if is_still_based && !was_merged {
            state.drops += 1;
        }
        if state.drops != drops && is_still_based || state.ended == state.entered {
            state.head = None;
        }
        self.changed.notify_all();
        outcome
    }

    pub(super) fn review(
        &self,
        entry: &mut Entry,
        work: &InspectedWork,
        is_alone: bool,
    ) -> Result<Approval, Setback> {
        let (id, head) = (entry.job.task.id.clone(), entry.head().to_owned());
        let work = if is_alone {
            work.clone()
        } else {
            work.share(&self.repo.tree_of(entry.parent())?, &self.repo.tree_of(&head)?)?
        };
        entry.job.review(&work, &mut |question| {
            self.in_folder(|folder| Ok(self.crew.ask_reviewer(Some(&id), folder.show(&head)?, question)?))
        })
    }

    fn in_folder<T>(&self, work: impl FnOnce(&Export) -> Result<T, Setback>) -> Result<T, Setback> {
        let most = self.crew.seats.len().max(1);
        let mut state = self.wait_while(|state| state.idle_folders.is_empty() && state.folders_made >= most);
        let folder = if let Some(folder) = state.idle_folders.pop() {
            folder
        } else {
            let folder = Export::create(
                &self.repo.review_folders().join(state.folders_made.to_string()),
                &self.repo.git,
            )?;
            state.folders_made += 1;
            folder
        };
        drop(state);
        let result = work(&folder);
        locked(&self.state).idle_folders.push(folder);
        self.changed.notify_all();
        result
    }

    fn merge(&self, mut batch: CheckedBatch<'a>, approvals: &[Approval]) -> Outcome<'a> {
        match self.crew.publish(self.repo, &mut batch.entries, batch.work.into_evidence(approvals)) {
            Ok(()) => {
                let merged = batch.entries.into_iter().map(|entry| (entry.commit(), entry.job));
                Outcome {
                    settled: merged.map(|(commit, job)| (job, Ok(commit))).collect(),
                    unchecked: Vec::new(),
                }
            }
            Err(Setback::Stop(stop)) => {
                let stopped = batch.entries.into_iter().map(|entry| (entry.job, Err(stop.clone().into())));
                Outcome { settled: stopped.collect(), unchecked: Vec::new() }
            }
            // A task was cancelled meanwhile. The next check leaves it out.
            Err(_) => Outcome { unchecked: batch.entries, ..Outcome::default() },
        }
    }

    fn wait_while(&self, condition: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        self.changed.wait_while(locked(&self.state), condition).unwrap_or_else(PoisonError::into_inner)
    }
}

fn give_back(entries: Vec<Entry<'_>>, verdicts: Vec<Result<Approval, Setback>>) -> Outcome<'_> {
    let mut outcome = Outcome::default();
    for (entry, verdict) in entries.into_iter().zip(verdicts) {
        match verdict {
            Ok(_) => outcome.unchecked.push(entry),
            Err(setback) => outcome.settled.push((entry.job, Err(setback))),
        }
    }
    outcome
}
