use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::changes::words;
use super::failure::{Failure, FailureKind, Proof};
use super::{Contract, Report};
use crate::ecosystems::results::{Status, Tally, leaf};

/// So that a run's record stays small. The names are all kept.
const REASONS_KEPT: usize = 200;

/// What omghc itself saw before it called work done. Only the judge makes one.
#[derive(Debug, Clone, Serialize, Deserialize)]

pub struct Evidence {
    /// The commands that were run. With none, nothing was verified.
    pub checks: Vec<String>,
    /// What of the project's CI this does not cover, a sentence each.
    #[serde(default)]
    pub not_checked: Vec<String>,
    /// The comments and settings with which the work changes what a linter, a type checker or a coverage threshold enforces.
    #[serde(default)]
    pub silenced: Vec<String>,
    /// The results before the work, if they could be read.
    pub before: Option<Tally>,
    /// The results on the finished work, if they could be read. Otherwise the exit code decided.
    pub after: Option<Tally>,
    /// The proof: the tests that fail without the work and pass with it. A check that names no test stands
    /// as its command in backticks.
    #[serde(default)]
    pub fail_without: Vec<String>,
    /// Why they fail without it, for up to 200 of each piece of work.
    #[serde(default)]
    pub why_failed: BTreeMap<String, Failure>,
    /// Who accepted the work besides the checks. `None` where there was nothing to review.
    #[serde(default)]
    pub review: Option<Review>,
    /// The tests that failed before the work and pass now.
    pub now_passing: Vec<String>,
    /// The old failures that were allowed.
    pub still_failing: Vec<String>,
    /// From the project's root.
    pub files_changed: Vec<String>,
    /// The tests that were not reported before the work.
    pub tests_added: Vec<String>,
    /// The added tests that are skipped.
    #[serde(default)]
    pub tests_skipped: Vec<String>,
    /// The tests that are renamed, gone or skipped, or pass only in changed form. Where changes were allowed, their files too.
    pub tests_changed: Vec<String>,
    /// The tests from before the work that are no longer reported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tests_gone: Vec<String>,
    /// The tests that passed at the start, failed once, and then passed twice.
    pub flaky: Vec<String>,
    /// The tests were changed, so the original ones were run on the new code too.
    pub ran_originals: bool,
    /// A person allowed changes to the tests, so they were not judged.
    pub allowed_test_changes: bool,
    /// What a reviewer was asked about, and approved.
    pub reviewed: Vec<String>,
    /// What a reviewer would have been asked about, had the review been on.
    #[serde(default)]
    pub unreviewed: Vec<String>,
    /// What the reviewers said.
    pub reviews: Vec<String>,
}

/// Who accepted work besides the checks. Work of several pieces has the last of these that any piece has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Review {
    /// A reviewer.
    Approved,
    /// A person, after the run had stopped for one.
    Person,
    /// Nobody.
    #[serde(other)]
    Off,
}

impl Evidence {
    pub(super) fn of_nothing(contract: &Contract) -> Self {
        Self {
            checks: Vec::new(),
            not_checked: Vec::new(),
            ..Self::of(contract, &Report::default(), None, Vec::new())
        }
    }

    pub(super) fn of(
        contract: &Contract,
        report: &Report,
        first: Option<&Report>,
        files_changed: Vec<String>,
    ) -> Self {
        let (before, now) = (first.map(Report::results).unwrap_or_default(), report.results());
        let unloaded = before.failing().filter_map(|(_, test)| test.suite.as_ref());
        let hidden: HashSet<_> =
            unloaded.flat_map(|prefix| now.starting_with(prefix)).map(|(name, _)| name).collect();
        let shows_all = before.is_read && before.unnamed.passed == 0;
        let is_added =
            |name: &String| shows_all && !before.tests.contains_key(name) && !hidden.contains(name);
        let added = || now.tests.iter().filter(|(name, _)| is_added(name));
        let now_passing =
            before.failing().filter(|(name, test)| now.status_of(name, test) == Some(Status::Passed));
        let gone = names(before.tests.iter().filter(|(name, test)| now.status_of(name, test).is_none()));
        Self {
            checks: contract
                .checks
                .only(|command| !report.get(command).is_some_and(|check| check.excused))
                .commands,
            not_checked: contract.checks.not_checked(report),
            silenced: Vec::new(),
            before: before.is_read.then(|| before.tally()),
            after: now.is_read.then(|| now.tally()),
            fail_without: Vec::new(),
            why_failed: BTreeMap::new(),
            review: None,
            now_passing: names(now_passing),
            still_failing: names(now.failing()),
            files_changed,
            tests_added: names(added()),
            tests_skipped: names(added().filter(|(_, test)| test.status == Status::Skipped)),
            tests_changed: gone.clone(),
            tests_gone: gone,
            flaky: Vec::new(),
            ran_originals: false,
            allowed_test_changes: contract.allows_test_changes(),
            reviewed: Vec::new(),
            unreviewed: Vec::new(),
            reviews: Vec::new(),
        }
    }

    pub(super) fn set_proof(&mut self, proof: Proof) {
        self.fail_without = proof.keys().cloned().collect();
        let mut reasons = Vec::from_iter(proof);
        // The strongest must not be cut off.
        reasons.sort_by_key(|(_, failure)| failure.kind != FailureKind::Failed);
        self.why_failed = reasons.into_iter().take(REASONS_KEPT).collect();
    }

    /// Whether a test ran and failed without the work.
    pub(super) fn is_proven_by_assertion(&self) -> bool {
        self.why_failed.values().any(|failure| failure.kind == FailureKind::Failed)
    }

    /// Narrows it to one of several tasks, which changed `files`. `tests` is the text of those that are tests.
    pub(super) fn keep_share(&mut self, files: &[String], tests: &str) {
        let (files, words_of_tests): (HashSet<_>, HashSet<_>) =
            (files.iter().collect(), words(tests).collect());
        let is_own = |name: &String| {
            let own_name = leaf(name).split('/').next().unwrap_or_default();
            words(own_name).all(|word| words_of_tests.contains(word))
        };
        self.files_changed.retain(|path| files.contains(path));
        let fixed: HashSet<_> = self.now_passing.iter().cloned().collect();
        self.fail_without.retain(|name| is_own(name) || fixed.contains(name));
        self.why_failed.retain(|name, _| is_own(name) || fixed.contains(name));
        for list in [&mut self.tests_added, &mut self.tests_skipped, &mut self.tests_changed] {
            list.retain(is_own);
        }
    }

    /// For a workflow whose own reviewers have approved all of its work.
    pub(crate) fn approve(&mut self, findings: impl IntoIterator<Item = String>) {
        self.review = Some(Review::Approved);
        self.reviewed.append(&mut self.unreviewed);
        self.reviews.extend(findings);
    }

    /// A test that is gone proves nothing.
    fn forget(&mut self, gone: &[String]) {
        let gone: HashSet<_> = gone.iter().collect();
        self.why_failed.retain(|name, _| !gone.contains(name));
        for list in
            [&mut self.fail_without, &mut self.now_passing, &mut self.tests_added, &mut self.tests_skipped]
        {
            list.retain(|name| !gone.contains(name));
        }
    }

    /// The evidence for `earlier` work and this, which followed it.
    pub(crate) fn following(mut self, earlier: Option<Self>) -> Self {
        let Some(mut earlier) = earlier else { return self };
        // The user has never had a test that the earlier work added, so a change to it is no change to theirs.
        let added: HashSet<_> = earlier.tests_added.iter().collect();
        self.tests_changed.retain(|name| !added.contains(name));
        earlier.forget(&self.tests_gone);
        self.before = earlier.before;
        self.ran_originals |= earlier.ran_originals;
        self.review = self.review.max(earlier.review);
        self.why_failed.extend(earlier.why_failed);
        for (later, mut all) in [
            (&mut self.fail_without, earlier.fail_without),
            (&mut self.now_passing, earlier.now_passing),
            (&mut self.files_changed, earlier.files_changed),
            (&mut self.tests_added, earlier.tests_added),
            (&mut self.tests_skipped, earlier.tests_skipped),
            (&mut self.tests_changed, earlier.tests_changed),
            (&mut self.tests_gone, earlier.tests_gone),
            (&mut self.flaky, earlier.flaky),
            (&mut self.silenced, earlier.silenced),
            (&mut self.reviewed, earlier.reviewed),
            (&mut self.unreviewed, earlier.unreviewed),
            (&mut self.reviews, earlier.reviews),
        ] {
            let known: HashSet<_> = all.iter().collect();
            later.retain(|item| !known.contains(item));
            all.append(later);
            *later = all;
        }
        self
    }
}

fn names<'a, T>(tests: impl Iterator<Item = (&'a String, T)>) -> Vec<String> {
    tests.map(|(name, _)| name.clone()).collect()
}
