//! The user's branches in a copy. They are the copy's own refs, so that moving one there moves nothing of the user's.

use std::collections::BTreeMap;

use crate::sys::{CommitId, Git, Result, fs};

/// The copy's `packed-refs` as it was made.
const RECORD: &str = ".git/omghc-borrowed-refs";

/// `refs` has a line for each, with its commit and its name.
pub(super) fn record(copy: &Git, refs: &[u8]) -> Result<()> {
    fs::write(&copy.dir().join(RECORD), refs)
}

/// The commit that each had when the copy was made, by its full name. A copy by release 1.1.0 has no record.
pub(crate) fn borrowed_branches(copy: &Git) -> BTreeMap<String, CommitId> {
    let refs = std::fs::read(copy.dir().join(RECORD)).unwrap_or_default();
    String::from_utf8_lossy(&refs)
        .lines()
        .filter_map(|line| line.split_once(' '))
        .filter(|(_, name)| name.starts_with("refs/heads/"))
        .map(|(commit, name)| (name.to_owned(), CommitId::new(commit)))
        .collect()
}
