//! pytest's verbose lines, its sections on failures and its short summary, for a run that wrote no report.

use std::collections::{BTreeMap, BTreeSet};

use crate::ecosystems::results::{LineMatch, Reader, Results, Run, Status, Tally, Test};

/// Where the command overrides one of the first two, the other still names the tests.
/// Without the third, a file that can't be imported keeps all the others from running.
pub(super) const OPTIONS: &str = "-rpfEsxX -o verbosity_test_cases=1 --continue-on-collection-errors";

const WORDS: [(&str, Status); 6] = [
    ("PASSED", Status::Passed),
    ("XPASS", Status::Passed),
    ("FAILED", Status::Failed),
    ("ERROR", Status::Failed),
    ("SKIPPED", Status::Skipped),
    ("XFAIL", Status::Skipped),
];

#[derive(Default, PartialEq, Eq)]
enum Part {
    #[default]
    Outside,
    Progress,
    Failures,
    Summary,
}

#[derive(Default)]
pub(super) struct Pytest {
    /// Those that have ended.
    runs: Vec<Run>,
    part: Part,
    run: Run,
    /// Also those that failed in a subtest or a teardown. The totals count them as passed.
    printed_as_passed: BTreeSet<String>,
    /// The files that the summary gives as the place of a skip.
    skipped_in: BTreeSet<String>,
    /// A failed test's output holds a run of pytest, which has not ended yet.
    in_inner_run: bool,
    /// Each failure's title, its `E` lines, and its other lines for when it has none.
    sections: Vec<(String, Test, Test)>,
}

impl Reader for Pytest {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch {
        let title = line
            .strip_prefix("===")
            .filter(|_| line.ends_with('='))
            .map(|title| title.trim_matches(['=', ' ']));
        match title {
            _ if self.in_inner_run => {
                self.in_inner_run = title.and_then(|title| totals(title, true)).is_none();
            }
            Some("test session starts") if self.part == Part::Failures => self.in_inner_run = true,
            Some("test session starts") => {
                self.end(results);
                self.part = Part::Progress;
            }
            Some("FAILURES" | "ERRORS") => self.part = Part::Failures,
            Some("short test summary info") => self.part = Part::Summary,
            // With a summary to come, totals among the failures are a test's own output.
            _ if self.part != Part::Failures
                && let Some(totals) =
                    totals(title.unwrap_or(line), title.is_some() || self.part != Part::Outside) =>
            {
                self.finish(Some(totals));
            }
            _ if self.part == Part::Failures => self.failure_line(line),
            _ if self.part == Part::Progress && line.starts_with("rootdir: ") => {
                self.run.has_no_report = true;
            }
            _ if self.part == Part::Progress && line.starts_with("plugins: ") => {
                self.run.has_no_report = !line.contains("omghc-report");
            }
            _ => return self.result_line(line),
        }
        LineMatch::Mine
    }

    fn replaceable_runs(&mut self) -> Vec<Run> {
        std::mem::take(&mut self.runs)
    }

    fn end(&mut self, _: &mut Results) {
        if self.part != Part::Outside {
            // `-qq` prints no totals.
            let has_ended = self.part != Part::Progress;
            self.finish(has_ended.then(Tally::default));
        }
    }
}

fn totals(line: &str, may_be_pytests: bool) -> Option<Tally> {
    let (counts, time) = line.rsplit_once(" in ").filter(|_| may_be_pytests)?;
    let is_time = time.split(' ').next()?.trim_end_matches('s').parse::<f64>().is_ok();
    let is_counts = counts == "no tests ran" || counts.starts_with(|c: char| c.is_ascii_digit());
    (is_time && is_counts).then(|| Tally { failed: 0, ..Tally::read(counts).unwrap_or_default() })
}

impl Pytest {
    fn result_line(&mut self, line: &str) -> LineMatch {
        let from_worker = line.strip_prefix("[gw").and_then(|rest| Some(rest.split_once("%] ")?.1));
        if let Some(name) = failed_subtest(from_worker.unwrap_or(line)) {
            self.record(name, Status::Failed, "");
            return LineMatch::Mine;
        }
        if let Some(file) = place_of_skip(line).filter(|_| self.part == Part::Summary) {
            self.skipped_in.insert(file.replace('\\', "/"));
            return LineMatch::Noise;
        }
        let leading = from_worker.or((self.part == Part::Summary).then_some(line)).and_then(|line| {
            let (word, rest) = line.split_once(' ')?;
            let status = WORDS.iter().find(|(known, _)| *known == word)?.1;
            (!rest.starts_with('[')).then(|| (status, split_message(rest)))
        });
        let trailing = || {
            line.split(' ').next().filter(|first| first.contains("::") && first.contains('.'))?;
            let found =
                WORDS.iter().filter_map(|(word, status)| Some((line.rfind(&format!(" {word}"))?, *status)));
            found.min_by_key(|(at, _)| *at).map(|(at, status)| (status, (&line[..at], "")))
        };
        let Some((status, (name, message))) =
            leading.or_else(|| trailing().filter(|_| self.part != Part::Summary))
        else {
            return LineMatch::NotMine;
        };
        self.record(name, status, message);
        if status == Status::Passed { LineMatch::Noise } else { LineMatch::Mine }
    }

    fn record(&mut self, name: &str, status: Status, message: &str) {
        if self.part == Part::Outside {
            self.part = Part::Progress;
        }
        let name = name.split(" <- ").next().unwrap_or(name);
        if status == Status::Passed {
            self.printed_as_passed.insert(name.to_owned());
        }
        self.run.record(name, status, message);
    }

    fn failure_line(&mut self, line: &str) {
        let title = line.trim_matches('_');
        if line.starts_with('_')
            && line.ends_with('_')
            && title.starts_with(' ')
            && !title.trim_matches(['_', ' ']).is_empty()
        {
            self.sections.push((
                title.trim().to_owned(),
                Test::new(Status::Failed),
                Test::new(Status::Failed),
            ));
        } else if let Some((_, errors, rest)) = self.sections.last_mut() {
            if line.starts_with("E ") || line.starts_with("> ") { errors } else { rest }.note(line);
        }
    }

    fn finish(&mut self, mut totals: Option<Tally>) {
        let Self { mut runs, mut run, printed_as_passed, skipped_in, sections, .. } = std::mem::take(self);
        if let Some(totals) = &mut totals {
            let has_failed = |name: &&String| run.tests[*name].status == Status::Failed;
            let names_all = printed_as_passed.len() >= totals.passed;
            totals.passed = totals.passed.saturating_sub(printed_as_passed.iter().filter(has_failed).count());
            if names_all {
                add_skipped_files(&mut run, &skipped_in, totals.skipped);
            }
        }
        let by_title: BTreeMap<_, _> = sections
            .iter()
            .map(|(title, errors, rest)| {
                let prefixes =
                    ["ERROR collecting ", "ERROR at setup of ", "ERROR at teardown of ", "[doctest] "];
                let title = prefixes.iter().find_map(|prefix| title.strip_prefix(prefix)).unwrap_or(title);
                (title, if errors.message.is_empty() { rest } else { errors })
            })
            .collect();
        for (name, test) in run.tests.iter_mut().filter(|(_, test)| test.status == Status::Failed) {
            let title = name.split_once("::").map_or(name.clone(), |(_, inside)| inside.replace("::", "."));
            // A subtest's title has its description after the test's.
            let next = by_title.range(title.as_str()..).next();
            let is_own = |other: &str| {
                other.strip_prefix(&title).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            };
            if let Some((_, section)) = next.filter(|(other, _)| is_own(other)) {
                test.message.clone_from(&section.message);
            }
        }
        runs.push(Run { totals, ..run });
        self.runs = runs;
    }
}

/// A file with a skip and no test was skipped as a whole, if the totals have a skip to spare.
fn add_skipped_files(run: &mut Run, files: &BTreeSet<String>, total: usize) {
    let named = run.tests.values().filter(|test| test.status == Status::Skipped).count();
    let with_tests: BTreeSet<_> = run.tests.keys().filter_map(|name| name.split("::").next()).collect();
    let whole: Vec<_> = files.iter().filter(|file| !with_tests.contains(file.as_str())).collect();
    if whole.len() <= total.saturating_sub(named) {
        for file in whole {
            run.record(file, Status::Skipped, "");
        }
    }
}

/// From `SKIPPED [1] test_a.py:3: why`.
fn place_of_skip(line: &str) -> Option<&str> {
    line.strip_prefix("SKIPPED [")?.split_once("] ")?.1.split(':').next()
}

/// The test's name, from `a.py::test SUBFAILED(n=1)` or `SUBFAILED(n=1) a.py::test - why`.
fn failed_subtest(line: &str) -> Option<&str> {
    let Some(rest) = line.strip_prefix("SUBFAIL") else {
        let name = line.split_once(" SUBFAIL")?.0;
        let name = name.strip_suffix(" PASSED").unwrap_or(name);
        return name.split(' ').next()?.contains(".py::").then_some(name);
    };
    let start = rest[..rest.find(".py::")?].rfind(' ')? + 1;
    Some(split_message(&rest[start..]).0)
}

/// A parameter may hold the dash that comes before the message.
fn split_message(rest: &str) -> (&str, &str) {
    let Some((name, message)) = rest.split_once(" - ") else { return (rest, "") };
    match rest.split_once("] - ") {
        _ if !name.contains('[') || name.ends_with(']') => (name, message),
        Some((start, message)) => (&rest[..=start.len()], message),
        None => (rest, ""),
    }
}
