//! What node's own runner, jest, vitest and mocha print for people.

use std::collections::BTreeMap;

use crate::ecosystems::results::{LineMatch, Reader, Results, Run, Status, Tally, Test};

/// The default of node's runner from version 23 on. Other runners have the same marks, so only its totals prove it.
#[derive(Default)]
pub(super) struct NodeSpec {
    tests: Vec<(String, Test)>,
    parents: Vec<(usize, String)>,
    has_totals: bool,
    explained: Option<usize>,
}

impl Reader for NodeSpec {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        let (mark, rest) = text.split_once(' ').unwrap_or((text, ""));
        let timed = rest.rsplit_once(" (").filter(|(_, time)| time.contains("ms)"));
        let status = match (mark, timed) {
            ("✔" | "✖", Some((_, after))) if after.contains(" # ") => Some(Status::Skipped),
            ("﹣", Some(_)) => Some(Status::Skipped),
            ("✔", Some(_)) => Some(Status::Passed),
            ("✖", Some(_)) => Some(Status::Failed),
            _ => None,
        };
        if self.has_totals && (line.starts_with("> ") || mark == "▶" || status == Some(Status::Passed)) {
            self.end(results);
        }
        match (status, timed) {
            _ if mark == "ℹ" => self.has_totals |= rest.starts_with("tests "),
            // The failures are listed again, with their errors.
            (Some(_), Some((name, _))) if self.has_totals => {
                self.explained = self.tests.iter().position(|(known, test)| {
                    known.ends_with(name) && test.status == Status::Failed && test.message.is_empty()
                });
            }
            (_, Some((name, _)))
                if self.parents.last().is_some_and(|(at, parent)| *at == indent && parent == name) =>
            {
                drop(self.parents.pop());
            }
            (Some(status), Some((name, _))) => {
                let is_file = status == Status::Failed
                    && [".js", ".mjs", ".cjs", ".ts", ".mts"].iter().any(|kind| name.ends_with(kind));
                let path: Vec<_> =
                    self.parents.iter().map(|(_, parent)| parent.as_str()).chain([name]).collect();
                self.tests
                    .push((path.join(" > "), Test { suite: is_file.then(String::new), ..Test::new(status) }));
            }
            _ if mark == "▶" => self.parents.push((indent, rest.to_owned())),
            _ => self
                .explained
                .iter()
                .filter(|_| indent > 0 && !text.starts_with("at "))
                .for_each(|at| self.tests[*at].1.note(text)),
        }
        LineMatch::NotMine
    }

    fn end(&mut self, results: &mut Results) {
        let Self { tests, has_totals, .. } = std::mem::take(self);
        if has_totals {
            results.add_run(tests, Some(Tally::default()));
        }
    }
}

/// The failures and totals of jest, vitest and mocha, for a command that keeps them from writing a report.
#[derive(Default)]
pub(super) struct Printed {
    failures: BTreeMap<String, Test>,
    explained: Option<String>,
    file: String,
    totals: Option<Tally>,
}

impl Reader for Printed {
    fn line(&mut self, line: &str, _: &mut Results) -> LineMatch {
        let text = line.trim_start();
        let mochas =
            text.split(' ').nth(1).is_some_and(|word| ["passing", "failing", "pending"].contains(&word))
                && line.starts_with("  ");
        if (text.starts_with("Tests: ") || text.starts_with("Tests  ") || mochas)
            && let Some(more) = Tally::read(text)
        {
            let sum = self.totals.get_or_insert_default();
            *sum = Tally {
                passed: sum.passed + more.passed,
                failed: sum.failed + more.failed,
                skipped: sum.skipped + more.skipped,
            };
            self.explained = None;
            return LineMatch::Mine;
        }
        let failed = match (text.strip_prefix("FAIL "), text.strip_prefix("● ")) {
            (Some(name), _) if name.contains(" > ") => Some(name.trim().to_owned()),
            (Some(file), _) => {
                file.split_whitespace().next().unwrap_or_default().clone_into(&mut self.file);
                None
            }
            (_, Some(name)) if name != "Console" => {
                Some(format!("{} > {}", self.file, name.replace(" › ", " > ")))
            }
            // Before its totals, mocha numbers the failures among the other tests.
            _ => text
                .split_once(") ")
                .filter(|(number, _)| {
                    self.totals.is_none() && line.starts_with("  ") && number.parse::<u32>().is_ok()
                })
                .map(|(_, name)| name.to_owned()),
        };
        if let Some(name) = failed {
            let suite = name.ends_with("Test suite failed to run").then(|| self.file.clone());
            self.failures.insert(name.clone(), Test { suite, ..Test::new(Status::Failed) });
            self.explained = Some(name);
        } else if let Some(test) = self.explained.as_ref().and_then(|name| self.failures.get_mut(name)) {
            test.note(text);
        }
        LineMatch::Mine
    }

    fn end(&mut self, _: &mut Results) {}

    fn guesses(&self) -> bool {
        true
    }

    fn replaceable_runs(&mut self) -> Vec<Run> {
        let Self { failures, totals, .. } = std::mem::take(self);
        if totals.is_some() {
            vec![Run { tests: failures, totals, has_no_report: false }]
        } else {
            Vec::new()
        }
    }
}
