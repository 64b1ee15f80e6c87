//! From a task's finished branch to the team's, one task at a time.

use super::crew::locked;
use super::worker::{Job, Setback, Worker};
use crate::catalog::prompt;
use crate::run::{Guard, Report, Snapshots};
use crate::sys::{ErrorKind, text};
use crate::team::event::TeamEvent;
use crate::team::git::{Conflict, Worktree};

impl Worker<'_> {
    /// The task's branch is checked out and clean. Returns its commit on the team's branch.
    pub(super) fn merge(&self, job: &mut Job, worktree: &Worktree) -> Result<Option<String>, Setback> {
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
        let tip = self.crew.tip();
        let Some(squashed) = worktree.squash(&tip, &self.message(job))? else {
            return worktree.reset_branch(&job.branch, &tip).map(|()| None).map_err(Setback::from);
        };
        self.guard(worktree, &tip, &squashed.0)?;
        self.check(job, worktree)?;
        self.record(job, |task| task.merged_commit = Some(squashed.0.clone()))?;
        worktree.publish(&job.branch, &tip, &squashed)?;
        self.crew.set_tip(&squashed.0);
        drop(merging);
        Ok(Some(squashed.0))
    }

    fn resolve(&self, job: &mut Job, worktree: &Worktree, conflict: &Conflict) -> Result<(), Setback> {
        let (task_id, worker) = self.names(job);
        self.report(job, &TeamEvent::TaskConflict { task_id, worker, files: conflict.paths() });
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
        worktree.reset_branch(&job.branch, job.task.built_commit.as_deref().unwrap_or("HEAD"))?;
        Err(setback)
    }

    fn guard(&self, worktree: &Worktree, tip: &str, commit: &str) -> Result<(), Setback> {
        let Some(guard) = &self.crew.options.guard else { return Ok(()) };
        let snapshots = Snapshots::new(&self.crew.run.context.env, &worktree.dir, &self.crew.run.folder);
        let violations = guard.violations(&snapshots, tip, commit)?;
        violations.first().map_or(Ok(()), |first| {
            Err(Setback::Guarded(format!("{first}\n\n{}", Guard::feedback(&violations))))
        })
    }

    /// Checks that failed from the start can't tell a bad merge from a good one.
    fn check(&self, job: &Job, worktree: &Worktree) -> Result<(), Setback> {
        if self.crew.manifest().started_green != Some(true) {
            return Ok(());
        }
        self.show(job, "running the checks");
        let report = self.crew.run_quietly(&self.crew.options.checks, &worktree.dir, &self.crew.run.cancel);
        // What the checks wrote is nobody's work.
        worktree.reset_branch(&job.branch, "HEAD")?;
        match report {
            Ok(report) if report.passed() => Ok(()),
            Ok(report) => Err(Setback::Failed(format!(
                "{} with this task merged\n\n{}",
                failing(&report),
                report.feedback()
            ))),
            // It could start before, so the task has broken it.
            Err(error) if error.kind() == ErrorKind::Io => Err(Setback::Failed(error.to_string())),
            Err(error) => Err(error.into()),
        }
    }

    fn message(&self, job: &Job) -> String {
        let note = text::printable(job.task.handoff.as_deref().unwrap_or_default());
        let trailer = format!("Omghc-Task: {}/{}\n", self.crew.team.name, job.task.id);
        let parts = [text::one_line(&job.task.subject, 100), note, trailer];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

pub(super) fn failing(report: &Report) -> String {
    let commands: Vec<_> =
        report.failed().map(|result| format!("`{}`", text::one_line(&result.command, 80))).collect();
    format!("{} {}", commands.join(" and "), if commands.len() == 1 { "fails" } else { "fail" })
}
