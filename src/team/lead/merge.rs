//! From a task's finished branch into the queue.

use super::gate::Gate;
use super::held::{HeldTask, Setback};
use super::queue::Entry;
use super::worker::{Attempt, Worker};
use crate::catalog::prompt;
use crate::run::RunEvent;
use crate::sys::{Result, text};
use crate::team::git::{BENCH, Conflict, Repo, Worktree};
use crate::verify::Evidence;
use crate::workspace::dependencies;

impl<'a> Worker<'_, 'a> {
    /// The task's branch is checked out and clean.
    pub(super) fn merge(
        &self,
        job: &mut HeldTask<'a>,
        repo: &'a Repo,
        worktree: &Worktree,
    ) -> Result<Attempt, Setback> {
        self.show(job, "merging");
        let own_files = worktree.own_files()?;
        let mut door = self.queue.enter();
        if let Some(conflict) = self.merge_checked_work(job, repo, worktree)? {
            // Others merge while the model works. If that brings a second conflict they wait, so that there is no third.
            drop(door);
            self.resolve(job, worktree, &conflict)?;
            door = self.queue.enter();
            if let Some(conflict) = self.merge_checked_work(job, repo, worktree)? {
                self.resolve(job, worktree, &conflict)?;
            }
        }
        let (tip, work) = (self.crew.tip(), worktree.save(&job.branch)?);
        let sources = worktree.untold_sources(&own_files)?;
        let onto = self.queue.hoped_for().unwrap_or_else(|| tip.clone());
        let tree = repo.merged_tree(&onto, &work)?.ok_or(Setback::Overtaken)?;

        let entry = Entry { job: job.clone(), work, own_files, link: None };
        let installs = !dependencies::changed(&repo.git, &onto, &tree)?.is_empty();
        if installs || !sources.is_empty() {
            self.queue.drain();
            let reviews = self.reviews.expect("a team with copies has them");
            let mut batch = [entry];
            let landed =
                land_alone(&mut batch, Gate::new(self.crew, repo, reviews), worktree, installs, &sources);
            // The review may have changed the stored task.
            job.task = job.stored()?;
            return landed.map(Attempt::Merged);
        }
        self.show(job, "waiting for the checks");
        self.queue.push(entry, repo.commit(&tree, &[&onto], "The queue", false)?);
        drop(door);
        Ok(Attempt::Queued)
    }

    /// A conflict with the queue's work is settled once that is checked, so that none of it gets onto the task's branch before.
    fn merge_checked_work(
        &self,
        job: &HeldTask,
        repo: &Repo,
        worktree: &Worktree,
    ) -> Result<Option<Conflict>> {
        if let Some(hoped_for) = self.queue.hoped_for()
            && repo.merged_tree(&hoped_for, &worktree.save(&job.branch)?)?.is_none()
        {
            self.queue.drain();
        }
        worktree.merge(&self.crew.tip())
    }

    /// Gives a worker the dependencies that its teammates have added.
    pub(super) fn catch_up_installations(&self, repo: &Repo, worktree: &Worktree) -> Result<()> {
        let bench = repo.worktree(BENCH);
        if bench.installed_for()?.is_none() || bench.installed_for()? == worktree.installed_for()? {
            return Ok(());
        }
        let _one_at_a_time = self.queue.enter();
        self.queue.drain();
        worktree.copy.borrow_installations(&bench.copy)?;
        worktree.copy.keep_borrowed()?;
        worktree.mark_installed(&bench.installed_for()?.unwrap_or_default())
    }

    fn resolve(&self, job: &mut HeldTask, worktree: &Worktree, conflict: &Conflict) -> Result<(), Setback> {
        let (task_id, worker) = job.names();
        job.report(&RunEvent::TaskConflict { task_id, worker, files: conflict.paths() });
        let section = prompt!(
            "team/conflict",
            conflict = conflict.describe(),
            others = text::fenced(&worktree.other_side(conflict)?)
        );
        let setback = match self.turn(job, &[section]) {
            Ok(_) => match worktree.settle(conflict, &job.branch)? {
                Ok(commit) => {
                    return job.record(|task| {
                        task.built_commit = Some(commit);
                        task.approval = None;
                    });
                }
                Err(fault) => Setback::Unresolved(format!("the conflict was not resolved: {fault}")),
            },
            Err(Setback::Failed(reason)) => Setback::Unresolved(reason),
            Err(setback) => setback,
        };
        if let Some(kept) = worktree.keep_changes()? {
            job.log(&format!("the unfinished resolution is kept as {kept}"));
        }
        worktree.reset_branch(&job.branch, &conflict.ours)?;
        Err(setback)
    }
}

/// For work whose verdict needs the worker's copy as it is now: it `installs` packages there, or left ignored `sources`.
fn land_alone<'a>(
    batch: &mut [Entry<'a>; 1],
    mut gate: Gate<'_, 'a>,
    worktree: &Worktree,
    installs: bool,
    sources: &[String],
) -> Result<Option<String>, Setback> {
    let (crew, repo, bench) = (gate.crew, gate.repo, gate.bench()?);
    if installs {
        bench.copy.borrow_installations(&worktree.copy)?;
        if crew.manifest().on_runner {
            // The worker may have installed them in another job.
            bench.detach_at(&batch[0].work)?;
            crew.set_up(&bench)?;
        }
    }
    let mut judge = || -> Result<Evidence, Setback> {
        gate.link(&mut batch[0], &crew.tip())?;
        let work = gate.inspect(batch, &crew.tip())?;
        refuse_ignored_sources(worktree, sources)?;
        let approval = gate.reviews.review(&mut batch[0], &work, true)?;
        Ok(work.into_evidence([&approval]))
    };
    let evidence = judge().or_else(|setback| {
        bench.copy.return_borrowed()?;
        Err(setback)
    })?;
    if installs {
        bench.copy.keep_borrowed()?;
        [&bench, worktree].iter().try_for_each(|installed| installed.mark_installed(batch[0].head()))?;
    }
    crew.publish(repo, batch, evidence).map(|()| batch[0].commit())
}

/// The checks may pass without such a file only because no test needs it.
fn refuse_ignored_sources(worktree: &Worktree, sources: &[String]) -> Result<(), Setback> {
    if sources.is_empty() {
        return Ok(());
    }
    worktree.mark_told(sources)?;
    Err(Setback::Failed(prompt!("team/ignored", files = text::one_line(&sources.join(", "), 500))))
}
