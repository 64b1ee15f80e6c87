//! From a task's finished branch to the team's, one task at a time.

use super::crew::locked;
use super::worker::{HeldTask, Setback, Worker};
use crate::catalog::prompt;

use crate::run::RunEvent;
use crate::sys::text;
use crate::team::git::{Conflict, Repo, Worktree};

impl Worker<'_> {
    /// The task's branch is checked out and clean. Returns its commit on the team's branch.
    pub(super) fn merge(
        &self,
        job: &mut HeldTask,
        repo: &Repo,
        worktree: &Worktree,
    ) -> Result<Option<String>, Setback> {
        self.show(job, "merging");
        let mut merging = locked(&self.crew.merging);
        if let Some(conflict) = worktree.merge(&self.crew.tip())? {
            // Others merge while the model works. If that brings a second conflict they wait, so that there is no third.
            drop(merging);
            self.resolve(job, worktree, &conflict)?;
            merging = locked(&self.crew.merging);
            if let Some(conflict) = worktree.merge(&self.crew.tip())? {
                self.resolve(job, worktree, &conflict)?;
            }
        }
        let (tip, work) = (self.crew.tip(), worktree.save(&job.branch)?);
        if repo.have_same_tree(&tip, &work)? {
            Self::refuse_ignored_sources(worktree)?;
            self.pass_own_checks(job, Some(repo))?;
            return Ok(worktree.reset_branch(&job.branch, &tip).map(|()| None)?);
        }

        let (commit, evidence) = self.gate(job, repo, worktree, &work)?;
        self.record(job, |task| task.merged_commit = Some(commit.clone()))?;
        repo.publish(&job.branch, &tip, &commit)?;
        self.crew.set_tip(&commit);
        self.crew
            .update(|manifest| manifest.evidence = Some(evidence.following(manifest.evidence.take())))?;
        drop(merging);
        Ok(Some(commit))
    }

    fn resolve(&self, job: &mut HeldTask, worktree: &Worktree, conflict: &Conflict) -> Result<(), Setback> {
        let (task_id, worker) = self.names(job);
        self.report(job, &RunEvent::TaskConflict { task_id, worker, files: conflict.paths() });
        let section = prompt!(
            "team/conflict",
            conflict = conflict.describe(),
            others = text::fenced(&worktree.other_side(conflict)?)
        );
        let setback = match self.turn(job, &[section]) {
            Ok(_) => match worktree.settle(conflict, &job.branch)? {
                Ok(commit) => return self.record(job, |task| task.built_commit = Some(commit)),
                Err(fault) => Setback::Unresolved(format!("the conflict was not resolved: {fault}")),
            },
            Err(Setback::Failed(reason)) => Setback::Unresolved(reason),
            Err(setback) => setback,
        };
        if let Some(kept) = worktree.keep_changes()? {
            self.log(job, &format!("the unfinished resolution is kept as {kept}"));
        }
        worktree.reset_branch(&job.branch, &conflict.ours)?;
        Err(setback)
    }
}
