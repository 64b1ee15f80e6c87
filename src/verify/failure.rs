//! Why a test fails without the work.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::ecosystems::results::Test;
use crate::sys::text;

const MESSAGE_COLUMNS: usize = 240;

/// How compilers and interpreters say that a module, function, field or parameter does not exist.
static MISSING_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let python = r"ImportError|ModuleNotFoundError|NameError|(?:module|object) '[^']+' has no attribute|'[^N'][^']*' object has no attribute|does not have the attribute|unexpected keyword argument";
    let javascript = r"Cannot find module|does not provide an export|Failed to load url|is not a function|is not a constructor|is not defined|has no exported member|does not exist on type";
    let go = r"undefined: |undefined \(type |unknown field ";
    let rust = r"cannot find (?:function|type|value|macro|struct|trait)|unresolved import|failed to resolve|no (?:method|function or associated item|variant|variant or associated item|field) (?:named )?`";
    let others = r"cannot find symbol|undefined (?:method|reference|local variable|function)|uninitialized constant|does not contain a definition|error CS0(?:103|246)|Unresolved reference";
    Regex::new(&[python, javascript, go, rust, others].join("|")).expect("the pattern is valid")
});

/// By the test's name. A check that names no test stands as its command in backticks.
pub(super) type Proof = BTreeMap<String, Failure>;

/// Why a test fails without the work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// How much that proves.
    pub kind: FailureKind,
    /// The start of what the runner said, on one line.
    pub message: String,
}

/// How a test fails without the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FailureKind {
    /// It uses a name that only the work adds. A stub would get past that too.
    MissingName,
    /// Its file or package could not be built or loaded, for another reason.
    NotLoaded,
    /// It ran, and an assertion failed or the code raised an error.
    #[serde(other)]
    Failed,
}

impl Failure {
    pub(super) fn of(test: &Test) -> Self {
        Self::read(&test.message, test.suite.is_some())
    }

    /// For a check that names no failing test. `names_tests`: it does name them when they run.
    pub(super) fn of_output(output: &str, names_tests: bool) -> Self {
        let mut failure = Self::read(output, names_tests);
        if failure.kind != FailureKind::MissingName {
            failure.message = cause_in(output);
        }
        failure
    }

    fn read(said: &str, is_not_loaded: bool) -> Self {
        // pytest quotes the test's own line after a `>`.
        let lines = said.lines().filter(|line| !line.starts_with('>'));
        let lines: Vec<_> = lines.map(|line| line.strip_prefix("E ").unwrap_or(line).trim()).collect();
        // What follows an empty line, such as a diff of the values, is unreadable on one line.
        let paragraph = lines.split(|line| line.is_empty() || *line == "E").find(|lines| !lines.is_empty());
        let start = paragraph.unwrap_or_default().join(" ");
        let (kind, message) = match lines.iter().find(|line| names_something_missing(line)) {
            Some(line) => (FailureKind::MissingName, (*line).to_owned()),
            None if is_not_loaded => (FailureKind::NotLoaded, lines.join(" ")),
            None => (FailureKind::Failed, start),
        };
        Self { kind, message: text::one_line(&message, MESSAGE_COLUMNS) }
    }
}

/// The line of a check's output that most likely says why it failed.
pub(super) fn cause_in(output: &str) -> String {
    let first_with = |words: &[&str]| {
        output.lines().find(|line| words.iter().any(|word| line.to_lowercase().contains(word)))
    };
    let line = first_with(&["expected", "assert"]).or_else(|| first_with(&["error", "fail"]));
    text::one_line(line.or(output.lines().last()).unwrap_or_default(), MESSAGE_COLUMNS)
}

pub(super) fn names_something_missing(message: &str) -> bool {
    MISSING_NAME.is_match(message)
}

#[cfg(test)]
mod tests {
    use super::{Failure, FailureKind};

    #[test]
    fn a_missing_name_is_told_from_a_failed_assertion() {
        for (said, kind) in [
            ("E   ImportError: cannot import name 'mul' from 'calc'", FailureKind::MissingName),
            ("E   AttributeError: module 'calc' has no attribute 'mul'", FailureKind::MissingName),
            ("TypeError: calc.mul is not a function", FailureKind::MissingName),
            ("./calc_test.go:6:5: undefined: Mul", FailureKind::MissingName),
            ("error[E0599]: no method named `mul` found", FailureKind::MissingName),
            ("E   AttributeError: 'NoneType' object has no attribute 'group'", FailureKind::Failed),
            ("> with pytest.raises(ImportError):\nE   Failed: DID NOT RAISE", FailureKind::Failed),
            ("E   assert 5 == 6", FailureKind::Failed),
        ] {
            assert_eq!(Failure::read(said, false).kind, kind, "{said}");
        }
    }
}
