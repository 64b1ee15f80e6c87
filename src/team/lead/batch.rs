//! Checks several tasks at once, and halves a batch that fails until its culprit stands alone.

use super::crew::Crew;
use super::gate::Gate;
use super::held::{HeldTask, Setback};
use super::queue::Entry;
use super::reviews::{Base, CheckedBatch};
use crate::sys::CommitId;
use crate::team::git::Repo;
use crate::team::store::NextEvidence;
use crate::verify::Evidence;

/// Hears what becomes of the tasks.
#[derive(Clone, Copy)]
pub(super) struct Handlers<'h, 'a> {
    pub(super) passed: &'h dyn Fn(CheckedBatch<'a>),
    pub(super) failed: &'h dyn Fn(HeldTask<'a>, Setback),
}

impl<'a> Gate<'_, 'a> {
    /// Passes the tasks on up to the first that fails, and gives back those after it.
    pub(super) fn decide(&mut self, batch: Vec<Entry<'a>>, handlers: Handlers<'_, 'a>) -> Vec<Entry<'a>> {
        let (mut halves, mut undecided) = (vec![batch], Vec::new());
        while let Some(half) = halves.pop() {
            let base = self.reviews.base();
            let (mut batch, unlinked) = self.chain(half, &base);
            for (entry, setback) in unlinked {
                undecided.extend(self.blame(entry, setback, &base, handlers));
            }
            if batch.is_empty() {
                continue;
            }
            match self.inspect(&batch, &base.commit) {
                Ok(work) => (handlers.passed)(CheckedBatch { entries: batch, work, base }),
                Err(Setback::Stop(stop)) if batch.len() > 1 && self.crew.run.cancel.check().is_err() => {
                    for entry in batch {
                        (handlers.failed)(entry.job, stop.clone().into());
                    }
                }
                // If the first half passes, the second has the tree that has just failed, and needs no new run.
                Err(_) if batch.len() > 1 => {
                    halves.push(batch.split_off(batch.len() / 2));
                    halves.push(batch);
                }
                Err(setback) => {
                    undecided.extend(self.blame(batch.remove(0), setback, &base, handlers));
                    break;
                }
            }
        }
        undecided.into_iter().chain(halves.into_iter().rev().flatten()).collect()
    }

    /// A failure on top of work that is then refused may be that work's fault, so the task is given back.
    fn blame(
        &self,
        entry: Entry<'a>,
        setback: Setback,
        base: &Base,
        handlers: Handlers<'_, 'a>,
    ) -> Option<Entry<'a>> {
        if matches!(setback, Setback::Stop(_) | Setback::ClaimLost) || self.reviews.confirm(base) {
            (handlers.failed)(entry.job, setback);
            return None;
        }
        Some(entry)
    }

    /// Makes each task one commit on top of the one before. Those for which that fails come apart.
    fn chain(&self, batch: Vec<Entry<'a>>, base: &Base) -> (Vec<Entry<'a>>, Vec<(Entry<'a>, Setback)>) {
        let (mut parent, mut linked, mut unlinked) = (base.commit.clone(), Vec::new(), Vec::new());
        for mut entry in batch {
            match self.link(&mut entry, &parent) {
                Ok(commit) => {
                    parent = commit;
                    linked.push(entry);
                }
                Err(setback) => unlinked.push((entry, setback)),
            }
        }
        (linked, unlinked)
    }
}

impl Crew<'_> {
    /// Moves the team's branch and the tasks' in one command.
    pub(super) fn publish(
        &self,
        repo: &Repo,
        batch: &mut [Entry],
        evidence: Evidence,
    ) -> Result<(), Setback> {
        let mut branches = Vec::new();
        for entry in batch {
            let commit = entry.commit();
            entry.job.record(|task| task.merged_commit = commit)?;
            branches.push((entry.job.branch.clone(), entry.head().to_owned()));
        }
        let old_tip = self.tip();
        let commit = branches.last().map_or(&old_tip, |(_, commit)| commit).clone();
        self.update(|manifest| manifest.next_evidence = Some(NextEvidence { commit, evidence }))?;
        self.set_tip(repo.publish(&old_tip, &branches)?);
        Ok(self.adopt_evidence(repo)?)
    }

    /// Adds the evidence of the last batch, if the team's branch has that batch. A kill may have come between the two.
    pub(super) fn adopt_evidence(&self, repo: &Repo) -> crate::sys::Result<()> {
        let Some(NextEvidence { commit, evidence }) = self.manifest().next_evidence.clone() else {
            return Ok(());
        };
        let is_merged = commit == self.tip() || repo.contains(&self.tip(), &commit)?;
        self.update(|manifest| {
            manifest.next_evidence = None;
            if is_merged {
                manifest.evidence = Some(evidence.following(manifest.evidence.take()));
            }
        })
    }
}

impl Entry<'_> {
    /// The team's branch, once this has landed.
    pub(super) fn head(&self) -> &CommitId {
        self.link.as_ref().map_or(&self.work, |link| &link.commit)
    }

    pub(super) fn parent(&self) -> &CommitId {
        self.link.as_ref().map_or(&self.work, |link| &link.parent)
    }

    pub(super) fn commit(&self) -> Option<CommitId> {
        self.link.as_ref().filter(|link| link.commit != link.parent).map(|link| link.commit.clone())
    }
}
