//! The checks before any work. They show what fails already, and whether a copy behaves as the user's checkout does.

use super::crew::Crew;
use super::start::FIRST_SNAPSHOT;
use crate::run::{CopyBaseline, Stop};
use crate::sys::{Result, fs};
use crate::team::git::CHECK_COPY;
use crate::verify::{Baseline, Contract, Report};

impl Crew<'_> {
    /// Comes before any model call, so that checks which can't work cost nothing.
    pub(super) fn check_baseline(&self) -> Result<(), Stop> {
        let mut contract = self.options.contract.clone();
        let Some(repo) = &self.repo else { return Ok(self.pin_in_place(contract)?) };
        // The user may have fixed something since the last leader's checks.
        fs::remove_dir(&self.judge_store())?;
        if self.manifest().started_green.is_some() || contract.checks.is_empty() {
            return Ok(());
        }
        // Copies are made for the checks that they will run, and these are new.
        self.retire_copies()?;
        let check_copy = repo.worker_copy(CHECK_COPY);
        self.prepare(&check_copy)?;
        self.run.show_left_out(&check_copy.copy)?;
        let baseline = CopyBaseline {
            run: self.run,
            copy: &check_copy.copy,
            settings: &self.options.copies,
            checks: &self.options.contract.checks,
            is_comparable: !self.manifest().on_runner && repo.git.find_commit("HEAD")? == Some(self.tip()),
            retry: &format!("`omghc team resume {}`", self.team.name),
        };
        let check_run =
            baseline.pin(|| contract.pin(&self.check_target_at(repo, CHECK_COPY, &self.tip())))?;
        Ok(self.record_baseline(&check_run.report)?)
    }

    /// In a shared directory a change can't be laid at one task's door, so the whole is judged against the start.
    fn pin_in_place(&self, mut contract: Contract) -> Result<()> {
        if contract.baseline.is_some() {
            return Ok(());
        }
        let has_begun = self.team.tasks()?.flatten().any(|task| task.attempts > 0);
        match self.run.load(FIRST_SNAPSHOT)?.filter(|_| has_begun) {
            // Release 1.0.0 stored no other.
            Some(first) => contract.baseline = Some(Baseline::at(first)),
            None => self.record_baseline(&contract.pin(&self.run.check_target())?.report)?,
        }
        self.update(|manifest| {
            manifest
                .options
                .iter_mut()
                .for_each(|options| options.contract.baseline.clone_from(&contract.baseline));
        })
    }

    fn record_baseline(&self, report: &Report) -> Result<()> {
        self.run.show_baseline(report);
        if !report.passed() && self.repo.is_some() {
            self.run.notice("the checks fail before the work, so a task is refused only for new failures");
        }
        self.update(|manifest| {
            manifest.started_green = Some(report.passed());
            manifest.first_failure = report.feedback();
            manifest.first_failing_tests = report.results().failing().map(|(name, _)| name.clone()).collect();
        })
    }
}
