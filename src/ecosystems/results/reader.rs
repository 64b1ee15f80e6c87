//! What reads one runner's output.

use std::collections::BTreeMap;

use super::{Results, Tally, Test};

/// What a reader has made of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LineMatch {
    NotMine,
    /// It may be a test's own output, which no other reader must take for results.
    Mine,
    /// It only says that a test passed, so nobody needs to read it.
    Noise,
}

/// One run of a runner, from its report or from what it printed.
#[derive(Default)]
pub(crate) struct Run {
    pub(crate) tests: BTreeMap<String, Test>,
    /// `None` when it never finished.
    pub(crate) totals: Option<Tally>,
    /// Its output shows that it wrote no report.
    pub(crate) has_no_report: bool,
}

pub(crate) trait Reader: Send {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch;

    /// At the end of the output.
    fn end(&mut self, results: &mut Results);

    /// For a line of JSON that stands for output: gives the text that a person would have seen.
    fn event(&mut self, _line: &str, _results: &mut Results) -> Option<(String, LineMatch)> {
        None
    }

    /// Nothing in the output says whose it is, so this reader is offered a line after the others.
    fn guesses(&self) -> bool {
        false
    }

    /// After the end: the runs that count only where the runner wrote no report.
    fn replaceable_runs(&mut self) -> Vec<Run> {
        Vec::new()
    }
}
