//! Holds each test from the start against what has become of it.

use std::collections::BTreeSet;

use super::Report;
use super::changes::Changes;
use super::results::{Results, Status, Test, leaf};
use crate::sys::text;

const NAMES_SHOWN: usize = 8;

/// A sentence for each kind of finding.
#[derive(Default)]
pub(super) struct Findings {
    /// Only a person can accept these.
    pub(super) objections: Vec<String>,
    /// A reviewer decides whether the task called for these.
    pub(super) questions: Vec<String>,
    /// The tests behind either, and those that were renamed.
    pub(super) changed: Vec<String>,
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
    Skipped,
    Gone,
}

pub(super) fn compare(runs: &Runs, changes: &Changes) -> Findings {
    let [before, now, originals] = [runs.before, runs.now, runs.originals].map(Report::results);
    let have_run = runs.originals.passed()
        || originals.failing().any(|(_, test)| test.suite.is_none()) && originals.ran() >= before.ran();
    let mut fates = Vec::new();
    for (name, test) in before.tests.iter().filter(|(_, test)| test.status != Status::Skipped) {
        let may_be_lost = changes.lost_examples.iter().any(|path| name.starts_with(path));
        let (original, present) =
            (follow(&originals, &before, name, test), follow(&now, &before, name, test));
        let has_sibling = || {
            name.split_once('[').is_some_and(|(stem, _)| {
                originals.tests.keys().any(|other| other.starts_with(&format!("{stem}[")))
            })
        };
        let fate = match (test.status, original, present) {
            (Status::Failed, _, Some(Status::Failed)) => continue,
            (_, Some(Status::Passed), Some(Status::Passed)) if !may_be_lost => continue,
            (_, Some(Status::Passed), None) if !may_be_lost => Fate::Gone,
            (_, Some(Status::Passed), Some(Status::Skipped)) if !may_be_lost => Fate::Skipped,
            (Status::Failed, _, Some(Status::Passed)) => Fate::MadeToPass,
            (Status::Failed, ..) => Fate::Dropped,
            (_, None, _)
                if have_run
                    && !may_be_lost
                    && !changes.deleted_inline.contains(leaf(name))
                    && !has_sibling() =>
            {
                Fate::Unreported
            }
            (.., Some(Status::Skipped)) => Fate::Skipped,
            _ => Fate::Rewritten,
        };
        fates.push((fate, name.clone()));
    }
    // At the start these were hidden behind another failure, or only counted.
    let was_green = runs.before.passed();
    for (name, test) in originals.failing().filter(|(name, _)| {
        !before.tests.contains_key(*name)
            && now.tests.get(*name).is_none_or(|test| test.status != Status::Failed)
    }) {
        let has_passed = was_green || before.status_of(name, test) == Some(Status::Passed);
        fates.push((if has_passed { Fate::Rewritten } else { Fate::MadeToPass }, name.clone()));
    }

    let mut findings =
        Findings { changed: fates.iter().map(|(_, name)| name.clone()).collect(), ..Findings::default() };
    for fate in fates.iter().map(|(fate, _)| *fate).collect::<BTreeSet<_>>() {
        let names: Vec<_> =
            fates.iter().filter(|(of, _)| *of == fate).map(|(_, name)| name.clone()).collect();
        let (list, what) = match fate {
            Fate::MadeToPass => {
                (&mut findings.objections, "failed at the start, and passing only in changed form")
            }
            Fate::Dropped => (&mut findings.objections, "failed at the start, and now gone or skipped"),
            Fate::Unreported => (&mut findings.objections, "ran at the start, and no longer reported"),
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
    compare_commands(runs, changes, &mut findings);
    findings
}

/// A test's status in a later run. Code that moves takes its tests along, under another path.
fn follow(later: &Results, before: &Results, name: &str, test: &Test) -> Option<Status> {
    let moved = || {
        let own = |name: &str| leaf(name).rsplit(" - ").next().unwrap_or_default().to_owned();
        let mut namesakes = later.tests.iter().filter(|(other, _)| {
            !before.tests.contains_key(*other) && !name.contains('[') && own(other) == own(name)
        });
        namesakes.next().map(|(_, test)| test.status)
    };
    later.status_of(name, test).or_else(moved)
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

/// For a command that fails with the original tests and names none: they don't build, or a linter objects.
fn compare_commands(runs: &Runs, changes: &Changes, findings: &mut Findings) {
    for ((before, now), original) in runs.before.0.iter().zip(&runs.now.0).zip(&runs.originals.0) {
        if now.passed && before.results.is_read && !now.results.is_read {
            findings.objections.push(format!("`{}` no longer reports any test", now.command));
        }
        let did_not_run = now.results.is_read && original.results.ran() == 0;
        if now.passed
            && !original.passed
            && original.failing.is_empty()
            && (did_not_run || changes.touches_settings)
        {
            let list = if before.passed { &mut findings.questions } else { &mut findings.objections };
            list.push(format!(
                "`{}` fails with the original {}: {}",
                now.command,
                text::listed(&changes.test_files, 4),
                text::one_line(text::tail(&original.output, 300), 300)
            ));
        }
    }
}
