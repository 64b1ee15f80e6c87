//! Making the team's copies, and running commands in them.

use std::time::Instant;

use super::crew::Crew;
use crate::run::RunEvent;
use crate::sys::{Result, text};
use crate::team::git::{CHECK_COPY, WorkerCopy};
use crate::verify::{Checks, Report, Runner};

impl Crew<'_> {
    /// Makes a copy that is new or gone, and runs the set-up command there.
    pub(super) fn prepare(&self, worker_copy: &WorkerCopy) -> Result<()> {
        if !worker_copy.is_unprepared() {
            return Ok(());
        }
        let (options, started) = (&self.options, Instant::now());
        worker_copy.remove()?;
        options.copies.create(self.run.context, &worker_copy.copy, &options.contract.checks, &self.tip())?;
        self.run
            .emit(&RunEvent::CopyMade { name: worker_copy.name(), seconds: started.elapsed().as_secs_f64() });
        self.set_up(worker_copy)
    }

    pub(super) fn set_up(&self, worker_copy: &WorkerCopy) -> Result<()> {
        let (run, options) = (self.run, &self.options);
        let owner = run.record().owner();
        let runner = Runner {
            env: &run.context.env,
            owner: Some(&owner),
            cancel: &run.cancel,
            on_progress: &|_, _| {},
        };
        options.copies.set_up(&worker_copy.copy, &options.contract.checks, runner)?;
        worker_copy.mark_prepared()
    }

    /// The copy that no agent touches. It is the queue's, unless that is drained.
    pub(super) fn check_copy(&self) -> Result<Option<WorkerCopy<'_>>> {
        let Some(repo) = &self.repo else { return Ok(None) };
        let check_copy = repo.worker_copy(CHECK_COPY);
        self.prepare(&check_copy)?;
        Ok(Some(check_copy))
    }

    /// Runs commands without announcing them.
    pub(super) fn run_in(&self, worker_copy: &WorkerCopy, commands: &Checks) -> Result<Report> {
        self.run_announcing(worker_copy, commands, &|_, _| {})
    }

    pub(super) fn run_announcing(
        &self,
        worker_copy: &WorkerCopy,
        commands: &Checks,
        on_progress: &dyn Fn(&str, Option<&str>),
    ) -> Result<Report> {
        let owner = self.run.record().owner();
        commands.run_in_copy(
            Runner { env: &self.run.context.env, owner: Some(&owner), cancel: &self.run.cancel, on_progress },
            &worker_copy.copy,
        )
    }

    /// Removes the copies, and says where what only they had is kept.
    pub(in crate::team) fn retire_copies(&self) -> Result<()> {
        let kept = self.repo.as_ref().map_or(Ok(Vec::new()), crate::team::git::Repo::retire_copies)?;
        if !kept.is_empty() {
            self.run.notice(format!(
                "only a worker's copy had these, so they were not merged and are kept: {}",
                text::abridge(&kept.join(", "), 4000)
            ));
        }
        Ok(())
    }
}
