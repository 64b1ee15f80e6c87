use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::catalog::prompt;
use crate::sys::text;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CheckResult {
    pub(crate) command: String,
    pub(crate) passed: bool,
    pub(crate) exit_code: Option<i32>,
    pub(crate) timed_out: bool,
    /// Trimmed to its failures and its end.
    pub(crate) output: String,
}

/// One run of all the checks. With no checks it passes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Report(pub(crate) Vec<CheckResult>);

impl Report {
    pub(crate) fn passed(&self) -> bool {
        self.failed().next().is_none()
    }

    pub(crate) fn failed(&self) -> impl Iterator<Item = &CheckResult> {
        self.0.iter().filter(|result| !result.passed)
    }

    /// The failures, for a prompt. Empty when all passed.
    pub(crate) fn feedback(&self) -> String {
        let failures = self.failed().map(|result| {
            let status =
                result.exit_code.map_or("no exit code".to_owned(), |code| format!("exit code {code}"));
            prompt!(
                "run/check-failed",
                command = result.command,
                status = status,
                output = text::fenced(&result.output)
            )
        });
        failures.collect::<Vec<_>>().join("\n\n")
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
