//! A test's result, and all those of a run.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::project::secrets::Secrets;
use crate::sys::text;

const MESSAGE_BYTES: usize = 1500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Passed,
    Failed,
    Skipped,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Test {
    pub(crate) status: Status,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) message: String,
    /// For a file or package that failed or was skipped as a whole: how the names of its tests start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) suite: Option<String>,
}

/// How many tests ended in each way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// They ran and passed.
    pub passed: usize,
    /// A file that could not be loaded counts as one.
    pub failed: usize,
    /// Also those that are marked as expected to fail.
    pub skipped: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Results {
    pub(crate) tests: BTreeMap<String, Test>,
    /// Those that the runner only counted.
    pub(crate) unnamed: Tally,
    /// A runner was recognised, even if it had no tests.
    pub(crate) is_read: bool,
    /// A runner began and never gave its totals.
    pub(crate) is_cut_short: bool,
    /// The last number given to each name that came more than once.
    #[serde(skip)]
    last_numbers: BTreeMap<String, usize>,
}

impl Test {
    pub(in crate::ecosystems) fn new(status: Status) -> Self {
        Self { status, message: String::new(), suite: None }
    }

    pub(in crate::ecosystems) fn failed(message: &str) -> Self {
        Self {
            message: text::head(text::printable(message).trim(), MESSAGE_BYTES).to_owned(),
            ..Self::new(Status::Failed)
        }
    }

    pub(in crate::ecosystems) fn note(&mut self, line: &str) {
        if self.message.len() < MESSAGE_BYTES && !line.trim().is_empty() {
            self.message
                .extend([if self.message.is_empty() { "" } else { "\n" }, text::head(line.trim_end(), 400)]);
        }
    }
}

impl Results {
    /// A name that is taken gets a number.
    pub(in crate::ecosystems) fn add(&mut self, name: &str, mut test: Test) {
        let mut unique = name.to_owned();
        while self.tests.contains_key(&unique) {
            let number = self.last_numbers.entry(name.to_owned()).or_insert(1);
            *number += 1;
            unique = format!("{name} #{number}");
        }
        if test.status != Status::Failed {
            test.message.clear();
        }
        self.tests.insert(unique, test);
        self.is_read = true;
    }

    /// Adds one run of a runner, which gave `totals` unless it was cut short.
    pub(in crate::ecosystems) fn add_run(
        &mut self,
        tests: impl IntoIterator<Item = (String, Test)>,
        totals: Option<Tally>,
    ) {
        let mut named = Tally::default();
        for (name, test) in tests {
            named.count(test.status);
            self.add(&name, test);
        }
        self.is_read = true;
        self.is_cut_short |= totals.is_none();
        let totals = totals.unwrap_or_default();
        self.unnamed.passed += totals.passed.saturating_sub(named.passed);
        self.unnamed.skipped += totals.skipped.saturating_sub(named.skipped);
        for number in named.failed..totals.failed.min(named.failed + 1000) {
            self.add(&format!("unnamed failure {}", number + 1), Test::new(Status::Failed));
        }
    }

    /// Starts each name with `group`.
    pub(in crate::ecosystems) fn put_under(&mut self, group: &str) {
        for (name, mut test) in std::mem::take(&mut self.tests) {
            test.suite = test.suite.map(|start| format!("{group} > {start}"));
            self.tests.insert(format!("{group} > {name}"), test);
        }
    }

    /// A name changes in the same way in every run, so that runs can still be compared.
    pub(crate) fn redacted(mut self, secrets: &Secrets) -> Self {
        for (name, mut test) in std::mem::take(&mut self.tests) {
            test.message = secrets.redact(&test.message);
            test.suite = test.suite.map(|start| secrets.redact_values(&start));
            self.add(&secrets.redact_values(&name), test);
        }
        self
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (name, test) in &other.tests {
            self.add(name, test.clone());
        }
        self.unnamed.passed += other.unnamed.passed;
        self.unnamed.skipped += other.unnamed.skipped;
        self.is_read |= other.is_read;
        self.is_cut_short |= other.is_cut_short;
    }

    pub(crate) fn tally(&self) -> Tally {
        let mut tally = self.unnamed;
        self.tests.values().for_each(|test| tally.count(test.status));
        tally
    }

    /// Without the files that failed as a whole.
    pub(crate) fn ran(&self) -> usize {
        self.unnamed.passed
            + self
                .tests
                .values()
                .filter(|test| test.status != Status::Skipped && test.suite.is_none())
                .count()
    }

    pub(crate) fn failing(&self) -> impl Iterator<Item = (&String, &Test)> {
        self.tests.iter().filter(|(_, test)| test.status == Status::Failed)
    }

    pub(crate) fn is_failing(&self, name: &str) -> bool {
        self.tests.get(name).is_some_and(|test| test.status == Status::Failed)
    }

    pub(crate) fn has_passed(&self, name: &str) -> bool {
        self.tests.get(name).is_some_and(|test| test.status == Status::Passed)
    }

    pub(crate) fn starting_with<'a>(
        &'a self,
        prefix: &'a str,
    ) -> impl Iterator<Item = (&'a String, &'a Test)> {
        self.tests.range(prefix.to_owned()..).take_while(move |(name, _)| name.starts_with(prefix))
    }

    /// What has become of a test from another run. `None` when it is not reported.
    pub(crate) fn status_of(&self, name: &str, earlier: &Test) -> Option<Status> {
        if let Some(test) = self.tests.get(name) {
            return Some(test.status);
        }
        let has_passed_test =
            |prefix: &String| self.starting_with(prefix).any(|(_, test)| test.status == Status::Passed);
        (self.unnamed.passed > 0 || earlier.suite.as_ref().is_some_and(has_passed_test))
            .then_some(Status::Passed)
    }
}

impl Tally {
    fn count(&mut self, status: Status) {
        *match status {
            Status::Passed => &mut self.passed,
            Status::Failed => &mut self.failed,
            Status::Skipped => &mut self.skipped,
        } += 1;
    }

    /// From a line such as `2 failed, 3 passed`. `None` when it has no such count.
    pub(in crate::ecosystems) fn read(line: &str) -> Option<Self> {
        let words: Vec<_> =
            line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let mut tally = None::<Self>;
        for pair in words.windows(2) {
            let Ok(number) = pair[0].parse::<usize>() else { continue };
            let mut sum = tally.unwrap_or_default();
            match pair[1] {
                "passed" | "passing" | "xpassed" => sum.passed += number,
                "failed" | "failing" => sum.failed += number,
                "skipped" | "pending" | "ignored" | "xfailed" | "todo" => sum.skipped += number,
                "error" | "errors" | "deselected" => {}
                _ => continue,
            }
            tally = Some(sum);
        }
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.failed {
            0 => write!(out, "{} passed", self.passed),
            failed => write!(out, "{failed} failed"),
        }
    }
}

/// A test's own name, without its file, suite or parameters.
pub(crate) fn leaf(name: &str) -> &str {
    let name = name
        .rsplit_once(" #")
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(name, |(name, _)| name);
    let name = if name.ends_with(']') { name.split('[').next().unwrap_or(name) } else { name };
    let name = name.rsplit(" > ").next().unwrap_or(name);
    let name = name.rsplit("::").next().unwrap_or(name);
    if name.contains(' ') { name } else { name.rsplit('.').next().unwrap_or(name) }
}
