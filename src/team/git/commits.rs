//! Commits and merges that need no checkout.

use super::Repo;
use crate::delivery::{Base, commits};
use crate::sys::{CommitId, Result, TreeId};

impl Repo {
    /// One that only omghc uses. `tree` may be named by a commit that has it.
    pub(crate) fn commit(&self, tree: &str, parents: &[&CommitId], message: &str) -> Result<CommitId> {
        self.git.commit_tree(tree, parents, message)
    }

    /// Where the branch that the team started from is now.
    pub(crate) fn users_commit(&self, base: &Base) -> Result<Option<CommitId>> {
        base.branch.as_ref().map_or(Ok(None), |branch| self.git.find_commit(&commits::branch_ref(branch)))
    }

    /// The tree of `work` merged into `onto`. `None` for a conflict, and where git is too old to tell without a checkout.
    pub(crate) fn merged_tree(&self, onto: &CommitId, work: &CommitId) -> Result<Option<TreeId>> {
        if self.contains(work, onto)? {
            return self.tree_of(work).map(Some);
        }
        let merged = self.git.output(&["merge-tree", "--write-tree", onto, work])?;
        Ok(merged.status.success().then(|| TreeId::new(String::from_utf8_lossy(&merged.stdout).trim())))
    }

    pub(crate) fn tree_of(&self, commit: &CommitId) -> Result<TreeId> {
        self.git.tree_of(commit)
    }

    pub(crate) fn have_same_tree(&self, one: &str, other: &str) -> Result<bool> {
        self.git.succeeds(&["diff-tree", "--quiet", "--ignore-submodules=none", one, other])
    }
}
