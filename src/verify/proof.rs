//! Finds the tests that fail without the work and pass with it, and keeps why each failed.

use std::collections::HashSet;

use super::changes::{Changes, words};
use super::failure::{Failure, FailureKind, Proof, names_something_missing};
use super::inspector::Inspector;
use super::{CheckResult, Evidence, Report};
use crate::ecosystems::results::{Results, Status, Test, leaf};

/// `originals` is the run of the original tests on the new code, and `on_old_code` that of the new tests on the old.
pub(super) fn find(
    inspector: &Inspector,
    changes: &Changes,
    evidence: &Evidence,
    originals: Option<&Report>,
    on_old_code: Option<&Report>,
) -> Proof {
    let Some(first) = inspector.first.as_ref().filter(|_| !evidence.files_changed.is_empty()) else {
        return Proof::new();
    };
    let report = &inspector.check_run.report;
    let (before, now) = (first.results(), report.results());
    let mut proof = fixed_failures(first, report, &before, &now);
    if let Some(on_old_code) = on_old_code {
        // These pass without the new code, so a change to the tests has fixed them.
        let there = on_old_code.results();
        let passed_checks: Vec<_> = on_old_code.0.iter().filter(|check| check.passed).map(name_of).collect();
        proof.retain(|name, _| {
            (name.starts_with('`') || !on_old_code.passed())
                && !there.has_passed(name)
                && !passed_checks.contains(name)
        });

        proof.extend(new_failures(&there, &before, &now, changes));
        for (at, check) in on_old_code.0.iter().enumerate() {
            let fails_in_any_copy = originals
                .is_some_and(|originals| !originals.0[at].passed && originals.0[at].output == check.output);
            // In `lint && test`, the tests have not run. Only a missing name shows that they would fail too.
            let guard = inspector.contract.guard.as_ref();
            let may_be_a_linter = guard.is_some_and(|guard| guard.linters.are_run_by(&check.command))
                && !check.results.is_read
                && !names_something_missing(&check.output);
            if first.0[at].passed && report.0[at].passed && !fails_in_any_copy && !may_be_a_linter {
                proof.extend(unnamed_failure(check, &report.0[at], changes, evidence));
            }
        }
    }
    // In Go, a test fails with its subtest.
    let parents: HashSet<_> =
        proof.keys().filter_map(|name| Some(name.rsplit_once('/')?.0.to_owned())).collect();
    proof.retain(|name, _| !(evidence.flaky.contains(name) || name.contains("::") && parents.contains(name)));
    proof
}

fn name_of(check: &CheckResult) -> String {
    format!("`{}`", check.command)
}

/// What failed at the start and passes now.
fn fixed_failures(first: &Report, report: &Report, before: &Results, now: &Results) -> Proof {
    let mut proof = Proof::new();
    for (name, test) in before.failing() {
        let fixed = passing_in_place_of(name, test, now).filter(|name| !before.has_passed(name));
        proof.extend(fixed.map(|name| (name, Failure::of(test))));
    }
    for (before, now) in first.0.iter().zip(&report.0) {
        if now.passed && fails_without_naming_a_test(before) {
            proof.insert(name_of(before), Failure::of_output(&before.output, now.results.is_read));
        }
    }
    proof
}

pub(super) fn fails_without_naming_a_test(check: &CheckResult) -> bool {
    !check.passed && check.failing.is_empty() && check.exit_code.is_some() && !check.ran_no_test()
}

/// The test itself, or the tests of a file or package that failed as a whole.
fn passing_in_place_of(name: &str, failed: &Test, now: &Results) -> impl Iterator<Item = String> + use<> {
    let inside = failed.suite.iter().flat_map(|prefix| now.starting_with(prefix));
    let mut names: Vec<_> =
        inside.filter(|(_, test)| test.status == Status::Passed).map(|(name, _)| name.clone()).collect();
    if names.is_empty() && now.status_of(name, failed) == Some(Status::Passed) {
        names.push(name.to_owned());
    }
    names.into_iter()
}

/// The added and changed tests that fail on the old code. Any other would fail there only by chance.
fn new_failures(on_old_code: &Results, before: &Results, now: &Results, changes: &Changes) -> Proof {
    let in_changed_tests: HashSet<_> =
        changes.test_sources.iter().flat_map(|file| words(&file.new)).collect();
    let may_have_changed = |name: &str| {
        let own_name = leaf(name).split('/').next().unwrap_or_default();
        changes.touches_test_data || words(own_name).any(|word| in_changed_tests.contains(word))
    };
    let mut proof = Proof::new();
    for (name, test) in on_old_code.failing() {
        let mut names: Vec<_> = passing_in_place_of(name, test, now).collect();
        if test.suite.is_none() {
            names.retain(|name| !before.tests.contains_key(name) || may_have_changed(name));
        } else if !names.is_empty() {
            // The old tests of that file only fail with it.
            names.retain(|name| !before.has_passed(name));
            if names.is_empty() {
                names.push(name.clone());
            }
        }
        proof.extend(names.into_iter().map(|name| (name, Failure::of(test))));
    }
    proof
}

/// For a check that fails on the old code and names no test: the tests don't build, they crash the runner, or it has no readable results.
fn unnamed_failure(
    on_old_code: &CheckResult,
    now: &CheckResult,
    changes: &Changes,
    evidence: &Evidence,
) -> Proof {
    let has_crashed = on_old_code.results.is_cut_short;
    let ran_its_tests = on_old_code.results.ran() > 0 && !has_crashed;
    if !fails_without_naming_a_test(on_old_code)
        || ran_its_tests
        || !changes.are_named_in(&on_old_code.output)
    {
        return Proof::new();
    }
    let failure = Failure::of_output(&on_old_code.output, now.results.is_read);
    // Nobody can tell in which test.
    if has_crashed {
        return Proof::from([(name_of(now), failure)]);
    }
    let added = evidence.tests_added.iter().filter(|name| now.results.has_passed(name));
    let mut proof: Proof = added.map(|name| (name.clone(), failure.clone())).collect();
    // Where tests have names, only a missing name shows that it is they that fail, and not a linter.
    if now.results.is_read && failure.kind != FailureKind::MissingName && proof.is_empty() {
        return proof;
    }
    if proof.is_empty() {
        proof.insert(name_of(now), failure);
    }
    proof
}
