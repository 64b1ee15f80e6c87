//! Checks several tasks at once, and halves a batch that fails until its culprit stands alone.

use super::gate::Gate;
use super::held::{HeldTask, Setback};
use super::queue::Entry;
use crate::verify::Evidence;

/// Hears a task's commit on the team's branch, or its setback.
pub(super) type Verdicts<'v, 'a> = &'v dyn Fn(HeldTask<'a>, Result<Option<String>, Setback>);

impl<'a> Gate<'a> {
    /// Lands the tasks up to the first that fails, and gives back those after it.
    pub(super) fn decide(&mut self, batch: Vec<Entry<'a>>, settle: Verdicts<'_, 'a>) -> Vec<Entry<'a>> {
        let mut halves = vec![batch];
        while let Some(half) = halves.pop() {
            let mut batch = self.chain(half, settle);
            if batch.is_empty() {
                continue;
            }
            match self.judge(&batch).and_then(|evidence| self.publish(&mut batch, evidence)) {
                Ok(()) => {
                    for entry in batch {
                        let commit = entry.commit();
                        settle(entry.job, Ok(commit));
                    }
                }
                Err(Setback::Stop(stop)) if batch.len() > 1 && self.crew.run.cancel.check().is_err() => {
                    for entry in batch {
                        settle(entry.job, Err(stop.clone().into()));
                    }
                }
                // If the first half passes, the second has the tree that has just failed, and needs no new run.
                Err(_) if batch.len() > 1 => {
                    halves.push(batch.split_off(batch.len() / 2));
                    halves.push(batch);
                }
                Err(setback) => {
                    settle(batch.remove(0).job, Err(setback));
                    break;
                }
            }
        }
        halves.into_iter().rev().flatten().collect()
    }

    /// Makes each task one commit on top of the one before. Those that can't be are settled.
    fn chain(&self, batch: Vec<Entry<'a>>, settle: Verdicts<'_, 'a>) -> Vec<Entry<'a>> {
        let (mut parent, mut linked) = (self.crew.tip(), Vec::new());
        for mut entry in batch {
            match self.link(&mut entry, &parent) {
                Ok(commit) => {
                    parent = commit;
                    linked.push(entry);
                }
                Err(setback) => settle(entry.job, Err(setback)),
            }
        }
        linked
    }

    /// Moves the team's branch and the tasks' in one command.
    pub(super) fn publish(&self, batch: &mut [Entry], evidence: Evidence) -> Result<(), Setback> {
        let (crew, mut branches) = (self.crew, Vec::new());
        for entry in batch {
            let commit = entry.commit();
            entry.job.record(|task| task.merged_commit = commit)?;
            branches.push((entry.job.branch.clone(), entry.head().to_owned()));
        }
        let old_tip = crew.tip();
        crew.set_tip(self.repo.publish(&old_tip, &branches)?);
        Ok(crew.update(|manifest| manifest.evidence = Some(evidence.following(manifest.evidence.take())))?)
    }
}

impl Entry<'_> {
    /// The team's branch, once this has landed.
    pub(super) fn head(&self) -> &str {
        self.link.as_ref().map_or(&self.work, |link| &link.commit)
    }

    pub(super) fn commit(&self) -> Option<String> {
        self.link.as_ref().filter(|link| link.commit != link.parent).map(|link| link.commit.clone())
    }
}
