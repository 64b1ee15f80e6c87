//! A run whose work is accepted and delivered, and that goes on for its pull request's sake.

use super::Record;

/// In the record's state, once there is such work.
pub(crate) const ACCEPTED: &str = "accepted";
/// There too, while a revision of it is under way.
pub(crate) const PENDING: &str = "pending_revision";
/// The phase of a run that only waits.
pub(crate) const WAITING_FOR_CHECKS: &str = "waiting for the pull request's checks";

impl Record {
    /// Whether all that its branch has of its work is accepted, and no agent is at work on more.
    pub(crate) fn has_finished_work(&self) -> bool {
        let is_accepted = self.state.contains_key(ACCEPTED) && !self.state.contains_key(PENDING);
        if self.is_live() {
            is_accepted && self.phase == WAITING_FOR_CHECKS
        } else {
            self.is_done() || is_accepted
        }
    }
}
