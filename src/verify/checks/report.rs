use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Checks;
use crate::catalog::prompt;
use crate::ecosystems::results::{Results, Tally};
use crate::sys::{Error, text};

const TESTS_NAMED: usize = 40;
const MESSAGES_BYTES: usize = 10 << 10;

/// One run of one check.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CheckResult {
    /// As the user wrote it.
    pub command: String,
    /// It exited 0, and its results agree.
    pub passed: bool,
    /// It has not passed, and blocks nothing: omghc found it beside the tests, and it did not pass before the work either.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub excused: bool,
    /// `None` when it was stopped.
    pub exit_code: Option<i32>,
    /// It was stopped for taking too long.
    pub timed_out: bool,
    /// Trimmed to its failures and its end.
    pub output: String,
    /// `None` when no results could be read.
    #[serde(default)]
    pub tests: Option<Tally>,
    /// The first of the tests that fail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<String>,
    #[serde(skip)]
    pub(crate) results: Results,
}

impl CheckResult {
    /// It has passed only if the results agree with the exit code.
    pub(super) fn new(
        command: &str,
        exit_code: Option<i32>,
        timed_out: bool,
        output: String,
        results: Results,
    ) -> Self {
        let failing: Vec<_> = results.failing().take(TESTS_NAMED).map(|(name, _)| name.clone()).collect();
        Self {
            command: command.to_owned(),
            passed: exit_code == Some(0) && failing.is_empty() && !results.is_cut_short,
            excused: false,
            exit_code,
            timed_out,
            output,
            tests: results.is_read.then(|| results.tally()),
            failing,
            results,
        }
    }

    pub(super) fn unstarted(command: &str, cause: &str) -> Self {
        Self::new(command, None, false, cause.to_owned(), Results::default())
    }

    /// It has not passed, and that counts.
    pub(crate) fn blocks(&self) -> bool {
        !self.passed && !self.excused
    }

    /// Its tests could all be loaded and run, and some of them fail.
    pub(crate) fn has_only_failing_tests(&self) -> bool {
        let are_loaded = self.results.failing().all(|(_, test)| test.suite.is_none());
        !self.failing.is_empty() && are_loaded && !self.results.is_cut_short
    }

    /// Its runner ended well, with no test to run. pytest says that with the exit code 5.
    pub(in crate::verify) fn ran_no_test(&self) -> bool {
        let results = &self.results;
        let has_ended_well =
            matches!(self.exit_code, Some(0 | 5)) && self.failing.is_empty() && !results.is_cut_short;
        has_ended_well && results.is_read && results.ran() == 0
    }

    fn feedback(&self) -> String {
        let status = match self.exit_code {
            Some(0) if self.ran_no_test() => "exit code 0, but it ran no test".to_owned(),
            Some(0) if self.failing.is_empty() => {
                "exit code 0, but its test runner never finished".to_owned()
            }
            Some(0) => "exit code 0, which its results contradict".to_owned(),
            Some(code) => format!("exit code {code}"),
            None => "no exit code".to_owned(),
        };
        if self.failing.is_empty() {
            return prompt!(
                "run/check-failed",
                command = self.command,
                status = status,
                output = text::fenced(&self.output)
            );
        }
        let share = MESSAGES_BYTES / self.failing.len();
        let tests = self.results.failing().take(TESTS_NAMED).map(|(name, test)| {
            format!("{name}\n{}", text::abridge(&test.message, share)).trim_end().replace('\n', "\n    ")
        });
        let is_explained = self.results.failing().all(|(_, test)| !test.message.is_empty());
        prompt!(
            "run/tests-failed",
            command = self.command,
            status = status,
            count = text::count(self.results.failing().count(), "test"),
            tests = text::fenced(&tests.collect::<Vec<_>>().join("\n")),
            output = text::fenced(if is_explained { text::tail(&self.output, 800) } else { &self.output })
        )
    }
}

/// One run of all the checks. With no checks it passes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Report(pub(crate) Vec<CheckResult>);

impl Report {
    pub(in crate::verify) fn unstarted(checks: &Checks, error: &Error) -> Self {
        Self(
            checks
                .commands
                .iter()
                .map(|command| CheckResult::unstarted(command, &error.to_string()))
                .collect(),
        )
    }

    /// Fails each test runner that ran no test. A detected one may be for a language whose tests another runs.
    pub(crate) fn requiring_tests(mut self, checks: &Checks) -> Self {
        if checks.source == "detected" && self.0.iter().any(|check| check.results.ran() > 0) {
            return self;
        }
        for check in self.0.iter_mut().filter(|check| check.passed && check.ran_no_test()) {
            check.passed = false;
            check.output += "\n[it ran no test, so it has not passed]";
        }
        self
    }

    pub(crate) fn passed(&self) -> bool {
        self.failed().next().is_none()
    }

    pub(crate) fn failed(&self) -> impl Iterator<Item = &CheckResult> {
        self.0.iter().filter(|result| result.blocks())
    }

    /// The failing tests, where a check that names none counts as more than any number of them.
    pub(crate) fn failures(&self) -> usize {
        self.failed()
            .map(|check| {
                check.tests.map(|tests| tests.failed).filter(|failed| *failed > 0).unwrap_or(1 << 20)
            })
            .sum()
    }

    /// The failures, for a prompt. Empty when all passed.
    pub(crate) fn feedback(&self) -> String {
        let excused = self
            .excused()
            .map(|check| prompt!("run/check-excused", command = check.command, excuse = check.excuse()));
        let mut said = BTreeSet::new();
        let failures = self.failed().map(|check| {
            let is_new = check.output.is_empty() || said.insert(&check.output);
            if is_new { check.feedback() } else { prompt!("run/check-failed-alike", command = check.command) }
        });
        failures.chain(excused).collect::<Vec<_>>().join("\n\n")
    }

    /// Which commands fail, in a few words.
    pub(crate) fn failing(&self) -> String {
        let commands: Vec<_> =
            self.failed().map(|result| format!("`{}`", text::one_line(&result.command, 80))).collect();
        format!("{} {}", commands.join(" and "), if commands.len() == 1 { "fails" } else { "fail" })
    }

    /// The same with the failing tests, or else the end of the output, for a person.
    pub(crate) fn describe(&self) -> String {
        let names: Vec<_> = self.results().failing().map(|(name, _)| name.clone()).collect();
        match self.failed().next() {
            Some(first) if names.is_empty() => {
                format!("{}:\n{}", self.failing(), text::tail(&first.output, 1500))
            }
            _ => format!("{}: {}", self.failing(), text::listed(&names, 10)),
        }
    }

    /// Of all the commands together.
    pub(crate) fn results(&self) -> Results {
        let mut all = Results::default();
        self.0.iter().for_each(|result| all.merge(&result.results));
        all
    }

    /// The digest of each line that reports a failure, without its numbers. Totals are left out.
    pub(crate) fn complaints(&self) -> BTreeSet<String> {
        let words = ["fail", "error", "panic", "assert", "expect", "not ok", "not found", "✖", "✕", "●"];
        let lines = self.failed().flat_map(|result| result.output.lines()).map(str::to_lowercase);
        let is_total = |line: &str| line.contains(" passed") || line.contains(" passing");
        let complaints = lines.filter(|line| words.iter().any(|word| line.contains(word)) && !is_total(line));
        complaints.map(|line| text::digest(line.replace(|c: char| !c.is_alphabetic(), ""))).collect()
    }

    /// Whether a Python or Rust file could not even be parsed.
    pub(crate) fn shows_syntax_error(&self) -> bool {
        let signs =
            ["SyntaxError: invalid syntax", "was never closed", "IndentationError:", "unclosed delimiter"];
        self.failed().any(|result| signs.iter().any(|sign| result.output.contains(sign)))
    }

    /// The same for the same failure, whatever its timings, addresses, temporary names and order of lines.
    pub(crate) fn fingerprint(&self) -> String {
        static NOISE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[0-9]+([.:][0-9]+)+|[0-9]+ ?[mnµ]?s|0x[0-9a-f]+|[0-9]{3,}|tmp[^ ]+")
                .expect("the pattern is valid")
        });
        let lines = self.failed().flat_map(|result| result.output.lines().chain([result.command.as_str()]));
        let steady: BTreeSet<_> = lines.map(|line| NOISE.replace_all(line, "")).collect();
        text::digest(steady.into_iter().collect::<String>())
    }
}
