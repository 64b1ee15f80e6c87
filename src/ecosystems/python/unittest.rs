//! Python's unittest, and the runners built on it. Unless it is verbose, it names only the failures.

use std::collections::BTreeMap;

use crate::ecosystems::results::{LineMatch, Reader, Results, Status, Tally, Test};

#[derive(Default)]
pub(super) struct Unittest {
    tests: BTreeMap<String, Test>,
    /// Its result may come on a later line, after its description or its output.
    running: Option<String>,
    explained: Option<String>,
    ran: Option<usize>,
}

impl Reader for Unittest {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch {
        if let Some(ran) = self.ran.filter(|_| !line.is_empty()) {
            let number = |key: &str| {
                line.split_once(key)
                    .and_then(|(_, rest)| rest.split([',', ')']).next()?.parse().ok())
                    .unwrap_or(0)
            };
            let skipped = number("skipped=") + number("expected failures=");
            let Self { tests, .. } = std::mem::take(self);
            let failed = tests.values().filter(|test| test.status == Status::Failed).count();
            results.add_run(
                tests,
                Some(Tally { passed: ran.saturating_sub(skipped + failed), failed: 0, skipped }),
            );
        } else if let Some((ran, _)) = line
            .strip_prefix("Ran ")
            .and_then(|rest| rest.split_once(" test"))
            .filter(|(_, rest)| rest.contains(" in "))
        {
            self.ran = ran.parse().ok();
        } else if let Some((name, is_suite)) =
            ["FAIL: ", "ERROR: "].iter().find_map(|word| name(line.strip_prefix(word)?))
        {
            let suite = is_suite.then(|| name.clone());
            // Each failed subtest has a section of its own.
            let test = self.tests.entry(name.clone()).or_insert(Test::new(Status::Failed));
            test.status = Status::Failed;
            test.suite = suite;
            self.explained = Some(name);
        } else if let Some(test) = self.explained.as_ref().and_then(|name| self.tests.get_mut(name)) {
            if !line.starts_with("-----") && !line.starts_with("=====") {
                test.note(line);
            }
        } else {
            return self.verbose_line(line);
        }
        LineMatch::Mine
    }

    fn guesses(&self) -> bool {
        true
    }

    fn end(&mut self, results: &mut Results) {
        let Self { tests, running, .. } = std::mem::take(self);
        if !tests.is_empty() || running.is_some() {
            results.add_run(tests, None);
        }
    }
}

impl Unittest {
    fn verbose_line(&mut self, line: &str) -> LineMatch {
        // Before Python 3.11 a test with a failed subtest prints no result, and the next test shares its line.
        let mut names = line.rsplit(" ... ").filter(|part| part.starts_with("test")).filter_map(name);
        if let Some((name, _)) = names.next() {
            self.running = Some(name);
        }
        let Some(running) = &self.running else { return LineMatch::NotMine };
        let status = match line.rsplit(" ... ").next().unwrap_or(line) {
            "ok" => Status::Passed,
            "FAIL" | "ERROR" | "unexpected success" => Status::Failed,
            verdict if verdict == "expected failure" || verdict.starts_with("skipped ") => Status::Skipped,
            _ => return LineMatch::Mine,
        };
        self.tests.insert(running.clone(), Test::new(status));
        self.running = None;
        if status == Status::Passed { LineMatch::Noise } else { LineMatch::Mine }
    }
}

/// From `test_a (module.Class.test_a)`, and whether a whole module or class failed.
fn name(line: &str) -> Option<(String, bool)> {
    let (method, rest) = line.split_once(" (").filter(|(method, _)| !method.contains(' '))?;
    let place = rest.split_once(')')?.0;
    if place.is_empty() || !place.chars().all(|c| c.is_alphanumeric() || "._".contains(c)) {
        return None;
    }
    Some(match method {
        _ if place.starts_with("unittest.loader.") => (method.to_owned(), true),
        "setUpClass" | "setUpModule" | "tearDownClass" | "tearDownModule" => (place.to_owned(), true),
        _ if place.ends_with(&format!(".{method}")) => (place.to_owned(), false),
        _ => (format!("{place}.{method}"), false),
    })
}
