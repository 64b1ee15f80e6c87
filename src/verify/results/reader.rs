//! What reads one runner's output.

use super::Results;

/// What a reader has made of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LineMatch {
    NotMine,
    /// It may be a test's own output, which no other reader must take for results.
    Mine,
    /// It only says that a test passed, so nobody needs to read it.
    Noise,
}

pub(super) trait Reader: Send {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch;
    /// At the end of the output.
    fn end(&mut self, results: &mut Results);
}
