//! What the search for a project's checks gives.

use serde::{Deserialize, Serialize};

use crate::ecosystems::CheckKind;

/// What is known of a check that was found beside the tests.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) kind: CheckKind,
    /// The file that asks for it, from the checkout's root.
    pub(crate) file: String,
    /// The job, script, target or hook in that file. It may be empty.
    pub(crate) place: String,
    /// It may write files that git tracks, so it never runs among the user's.
    pub(crate) writes_files: bool,
}

/// A step of the project's CI that is not run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LeftOut {
    pub(crate) command: String,
    /// From the checkout's root.
    pub(crate) file: String,
    /// As in "it installs".
    pub(crate) reason: String,
    /// It may check the code, so a result says that it was not run. Not so for an install, or a check that runs already.
    pub(crate) is_unchecked: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Discovery {
    /// Each command line once, with the cheap ones first.
    pub(crate) checks: Vec<(String, Origin)>,
    pub(crate) left_out: Vec<LeftOut>,
}
