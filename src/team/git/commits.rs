//! Commits and merges that need no checkout.

use super::Repo;
use crate::delivery::{Base, commits};
use crate::sys::Result;

impl Repo {
    /// One that only omghc uses. `tree` may be named by a commit that has it.
    pub(crate) fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        commits::create(&self.git, tree, parents, message)
    }

    /// Where the branch that the team started from is now.
    pub(crate) fn users_commit(&self, base: &Base) -> Result<Option<String>> {
        base.branch.as_ref().map_or(Ok(None), |branch| self.git.resolve(&commits::branch_ref(branch)))
    }

    /// The tree of `work` merged into `onto`. `None` for a conflict, and where git is too old to tell without a checkout.
    pub(crate) fn merged_tree(&self, onto: &str, work: &str) -> Result<Option<String>> {
        if self.contains(work, onto)? {
            return self.tree_of(work).map(Some);
        }
        let merged = self.git.output(&["merge-tree", "--write-tree", onto, work])?;
        Ok(merged.status.success().then(|| String::from_utf8_lossy(&merged.stdout).trim().to_owned()))
    }

    pub(crate) fn tree_of(&self, commit: &str) -> Result<String> {
        commits::tree_of(&self.git, commit)
    }

    pub(crate) fn have_same_tree(&self, one: &str, other: &str) -> Result<bool> {
        self.git.succeeds(&["diff-tree", "--quiet", "--ignore-submodules=none", one, other])
    }
}
