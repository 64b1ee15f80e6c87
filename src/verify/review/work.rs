//! Work that is ready for its review.

use super::reviewing::Reviewing;
use crate::sys::TreeId;
use crate::verify::Evidence;
use crate::workspace::Snapshots;

/// Work that has passed all that omghc can see itself.
#[derive(Clone)]
pub(crate) struct InspectedWork {
    pub(in crate::verify) snapshots: Snapshots,
    pub(in crate::verify) from: TreeId,
    pub(in crate::verify) to: TreeId,
    pub(in crate::verify) reviewing: Reviewing,
    pub(in crate::verify) evidence: Evidence,
    /// Changes to the tests that only a reviewer or a person can accept.
    pub(in crate::verify) questions: Vec<String>,
    /// Code that a reviewer should read closely. Each starts with its file.
    pub(in crate::verify) hints: Vec<String>,
    /// What else a reviewer should know.
    pub(in crate::verify) facts: Vec<String>,
    pub(in crate::verify) test_files: Vec<String>,
    /// Those in which it changes what a linter or the like enforces.
    pub(in crate::verify) silencing_files: Vec<String>,
    pub(in crate::verify) ran_new_tests_on_old_code: bool,
    /// It had stopped for a person, who has allowed it since.
    pub(in crate::verify) is_accepted_by_person: bool,
    /// The ruling before this one was an objection.
    pub(in crate::verify) was_warned: bool,
}
