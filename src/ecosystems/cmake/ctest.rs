//! What ctest prints.

use std::sync::LazyLock;

use regex::Regex;

use crate::ecosystems::results::{LineMatch, Reader, Results, Status, Tally, Test};

/// As in `2/6 Test #2: adds .....***Failed    0.01 sec`. A repeated test has no count.
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^ *(?:[0-9]+/[0-9]+ +)?Test +#([0-9]+): (.+?) \.* *(Passed|\*\*\*.*?)(?: +[0-9.]+ sec)?$")
        .expect("the pattern is valid")
});

#[derive(Default)]
pub(super) struct Ctest {
    /// `None` outside a run. Each has ctest's number, since namesakes may end in any order.
    tests: Option<std::collections::BTreeMap<usize, (String, Test)>>,
    /// The failed test whose output follows.
    explained: Option<usize>,
}

impl Ctest {
    fn finish(&mut self, totals: Option<Tally>, results: &mut Results) {
        if let Some(tests) = std::mem::take(self).tests {
            results.add_run(tests.into_values(), totals);
        }
    }
}

impl Reader for Ctest {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch {
        let Some(tests) = &mut self.tests else {
            // The checkout's root is taken out of a path.
            if line == "Test project" || line.starts_with("Test project ") {
                self.tests = Some(std::collections::BTreeMap::new());
                return LineMatch::Mine;
            }
            return LineMatch::NotMine;
        };
        if let Some(found) = RESULT.captures(line) {
            let test = match found[3].trim_start_matches('*') {
                "Passed" => Test::new(Status::Passed),
                "Skipped" | "Not Run (Disabled)" => Test::new(Status::Skipped),
                "Failed" => Test::new(Status::Failed),
                cause => Test::failed(cause),
            };
            let (number, status) = (found[1].parse().unwrap_or_default(), test.status);
            tests.insert(number, (found[2].to_owned(), test));
            self.explained = (status == Status::Failed).then_some(number);
            return if status == Status::Passed { LineMatch::Noise } else { LineMatch::Mine };
        }
        let is_total =
            line.split_once("% tests passed").is_some_and(|(share, _)| share.parse::<u8>().is_ok());
        if is_total || line.starts_with("No tests were found") || line.starts_with("Total Tests: ") {
            self.finish(Some(Tally::default()), results);
        } else if line.starts_with(' ') && line.trim_start().starts_with("Start ") {
            self.explained = None;
            return LineMatch::Noise;
        } else if let Some((_, test)) = self.explained.and_then(|number| tests.get_mut(&number)) {
            test.note(line);
        }
        LineMatch::Mine
    }

    fn end(&mut self, results: &mut Results) {
        self.finish(None, results);
    }
}
