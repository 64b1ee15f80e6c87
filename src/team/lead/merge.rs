//! From a task's finished branch into the queue.

use super::gate::Gate;
use super::held::{HeldTask, Setback};
use super::queue::Entry;
use super::worker::{Attempt, Worker};
use crate::catalog::prompt;
use crate::run::RunEvent;
use crate::sys::{CommitId, Result, text};
use crate::team::git::{CHECK_COPY, Conflict, Repo, WorkerCopy};
use crate::verify::Evidence;
use crate::workspace::dependencies;

impl<'a> Worker<'_, 'a> {
    /// The task's branch is checked out and clean.
    pub(super) fn merge(
        &self,
        job: &mut HeldTask<'a>,
        repo: &'a Repo,
        worker_copy: &WorkerCopy,
    ) -> Result<Attempt, Setback> {
        self.show(job, "merging");
        let own_files = worker_copy.leftovers()?.files;
        let mut door = self.queue.enter();
        if let Some(conflict) = self.merge_checked_work(job, repo, worker_copy)? {
            // Others merge while the model works. If that brings a second conflict they wait, so that there is no third.
            drop(door);
            self.resolve(job, worker_copy, &conflict)?;
            door = self.queue.enter();
            if let Some(conflict) = self.merge_checked_work(job, repo, worker_copy)? {
                self.resolve(job, worker_copy, &conflict)?;
            }
        }
        let (tip, work) = (self.crew.tip(), worker_copy.save(&job.branch)?);
        let sources = worker_copy.untold_sources(&own_files)?;
        let onto = self.queue.hoped_for().unwrap_or_else(|| tip.clone());
        let tree = repo.merged_tree(&onto, &work)?.ok_or(Setback::Overtaken)?;

        let entry = Entry { job: job.clone(), work, own_files, link: None };
        let installs = !dependencies::changed(&repo.git, &onto, &tree)?.is_empty();
        if installs || !sources.is_empty() {
            self.queue.drain();
            let reviews = self.reviews.expect("a team with copies has them");
            let mut batch = [entry];
            let landed =
                land_alone(&mut batch, Gate::new(self.crew, repo, reviews), worker_copy, installs, &sources);
            // The review may have changed the stored task.
            job.task = job.stored()?;
            return landed.map(Attempt::Merged);
        }
        self.show(job, "waiting for the checks");
        self.queue.push(entry, repo.commit(&tree, &[&onto], "The queue")?);
        drop(door);
        Ok(Attempt::Queued)
    }

    /// A conflict with the queue's work is settled once that is checked, so that none of it gets onto the task's branch before.
    fn merge_checked_work(
        &self,
        job: &HeldTask,
        repo: &Repo,
        worker_copy: &WorkerCopy,
    ) -> Result<Option<Conflict>> {
        if let Some(hoped_for) = self.queue.hoped_for()
            && repo.merged_tree(&hoped_for, &worker_copy.save(&job.branch)?)?.is_none()
        {
            self.queue.drain();
        }
        worker_copy.merge(&self.crew.tip())
    }

    /// Gives a worker the dependencies that its teammates have added.
    pub(super) fn catch_up_installations(&self, repo: &Repo, worker_copy: &WorkerCopy) -> Result<()> {
        let check_copy = repo.worker_copy(CHECK_COPY);
        if check_copy.installed_for()?.is_none()
            || check_copy.installed_for()? == worker_copy.installed_for()?
        {
            return Ok(());
        }
        let _one_at_a_time = self.queue.enter();
        self.queue.drain();
        worker_copy.copy.borrow_installations(&check_copy.copy)?;
        worker_copy.copy.keep_borrowed()?;
        worker_copy.mark_installed(&check_copy.installed_for()?.unwrap_or_default())
    }

    fn resolve(
        &self,
        job: &mut HeldTask,
        worker_copy: &WorkerCopy,
        conflict: &Conflict,
    ) -> Result<(), Setback> {
        let (task_id, worker) = job.names();
        job.report(&RunEvent::TaskConflict { task_id, worker, files: conflict.paths() });
        let section = prompt!(
            "team/conflict",
            conflict = conflict.describe(),
            others = text::fenced(&worker_copy.other_side(conflict)?)
        );
        let setback = match self.turn(job, &[section]) {
            Ok(_) => match worker_copy.settle(conflict, &job.branch)? {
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
        if let Some(kept) = worker_copy.keep_changes()? {
            job.log(&format!("the unfinished resolution is kept as {kept}"));
        }
        worker_copy.reset_branch(&job.branch, &conflict.ours)?;
        Err(setback)
    }
}

/// For work whose verdict needs the worker's copy as it is now: it `installs` packages there, or left ignored `sources`.
fn land_alone<'a>(
    batch: &mut [Entry<'a>; 1],
    mut gate: Gate<'_, 'a>,
    worker_copy: &WorkerCopy,
    installs: bool,
    sources: &[String],
) -> Result<Option<CommitId>, Setback> {
    let (crew, repo, check_copy) = (gate.crew, gate.repo, gate.check_copy()?);
    if installs {
        check_copy.copy.borrow_installations(&worker_copy.copy)?;
        if crew.manifest().on_runner {
            // The worker may have installed them in another job.
            check_copy.detach_at(&batch[0].work)?;
            crew.set_up(&check_copy)?;
        }
    }
    let mut judge = || -> Result<Evidence, Setback> {
        gate.link(&mut batch[0], &crew.tip())?;
        let work = gate.inspect(batch, &crew.tip())?;
        refuse_ignored_sources(worker_copy, sources)?;
        let approval = gate.reviews.review(&mut batch[0], &work, true)?;
        Ok(work.into_evidence([&approval]))
    };
    let evidence = judge().or_else(|setback| {
        check_copy.copy.return_borrowed()?;
        Err(setback)
    })?;
    if installs {
        check_copy.copy.keep_borrowed()?;
        [&check_copy, worker_copy]
            .iter()
            .try_for_each(|installed| installed.mark_installed(batch[0].head()))?;
    }
    crew.publish(repo, batch, evidence).map(|()| batch[0].commit())
}

/// The checks may pass without such a file only because no test needs it.
fn refuse_ignored_sources(worker_copy: &WorkerCopy, sources: &[String]) -> Result<(), Setback> {
    if sources.is_empty() {
        return Ok(());
    }
    worker_copy.mark_told(sources)?;
    Err(Setback::Failed(prompt!("team/ignored", files = text::one_line(&sources.join(", "), 500))))
}
