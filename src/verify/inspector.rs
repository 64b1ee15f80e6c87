//! What the steps of an inspection share.

use super::{CheckRun, CheckTarget, Contract, Report};
use crate::sys::TreeId;

/// One piece of work, between its baseline and its trial.
pub(super) struct Inspector<'a> {
    pub(super) contract: &'a Contract,
    pub(super) check_target: &'a dyn CheckTarget,
    pub(super) check_run: &'a CheckRun,
    /// The checks before the work. `None` where there are none, or they could not be run.
    pub(super) first: Option<Report>,
    pub(super) base: &'a TreeId,
    /// Without those that the checks write.
    pub(super) files: Vec<String>,
}
