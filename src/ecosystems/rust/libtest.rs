//! `cargo test` and `cargo nextest`.

use std::collections::BTreeMap;

use crate::ecosystems::results::{LineMatch, Reader, Results, Status, Tally, Test};

#[derive(Default)]
pub(super) struct Libtest {
    /// The test program, from Cargo's line before it.
    program: String,
    /// By name and line, so that the examples of one item keep their order. `None` between programs.
    tests: Option<BTreeMap<(String, u32), Test>>,
    in_failures: bool,
    explained: Option<(String, u32)>,
    /// nextest shows a failed test's output, which has this form too.
    under_nextest: bool,
}

impl Reader for Libtest {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch {
        let cargos = line.trim_start();
        if !self.in_failures
            && line.starts_with(' ')
            && let Some(program) = program(cargos)
        {
            self.end(results);
            (self.program, self.under_nextest) = (program, false);
            return LineMatch::Mine;
        }
        self.under_nextest |= cargos.starts_with("Starting ") && cargos.contains(" across ");
        if self.under_nextest {
            return LineMatch::NotMine;
        }
        let count =
            line.strip_prefix("running ").and_then(|rest| rest.trim_end_matches('s').strip_suffix(" test"));
        if !self.in_failures && count.is_some_and(|count| count.parse::<u32>().is_ok()) {
            self.end(results);
            self.tests = Some(BTreeMap::new());
            return LineMatch::Mine;
        }
        let Some(tests) = &mut self.tests else { return LineMatch::NotMine };
        if let Some(totals) = line.strip_prefix("test result: ") {
            self.finish(results, Tally::read(totals));
        } else if line == "failures:" {
            (self.in_failures, self.explained) = (true, None);
        } else if self.in_failures {
            if let Some(name) = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----"))
            {
                self.explained = Some(key(name));
                tests.insert(key(name), Test::new(Status::Failed));
            } else if let Some(test) = self
                .explained
                .as_ref()
                .and_then(|name| tests.get_mut(name))
                .filter(|_| !line.starts_with("note: run with"))
            {
                test.note(line);
            }
        } else if let Some((name, verdict)) =
            line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... "))
        {
            let status = match verdict.split([',', ' ']).next() {
                Some("ok") => Status::Passed,
                Some("FAILED") => Status::Failed,
                Some("ignored") => Status::Skipped,
                _ => return LineMatch::Mine,
            };
            tests.insert(key(name), Test::new(status));
            return if status == Status::Passed { LineMatch::Noise } else { LineMatch::Mine };
        }
        LineMatch::Mine
    }

    fn end(&mut self, results: &mut Results) {
        self.finish(results, None);
    }
}

impl Libtest {
    fn finish(&mut self, results: &mut Results, totals: Option<Tally>) {
        if let Some(tests) = self.tests.take() {
            let whole = |name: String| {
                if self.program.is_empty() { name } else { format!("{}::{name}", self.program) }
            };
            results.add_run(tests.into_iter().map(|((name, _), test)| (whole(name), test)), totals);
        }
        self.in_failures = false;
    }
}

/// From `Running tests/a.rs (target/debug/deps/a-1f2e)`. An example's name has its file already.
fn program(line: &str) -> Option<String> {
    if line.starts_with("Doc-tests ") {
        return Some(String::new());
    }
    let path = line.strip_prefix("Running ")?.strip_suffix(')')?;
    Some(path.rsplit(['/', '\\']).next()?.rsplit_once('-')?.0.to_owned())
}

/// An edit above an example moves its line, and a mark such as `should panic` is no part of a name.
fn key(printed: &str) -> (String, u32) {
    match printed.split_once("(line ") {
        Some((name, rest)) => (
            name.trim_end().to_owned(),
            rest.split(')').next().and_then(|line| line.parse().ok()).unwrap_or(0),
        ),
        None => (printed.trim_end_matches(" - should panic").to_owned(), 0),
    }
}

#[derive(Default)]
pub(super) struct Nextest {
    /// `None` outside a run.
    tests: Option<BTreeMap<String, Test>>,
    explained: Option<String>,
}

impl Reader for Nextest {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch {
        let line = line.trim_start();
        if line.starts_with("Starting ") && line.contains(" across ") {
            self.end(results);
            self.tests = Some(BTreeMap::new());
        }
        let Some(tests) = &mut self.tests else { return LineMatch::NotMine };
        let parts = line
            .split_once(" [")
            .and_then(|(word, rest)| Some((word.rsplit(' ').next()?, rest.split_once("] ")?.1)));
        let status = parts.and_then(|(word, _)| match word {
            "PASS" | "LEAK" => Some(Status::Passed),
            "SKIP" => Some(Status::Skipped),
            _ => (["FAIL", "TIMEOUT", "ABORT"].contains(&word) || word.starts_with("SIG"))
                .then_some(Status::Failed),
        });
        match (parts, status) {
            (Some(("Summary", totals)), _) => {
                results.add_run(self.tests.take().unwrap_or_default(), Tally::read(totals));
            }
            (Some((_, name)), Some(status)) => {
                let name = name
                    .strip_prefix('(')
                    .and_then(|counted| counted.split_once(") "))
                    .map_or(name, |(_, name)| name)
                    .replace(' ', "::");
                self.explained = (status == Status::Failed).then(|| name.clone());
                tests.insert(name, Test::new(status));
                return if status == Status::Passed { LineMatch::Noise } else { LineMatch::Mine };
            }
            _ => {
                if let Some(test) = self.explained.as_ref().and_then(|name| tests.get_mut(name)) {
                    test.note(line);
                }
            }
        }
        LineMatch::Mine
    }

    fn end(&mut self, results: &mut Results) {
        if let Some(tests) = self.tests.take() {
            results.add_run(tests, None);
        }
    }
}
