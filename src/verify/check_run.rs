//! One run of the checks on a tree.

use std::time::SystemTime;

use super::Report;
use crate::sys::TreeId;

#[derive(Debug, Clone)]
pub(crate) struct CheckRun {
    /// As the checks left it.
    pub(crate) tree: TreeId,
    pub(crate) report: Report,
    /// They passed at the start, failed, and then passed twice.
    pub(crate) flaky: Vec<String>,
    pub(crate) began: SystemTime,
}
