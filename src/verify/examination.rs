//! Runs the checks so that the result can be trusted: on a tree that held still, and not failed by chance.

use std::collections::BTreeSet;

use super::{CheckResult, CheckRun, CheckTarget, Contract, Report};
use crate::ecosystems::results::Status;
use crate::sys::{Error, ErrorKind, Result, text};

const MAX_RUNS_ON_A_MOVING_TREE: usize = 4;

impl Contract {
    /// Runs the checks on the work.
    pub(crate) fn examine(&self, check_target: &dyn CheckTarget) -> Result<CheckRun> {
        self.confirm(check_target, self.try_once(check_target)?)
    }

    pub(crate) fn try_once(&self, check_target: &dyn CheckTarget) -> Result<CheckRun> {
        self.on_still_tree(check_target, self.first_report(check_target)?.as_ref())
    }

    /// Runs them again if tests have failed that passed before the work, since those may be flaky.
    pub(crate) fn confirm(&self, check_target: &dyn CheckTarget, check_run: CheckRun) -> Result<CheckRun> {
        let first = self.first_report(check_target)?;
        if self.accepts(&check_run.report, first.as_ref()) {
            return Ok(check_run);
        }
        let (before, now) =
            (first.as_ref().map(Report::results).unwrap_or_default(), check_run.report.results());
        let is_excused = |name: &String| {
            (self.allow_old_failures || self.is_interim) && before.is_failing(name)
                || check_run.report.excused().any(|check| check.results.is_failing(name))
        };
        let suspects: Vec<_> = now.failing().filter(|(name, _)| !is_excused(name)).collect();
        if suspects.is_empty()
            || suspects.iter().any(|(name, test)| before.status_of(name, test) != Some(Status::Passed))
        {
            return Ok(check_run);
        }
        if !self.accepts(&self.run(check_target, first.as_ref())?, first.as_ref()) {
            return Ok(check_run);
        }
        let last = self.on_still_tree(check_target, first.as_ref())?;
        let flaky = suspects.into_iter().map(|(name, _)| name.clone()).collect();
        Ok(if self.accepts(&last.report, first.as_ref()) { CheckRun { flaky, ..last } } else { last })
    }

    /// The trial of the baseline itself, for work that has not changed since it was accepted.
    pub(crate) fn recall(&self, check_target: &dyn CheckTarget) -> Result<CheckRun> {
        let report = self.first_report(check_target)?.unwrap_or_default();
        Ok(CheckRun {
            tree: self.pinned()?.tree.clone(),
            report,
            flaky: Vec::new(),
            began: check_target.now()?,
        })
    }

    pub(crate) fn passes(&self, check_target: &dyn CheckTarget, check_run: &CheckRun) -> Result<bool> {
        Ok(self.accepts(&check_run.report, self.first_report(check_target)?.as_ref()))
    }

    /// What is wrong with the checks there, for a person. They could start before, so it counts if they can't now.
    pub(crate) fn fault(&self, check_target: &dyn CheckTarget) -> Result<Option<String>> {
        match self.examine(check_target) {
            Ok(check_run) => {
                Ok((!self.passes(check_target, &check_run)?).then(|| check_run.report.describe()))
            }
            Err(error) if error.kind() == ErrorKind::CheckUnusable => Ok(Some(error.to_string())),
            Err(error) => Err(error),
        }
    }

    fn run(&self, check_target: &dyn CheckTarget, first: Option<&Report>) -> Result<Report> {
        let report =
            self.checks.run_unknown(|command| first?.unusable(command), |checks| check_target.run(checks))?;
        Ok(report.excusing(&self.checks, first))
    }

    /// A file that changes during each run is the checks' own output.
    fn on_still_tree(&self, check_target: &dyn CheckTarget, first: Option<&Report>) -> Result<CheckRun> {
        let (baseline, mut before) = (self.pinned()?, check_target.tree()?);
        let mut written = BTreeSet::new();
        for _ in 0..MAX_RUNS_ON_A_MOVING_TREE {
            let began = check_target.now()?;
            let report = match self.run(check_target, first) {
                // Work that removed the check's script is sent back, and a task's own check may be its to write.
                Err(error)
                    if error.kind() == ErrorKind::CheckUnusable
                        && (!self.own.is_empty() || !self.weakenings(check_target, &before)?.is_empty()) =>
                {
                    Report::unstarted(&self.checks, &error)
                }
                report => report?,
            };
            let check_run = CheckRun { tree: check_target.tree()?, report, flaky: Vec::new(), began };
            let mut changed = check_target.snapshots().changed(&before, &check_run.tree)?;
            changed.retain(|path| !baseline.outputs.contains(path));
            // Output with a new name each time, such as a log, stays in its folder.
            let folder = |path: &String| {
                path.rsplit_once('/').map_or(String::new(), |(folder, _)| format!("{folder}/"))
            };
            let is_output = |path: &String| {
                written.contains(path)
                    || written.contains(&folder(path)) && !crate::workspace::outline::is_source(path)
            };
            if changed.iter().all(is_output) || !self.accepts(&check_run.report, first) {
                return Ok(check_run);
            }
            written = changed.iter().flat_map(|path| [path.clone(), folder(path)]).collect();
            before = check_run.tree;
        }
        let files = text::listed(&written.into_iter().filter(|path| !path.is_empty()).collect::<Vec<_>>(), 5);
        Err(Error::new(ErrorKind::Busy, format!("files keep changing while the checks run: {files}"))
            .with_hint("stop whatever edits them, or have git ignore them"))
    }

    pub(super) fn weakenings(&self, check_target: &dyn CheckTarget, tree: &str) -> Result<Vec<String>> {
        self.guard.as_ref().map_or(Ok(Vec::new()), |guard| {
            guard.violations(check_target.snapshots(), &self.pinned()?.tree, tree)
        })
    }

    /// Whether the checks pass, but for failures that this contract excuses.
    pub(super) fn accepts(&self, report: &Report, first: Option<&Report>) -> bool {
        report.failed().all(|now| {
            let before = first.and_then(|first| first.failed().find(|before| before.command == now.command));
            !self.own.contains(&now.command)
                && before.is_some_and(|before| {
                    self.allow_old_failures && has_only_old_failures(now, before)
                        || self.is_interim && is_no_worse(now, before)
                })
        })
    }
}

fn has_only_old_failures(now: &CheckResult, before: &CheckResult) -> bool {
    let has_run = !now.timed_out && !now.results.is_cut_short && now.results.tally().passed > 0;
    has_run
        && !now.failing.is_empty()
        && now.results.failing().all(|(name, _)| before.results.is_failing(name))
}

/// Tests that could not even be loaded before may turn out to fail.
fn is_no_worse(now: &CheckResult, before: &CheckResult) -> bool {
    let was_blind = !before.results.is_read
        || before.results.is_cut_short
        || before.results.failing().any(|(_, test)| test.suite.is_some());
    let is_old = |name: &String| {
        before.results.tests.get(name).map_or(was_blind, |test| test.status == Status::Failed)
    };
    let is_explained = !now.failing.is_empty() || before.failing.is_empty();
    !now.timed_out
        && is_explained
        && now.results.is_read >= before.results.is_read
        && now.results.failing().all(|(name, _)| is_old(name))
}
