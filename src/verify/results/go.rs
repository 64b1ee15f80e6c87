//! `go test -v`.

use std::collections::BTreeMap;

use super::reading::{Heard, Reader};
use super::{Results, Status, Tally, Test};

/// The tests of one package, whose name comes after them.
#[derive(Default)]
pub(super) struct Go {
    tests: BTreeMap<String, Test>,
    speaking: Option<String>,
    /// What was printed outside any test, such as the compiler's errors.
    said: Option<Test>,
}

impl Reader for Go {
    fn line(&mut self, line: &str, results: &mut Results) -> Heard {
        if let Some(name) = ["=== RUN ", "=== NAME ", "=== CONT ", "=== PAUSE "]
            .iter()
            .find_map(|mark| line.strip_prefix(mark))
        {
            // One that never gives its result has failed.
            self.tests.entry(name.trim().to_owned()).or_insert(Test::new(Status::Failed));
            self.speaking = Some(name.trim().to_owned());
            return Heard::Noise;
        }
        let marks =
            [("--- PASS: ", Status::Passed), ("--- FAIL: ", Status::Failed), ("--- SKIP: ", Status::Skipped)];
        if let Some((rest, status)) =
            marks.iter().find_map(|(mark, status)| Some((line.trim_start().strip_prefix(mark)?, *status)))
        {
            let name = rest.split(' ').next().unwrap_or(rest).to_owned();
            self.tests.entry(name.clone()).or_insert(Test::new(status)).status = status;
            self.speaking = Some(name);
            return if status == Status::Passed { Heard::Noise } else { Heard::Mine };
        }
        if let Some(rest) = line.strip_prefix("ok  \t").or(line.strip_prefix("FAIL\t")) {
            let package = rest.split(['\t', ' ']).next().unwrap_or(rest);
            let Self { tests, said, .. } = std::mem::take(self);
            if line.starts_with("FAIL") && tests.values().all(|test| test.status != Status::Failed) {
                results.add(
                    package,
                    Test { suite: Some(format!("{package}::")), ..said.unwrap_or(Test::new(Status::Failed)) },
                );
            }
            results.add_run(
                tests.into_iter().map(|(name, test)| (format!("{package}::{name}"), test)),
                Some(Tally::default()),
            );
            return Heard::Mine;
        }
        match self.speaking.as_ref().and_then(|name| self.tests.get_mut(name)) {
            Some(test) if line != "FAIL" => test.note(line.trim_start()),
            None if line.contains(".go:") => self.said.get_or_insert(Test::new(Status::Failed)).note(line),
            _ => {}
        }
        if self.speaking.is_some() { Heard::Mine } else { Heard::NotMine }
    }

    fn end(&mut self, results: &mut Results) {
        if !self.tests.is_empty() {
            results.add_run(std::mem::take(&mut self.tests), None);
        }
    }
}
