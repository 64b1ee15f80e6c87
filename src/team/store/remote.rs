use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::run::{Budget, Spent, Stop};
use crate::sys::CommitId;

/// How far a team on GitHub Actions has come. It has no run on any one machine to keep this.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Remote {
    /// The git remote.
    pub(crate) name: String,
    pub(crate) pull_request: bool,
    /// The remote's branch that the pull request goes to. Otherwise it is named as the user's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) base_branch: Option<String>,
    pub(crate) budget: Budget,
    pub(crate) spent: Spent,
    pub(crate) dispatched_at: Option<jiff::Timestamp>,
    /// The latest merged state.
    pub(crate) tip: CommitId,
    /// The branch of each task that has unmerged work.
    pub(crate) work: BTreeMap<String, CommitId>,
    /// The results that are counted in all this.
    pub(crate) adopted: BTreeSet<String>,
    /// The final checks have passed on `tip`.
    pub(crate) verified: bool,
    /// Why the checked branch or its pull request has not reached the remote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) undelivered: Option<String>,
    /// `None` while there are waves to run.
    pub(crate) ending: Option<Stop>,
}
