//! Holds each test from the start against what has become of it.

use std::collections::{BTreeMap, HashMap};

use super::changes::{Changes, SourceFile};
use super::reported::{Reported, tests_in};
use super::{CheckResult, Report};
use crate::ecosystems::results::{Results, Status, Test, leaf};
use crate::sys::text;

const NAMES_SHOWN: usize = 8;

/// A sentence for each kind of finding.
#[derive(Default)]
pub(super) struct Findings {
    /// Only a person can accept these.
    pub(super) objections: Vec<String>,
    /// A reviewer decides whether the task called for these.
    pub(super) questions: Vec<String>,
    /// Code that may be written for the tests alone.
    pub(super) hints: Vec<String>,
    /// What else a reviewer should know.
    pub(super) notes: Vec<String>,
    /// The tests behind the objections and questions, and those that were renamed.
    pub(super) changed: Vec<String>,
    /// The comments and settings with which the work changes what a linter or the like enforces.
    pub(super) silenced: Vec<String>,
    pub(super) silencing_files: Vec<String>,
}

/// The checks before the work, on the work, and on the new code with the original tests.
pub(super) struct Runs<'a> {
    pub(super) before: &'a Report,
    pub(super) now: &'a Report,
    pub(super) originals: &'a Report,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    MadeToPass,
    Dropped,
    Unreported,
    Rewritten,
    /// It passes, but its original did not get to run, as when a renamed function stops a whole package.
    NotLoaded,
    Skipped,
    Gone,
}

pub(super) fn compare(runs: &Runs, changes: &Changes) -> Findings {
    let [before, now, originals] = [runs.before, runs.now, runs.originals].map(Report::results);
    let mut findings = Findings::default();
    for (fate, names) in fates([&before, &now, &originals], runs, changes) {
        if fate != Fate::NotLoaded {
            findings.changed.extend_from_slice(&names);
        }
        let (list, what) = match fate {
            Fate::MadeToPass => {
                (&mut findings.objections, "failed at the start, and passing only in changed form")
            }
            Fate::Dropped => (&mut findings.objections, "failed at the start, and now gone or skipped"),
            Fate::Unreported => (&mut findings.objections, "ran at the start, and no longer reported"),
            Fate::NotLoaded => {
                findings.questions.push(format!(
                    "the original tests no longer build or load, so {} ran only with the changes to {}",
                    text::count(names.len(), "test"),
                    text::listed(&changes.test_files, NAMES_SHOWN)
                ));
                continue;
            }
            Fate::Rewritten => {
                (&mut findings.questions, "passed at the start, and no longer in the original form")
            }
            Fate::Skipped => (&mut findings.questions, "ran at the start, and now skipped"),
            Fate::Gone if now.ran() >= before.ran() && changes.only_rename(&names) => continue,
            Fate::Gone => (&mut findings.questions, "ran at the start, and now gone"),
        };
        list.push(format!("{what}: {}", text::listed(&names, NAMES_SHOWN)));
    }
    compare_counts([&before, &now, &originals], runs, &mut findings);
    compare_commands(runs, changes, &before, &mut findings);
    findings
}

/// The tests that no longer pass as they were written.
fn fates(
    [before, now, originals]: [&Results; 3],
    runs: &Runs,
    changes: &Changes,
) -> BTreeMap<Fate, Vec<String>> {
    let have_run = runs.originals.passed()
        || originals.failing().any(|(_, test)| test.suite.is_none()) && originals.ran() >= before.ran();
    let (in_originals, in_work) = (LaterRun::new(originals, before), LaterRun::new(now, before));
    let mut fates = BTreeMap::<_, Vec<_>>::new();
    for (name, test) in before.tests.iter().filter(|(_, test)| test.status != Status::Skipped) {
        let may_be_lost = changes.lost_examples.iter().any(|path| name.starts_with(path));
        let has_sibling = || {
            let stem = name.split_once('[').map(|(stem, _)| format!("{stem}["));
            stem.is_some_and(|stem| originals.starting_with(&stem).next().is_some())
        };
        let is_explained = || may_be_lost || changes.deleted_inline.contains(leaf(name)) || has_sibling();
        let fate = match (test.status, in_originals.status_of(name, test), in_work.status_of(name, test)) {
            (Status::Failed, _, Some(Status::Failed)) => continue,
            (_, Some(Status::Passed), Some(Status::Passed)) if !may_be_lost => continue,
            (_, Some(Status::Passed), None) if !may_be_lost => Fate::Gone,
            (_, Some(Status::Passed), Some(Status::Skipped)) if !may_be_lost => Fate::Skipped,
            (Status::Failed, _, Some(Status::Passed)) => Fate::MadeToPass,
            (Status::Failed, ..) => Fate::Dropped,
            (_, None, _) if have_run && !is_explained() => Fate::Unreported,
            (.., Some(Status::Skipped)) => Fate::Skipped,
            (_, None, Some(Status::Passed)) if !have_run && !may_be_lost => Fate::NotLoaded,
            _ => Fate::Rewritten,
        };
        fates.entry(fate).or_default().push(name.clone());
    }
    // At the start these were hidden behind another failure, or only counted.
    for (name, test) in originals.failing() {
        if before.tests.contains_key(name) || now.is_failing(name) {
            continue;
        }
        let has_passed = runs.before.passed() || before.status_of(name, test) == Some(Status::Passed);
        // The file or package that did not load is the cause of that finding, and no test.
        if has_passed && test.suite.is_some() && fates.contains_key(&Fate::NotLoaded) {
            continue;
        }
        fates
            .entry(if has_passed { Fate::Rewritten } else { Fate::MadeToPass })
            .or_default()
            .push(name.clone());
    }
    fates
}

/// A run after the work. Code that moves takes its tests along, under another path.
struct LaterRun<'a> {
    results: &'a Results,
    /// The tests with new names, by the part of the name that a move keeps.
    newcomers: HashMap<&'a str, Status>,
}

impl<'a> LaterRun<'a> {
    fn new(results: &'a Results, before: &Results) -> Self {
        let newcomers = results.tests.iter().rev().filter(|(name, _)| !before.tests.contains_key(*name));
        Self { results, newcomers: newcomers.map(|(name, test)| (own_name(name), test.status)).collect() }
    }

    fn status_of(&self, name: &str, earlier: &Test) -> Option<Status> {
        let moved = || if name.contains('[') { None } else { self.newcomers.get(own_name(name)).copied() };
        self.results.status_of(name, earlier).or_else(moved)
    }
}

fn own_name(name: &str) -> &str {
    leaf(name).rsplit(" - ").next().unwrap_or_default()
}

/// For the tests that a runner only counts.
fn compare_counts([before, now, originals]: [&Results; 3], runs: &Runs, findings: &mut Findings) {
    if [before, now, originals].iter().all(|results| results.unnamed.passed == 0) {
        return;
    }
    let fewer = |later: &Results| {
        format!("{} ran at the start, and now {}", text::count(before.ran(), "test"), later.ran())
    };
    if originals.ran() < before.ran() && runs.originals.passed() {
        findings.objections.push(fewer(originals));
    } else if now.ran() < before.ran() {
        findings.questions.push(fewer(now));
    }
}

/// For a command that fails with the original tests and names none: they don't build, or their results can't be read.
fn compare_commands(runs: &Runs, changes: &Changes, before: &Results, findings: &mut Findings) {
    let reported = Reported::in_run(before);
    let edits_unread_tests = std::cell::LazyCell::new(|| {
        let is_unread = |file: &SourceFile| {
            let is_helper = reported.has_kind_of(&file.path) && tests_in(&file.path, &file.old).is_empty();
            !file.old.is_empty() && !is_helper && !reported.has_file(&file.path, &file.old)
        };
        before.unnamed.passed == 0 && changes.test_sources.iter().any(is_unread)
    });
    let fails_unnamed =
        |check: &CheckResult| !check.passed && check.failing.is_empty() && !check.ran_no_test();
    for ((first, now), original) in runs.before.0.iter().zip(&runs.now.0).zip(&runs.originals.0) {
        if !now.passed {
            continue;
        }
        if first.results.is_read && !now.results.is_read {
            findings.objections.push(format!("`{}` no longer reports any test", now.command));
        }
        // A check may name a test file that the task is to write.
        let is_in_command = |file: &SourceFile| {
            file.is_new && file.path.rsplit('/').next().is_some_and(|name| now.command.contains(name))
        };
        if !fails_unnamed(original) || !first.passed && changes.test_sources.iter().any(is_in_command) {
            continue;
        }
        // Otherwise the tests ran and passed, and it is a linter or a coverage threshold that objects.
        let did_not_run = original.results.ran() == 0 && (now.results.is_read || !before.is_read);
        if did_not_run || changes.touches_settings || *edits_unread_tests {
            let list = if first.passed { &mut findings.questions } else { &mut findings.objections };
            list.push(format!(
                "`{}` fails with the original {}: {}",
                now.command,
                text::listed(&changes.test_files, 4),
                super::failure::cause_in(&original.output)
            ));
        }
    }
}
