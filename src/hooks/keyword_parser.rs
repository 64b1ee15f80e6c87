//! What a hook needs from the words after a `$keyword`.

use crate::run::BudgetOptions;
use crate::sys::Result;
use crate::team::{self, Staffing};
use crate::verify::Amendment;

/// The command line supplies it, so a flag means the same in Copilot as in a shell.
pub(crate) trait KeywordParser {
    /// For `$ralph` and `$ultraqa`.
    fn loop_request(&self, words: &str) -> Result<LoopRequest>;

    /// `words` follow `$team N:ROLE`.
    fn team_request(&self, staffing: Staffing, words: &str) -> Result<team::Request>;
}

pub(crate) struct LoopRequest {
    pub(crate) task: String,
    pub(crate) checks: Amendment,
    pub(crate) budget: BudgetOptions,
}
