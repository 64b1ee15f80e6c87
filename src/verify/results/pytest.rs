//! pytest's verbose lines, its sections on failures and its short summary.

use std::collections::BTreeMap;

use super::reading::{Heard, Reader};
use super::{Results, Status, Tally, Test};

/// They only add to what is printed. Where the command overrides one, the other still names the tests.
pub(super) const OPTIONS: &str = "-rpfExX -o verbosity_test_cases=1";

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
    part: Part,
    tests: BTreeMap<String, Test>,
    /// Each failure's title, its `E` lines, and its other lines for when it has none.
    sections: Vec<(String, Test, Test)>,
}

impl Reader for Pytest {
    fn line(&mut self, line: &str, results: &mut Results) -> Heard {
        let title = line
            .strip_prefix("===")
            .filter(|_| line.ends_with('='))
            .map(|title| title.trim_matches(['=', ' ']));
        match title {
            Some("test session starts") if self.part != Part::Failures => {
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
                self.finish(results, Some(totals));
            }
            _ if self.part == Part::Failures => self.failure_line(line),
            _ => return self.result_line(line),
        }
        Heard::Mine
    }

    fn end(&mut self, results: &mut Results) {
        if self.part != Part::Outside {
            // `-qq` prints no totals.
            let has_ended = self.part != Part::Progress;
            self.finish(results, has_ended.then(Tally::default));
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
    fn result_line(&mut self, line: &str) -> Heard {
        let from_worker = line.strip_prefix("[gw").and_then(|rest| Some(rest.split_once("%] ")?.1));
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
            return Heard::NotMine;
        };
        if self.part == Part::Outside {
            self.part = Part::Progress;
        }
        let name = name.split(" <- ").next().unwrap_or(name);
        let test = self.tests.entry(name.to_owned()).or_insert(Test::new(status));
        if status == Status::Failed {
            *test = Test { suite: (!name.contains("::")).then(|| name.to_owned()), ..Test::failed(message) };
        }
        if status == Status::Passed { Heard::Noise } else { Heard::Mine }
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

    fn finish(&mut self, results: &mut Results, totals: Option<Tally>) {
        let Self { mut tests, sections, .. } = std::mem::take(self);
        let by_title: BTreeMap<_, _> = sections
            .iter()
            .map(|(title, errors, rest)| {
                let prefixes =
                    ["ERROR collecting ", "ERROR at setup of ", "ERROR at teardown of ", "[doctest] "];
                let title = prefixes.iter().find_map(|prefix| title.strip_prefix(prefix)).unwrap_or(title);
                (title, if errors.message.is_empty() { rest } else { errors })
            })
            .collect();
        for (name, test) in tests.iter_mut().filter(|(_, test)| test.status == Status::Failed) {
            let title = name.split_once("::").map_or(name.clone(), |(_, inside)| inside.replace("::", "."));
            if let Some(section) = by_title.get(title.as_str()) {
                test.message.clone_from(&section.message);
            }
        }
        results.add_run(tests, totals);
    }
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
