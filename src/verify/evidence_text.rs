//! Evidence in words.

use super::evidence::{Evidence, Review};
use super::failure::FailureKind;
use crate::sys::text;

const NAMES_SHOWN: usize = 3;
const CHECKS_NAMED: usize = 4;

impl Evidence {
    /// How strong the result is, on one line: proven by tests, not proven, or nothing changed.
    pub fn strength(&self) -> String {
        let accepted = self.review.map(|review| match review {
            Review::Approved => "accepted by a reviewer",
            Review::Person => "accepted by you",
            Review::Off => "not reviewed",
        });
        match (self.proof(), accepted) {
            (_, None) if self.files_changed.is_empty() => "nothing changed".to_owned(),
            (_, Some(accepted)) if self.files_changed.is_empty() => format!("nothing changed: {accepted}"),
            (Some(proof), Some(accepted)) => format!("proven: {proof}; {accepted}"),
            (Some(proof), None) => format!("proven: {proof}"),
            (None, Some(accepted)) if self.review != Some(Review::Off) => {
                format!("not proven by a test: {accepted}")
            }
            (None, _) => "not proven by a test, and not reviewed".to_owned(),
        }
    }

    fn proof(&self) -> Option<String> {
        // Evidence from release 1.1.0 has no other proof.
        let is_older = self.review.is_none() && self.fail_without.is_empty();
        let names = if is_older { &self.now_passing } else { &self.fail_without };
        let tests = names.iter().filter(|name| !name.starts_with('`')).count();
        let failing = match tests {
            0 => format!("{} fails", text::one_line(names.first()?, 60)),
            1 => "1 test fails".to_owned(),
            _ => format!("{tests} tests fail"),
        };
        let has = |kind| self.why_failed.values().any(|failure| failure.kind == kind);
        let weakness =
            match (has(FailureKind::Failed), has(FailureKind::MissingName), has(FailureKind::NotLoaded)) {
                (false, true, _) => ", though only for a missing name",
                (false, false, true) => ", though before any assertion",
                _ => "",
            };
        Some(format!("{failing} without this change{weakness}"))
    }

    /// What the checks said, in a few words.
    pub(crate) fn verdict(&self) -> String {
        let checks = match self.checks.as_slice() {
            [] => return "there is no check to run".to_owned(),
            [others @ .., last] if others.len() >= CHECKS_NAMED => {
                format!("`{last}` and {} other checks", others.len())
            }
            all => format!("`{}`", all.join("`, `")),
        };
        match self.still_failing.len() {
            0 => format!("{checks} passed"),
            old => format!("{checks} passed except for {}", text::count(old, "old failure")),
        }
    }

    /// The results before and after, the files and how they were judged, on one line.
    pub(crate) fn totals(&self) -> String {
        let mut parts = Vec::new();
        if let Some(after) = self.after {
            let passed = format!("{} passed", after.passed);
            parts.push(self.before.map_or(passed.clone(), |before| format!("{before} → {passed}")));
        }
        parts.push(format!("{} changed", text::count(self.files_changed.len(), "file")));
        if self.after.is_none() && !self.checks.is_empty() {
            parts.push("judged by exit code: no test results were readable".to_owned());
        }
        if self.ran_originals {
            parts.push("checked with the original tests too".to_owned());
        }
        if self.allowed_test_changes && !self.checks.is_empty() {
            parts.push("test changes were allowed".to_owned());
        }
        parts.join(" · ")
    }

    /// The totals, and a line for each list that is not empty.
    pub(crate) fn lines(&self) -> Vec<String> {
        let lists = self.lists().into_iter().filter(|(_, names)| !names.is_empty());
        let lists = lists.map(|(title, names)| format!("{title}: {}", text::listed(names, NAMES_SHOWN)));
        [self.totals()].into_iter().chain(lists).collect()
    }

    pub(crate) fn lists(&self) -> [(&'static str, &[String]); 10] {
        [
            ("now passing", &self.now_passing),
            ("still failing", &self.still_failing),
            ("tests added", &self.tests_added),
            ("new and skipped", &self.tests_skipped),
            ("tests changed", &self.tests_changed),
            ("flaky", &self.flaky),
            ("silenced or reconfigured", &self.silenced),
            ("not checked", &self.not_checked),
            ("a reviewer approved", &self.reviewed),
            ("not reviewed", &self.unreviewed),
        ]
    }

    /// Each test of the proof, with why it fails without the work.
    pub(crate) fn proof_lines(&self) -> Vec<String> {
        let line = |name: &String| match self.why_failed.get(name) {
            Some(failure) if !failure.message.is_empty() => format!("{name}: {}", failure.message),
            _ => name.clone(),
        };
        self.fail_without.iter().map(line).collect()
    }
}
