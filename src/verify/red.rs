//! Whether a new test fails, as test-driven work needs before its code.

use super::changes::is_test;
use super::failure::names_something_missing;
use super::{CheckRun, CheckTarget, Contract, Report};
use crate::ecosystems::results::Status;
use crate::sys::Result;

impl Contract {
    pub(crate) fn sees_new_test_fail(
        &self,
        check_target: &dyn CheckTarget,
        check_run: &CheckRun,
    ) -> Result<bool> {
        let (first, now) = (self.first_report(check_target)?.unwrap_or_default(), &check_run.report);
        let (before, after) = (first.results(), now.results());
        let guard = self.guard.clone().unwrap_or_default();
        if !guard.tests_changed(check_target.snapshots(), &self.pinned()?.tree, &check_run.tree)? {
            return Ok(false);
        }
        if !before.is_read && !after.is_read {
            return Ok(complains_anew(&first, now));
        }
        let changed = check_target.snapshots().changed(&self.pinned()?.tree, &check_run.tree)?;
        let is_in_changed_file =
            |name: &str| changed.iter().any(|path| is_test(path) && name.starts_with(path));
        Ok(after.failing().any(|(name, test)| match before.tests.get(name) {
            _ if test.suite.is_some() => {
                !before.tests.contains_key(name) && names_something_missing(&test.message)
            }
            // A test that was extended is as good as a new one.
            Some(old) => old.status == Status::Passed && is_in_changed_file(name),
            None => true,
        }))
    }
}

fn complains_anew(first: &Report, now: &Report) -> bool {
    now.failed().any(|result| !result.timed_out)
        && !now.shows_syntax_error()
        && (first.passed() || !now.complaints().is_subset(&first.complaints()))
}
