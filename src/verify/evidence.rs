use serde::{Deserialize, Serialize};

use super::results::{Status, Tally};
use super::{Contract, Report, Trial};
use crate::sys::text;

const NAMES_SHOWN: usize = 3;
/// A list of names is cut here, so that a run's record stays small.
const NAMES_KEPT: usize = 500;

/// What omghc itself saw before it called work done. Only the judge makes one.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[expect(clippy::manual_non_exhaustive, reason = "the rest of this crate must not make one either")]
pub struct Evidence {
    /// The commands that were run. With none, nothing was verified.
    pub checks: Vec<String>,
    /// The results before the work, if they could be read.
    pub before: Option<Tally>,
    /// The results on the finished work, if they could be read. Otherwise the exit code decided.
    pub after: Option<Tally>,
    /// The tests that failed before the work and pass now.
    pub now_passing: Vec<String>,
    /// The old failures that were allowed.
    pub still_failing: Vec<String>,
    /// From the project's root.
    pub files_changed: Vec<String>,
    /// The tests that were not reported before the work.
    pub tests_added: Vec<String>,
    /// The tests that are renamed, gone or skipped, or pass only in changed form. Where changes were allowed, their files too.
    pub tests_changed: Vec<String>,
    /// The tests that passed at the start, failed once, and then passed twice.
    pub flaky: Vec<String>,
    /// The tests were changed, so the original ones were run on the new code too.
    pub ran_originals: bool,
    /// A person allowed changes to the tests, so they were not judged.
    pub allowed_test_changes: bool,
    /// What a reviewer was asked about, and approved.
    pub reviewed: Vec<String>,
    /// What the reviewers said.
    pub reviews: Vec<String>,
    #[serde(skip)]
    _sealed: (),
}

impl Evidence {
    pub(super) fn of(
        contract: &Contract,
        trial: &Trial,
        first: Option<&Report>,
        mut files_changed: Vec<String>,
    ) -> Self {
        let (before, now) = (first.map(Report::results).unwrap_or_default(), trial.report.results());
        let kept = |names: &mut dyn Iterator<Item = &String>| names.take(NAMES_KEPT).cloned().collect();
        let was_hidden = |name: &str| {
            before
                .failing()
                .any(|(_, test)| test.suite.as_ref().is_some_and(|prefix| name.starts_with(prefix)))
        };
        let shows_all = before.is_read && before.unnamed.passed == 0;
        files_changed.truncate(NAMES_KEPT * 10);
        Self {
            checks: contract.checks.commands.clone(),
            before: before.is_read.then(|| before.tally()),
            after: now.is_read.then(|| now.tally()),
            now_passing: kept(
                &mut before
                    .failing()
                    .filter(|(name, test)| now.status_of(name, test) == Some(Status::Passed))
                    .map(|(name, _)| name),
            ),
            still_failing: kept(&mut now.failing().map(|(name, _)| name)),
            files_changed,
            tests_added: kept(
                &mut now
                    .tests
                    .keys()
                    .filter(|name| shows_all && !before.tests.contains_key(*name) && !was_hidden(name)),
            ),
            tests_changed: kept(
                &mut before
                    .tests
                    .iter()
                    .filter(|(name, test)| now.status_of(name, test).is_none())
                    .map(|(name, _)| name),
            ),
            flaky: trial.flaky.clone(),
            ran_originals: false,
            allowed_test_changes: contract.allows_test_changes(),
            reviewed: Vec::new(),
            reviews: Vec::new(),
            _sealed: (),
        }
    }

    /// The evidence for `earlier` work and this, which followed it.
    pub(crate) fn following(mut self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        self.before = earlier.before;
        self.ran_originals |= earlier.ran_originals;
        for (later, mut all) in [
            (&mut self.now_passing, earlier.now_passing),
            (&mut self.files_changed, earlier.files_changed),
            (&mut self.tests_added, earlier.tests_added),
            (&mut self.tests_changed, earlier.tests_changed),
            (&mut self.flaky, earlier.flaky),
            (&mut self.reviewed, earlier.reviewed),
            (&mut self.reviews, earlier.reviews),
        ] {
            later.retain(|item| !all.contains(item));
            all.append(later);
            *later = all;
        }
        self
    }

    /// What the checks said, in a few words.
    pub(crate) fn verdict(&self) -> String {
        match (self.checks.join("`, `"), self.still_failing.len()) {
            (commands, _) if commands.is_empty() => "there is no check to run".to_owned(),
            (commands, 0) => format!("`{commands}` passed"),
            (commands, old) => format!("`{commands}` passed but for {}", text::count(old, "old failure")),
        }
    }

    /// The summary, a line for each thing that there is to say.
    pub(crate) fn lines(&self) -> Vec<String> {
        let results = self.after.map(|after| {
            let passed = Tally { failed: 0, ..after };
            self.before.map_or(passed.to_string(), |before| format!("{before} → {passed}"))
        });
        let files = format!("{} changed", text::count(self.files_changed.len(), "file"));
        let mut lines =
            vec![results.into_iter().chain([files]).chain(self.method()).collect::<Vec<_>>().join(" · ")];
        for (title, names) in self.lists() {
            lines.extend(
                (!names.is_empty()).then(|| format!("{title}: {}", text::listed(names, NAMES_SHOWN))),
            );
        }
        lines
    }

    pub(crate) fn lists(&self) -> [(&'static str, &[String]); 6] {
        [
            ("now passing", &self.now_passing),
            ("still failing", &self.still_failing),
            ("tests added", &self.tests_added),
            ("tests changed", &self.tests_changed),
            ("flaky", &self.flaky),
            ("a reviewer approved", &self.reviewed),
        ]
    }

    fn method(&self) -> Option<String> {
        let how = match self.after {
            _ if self.checks.is_empty() => return None,
            None => "judged by exit code: no test results were readable",
            Some(_) if self.ran_originals => "judged test by test, with the original tests too",
            Some(_) => "judged test by test",
        };
        Some(format!("{how}{}", if self.allowed_test_changes { "; test changes were allowed" } else { "" }))
    }
}
