//! The commits that the user's branch will get, made by their repository's rules.

use super::{Repo, WorkerCopy};
use crate::delivery::commits;
use crate::delivery::hooks::{self, Refusal};
use crate::sys::Result;

impl Repo {
    /// Which of `pre-commit` and `commit-msg` the user's checkout has.
    pub(crate) fn commit_hooks(&self) -> Result<Vec<&'static str>> {
        hooks::installed(&self.users_env, &self.users)
    }

    pub(crate) fn is_set_to_sign(&self) -> Result<bool> {
        commits::is_set_to_sign(&self.users)
    }

    /// `tree` may be named by a commit that has it.
    pub(crate) fn commit(&self, tree: &str, parents: &[&str], message: &str, signed: bool) -> Result<String> {
        commits::create(&self.git, tree, parents, message, signed.then_some(&self.cancel))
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

impl WorkerCopy<'_> {
    /// Puts `work` on `branch` and through the hooks. Returns the commit and the message as they leave them.
    pub(crate) fn pass_hooks(
        &self,
        branch: &str,
        [parent, work]: [&str; 2],
        message: &str,
        shell: hooks::Shell,
    ) -> Result<Result<(String, String), Refusal>> {
        self.check_out(&["-B", branch, work])?;
        Ok(match hooks::pass(&self.git, parent, message, shell)? {
            Ok(message) => Ok((self.deliver()?, message)),
            Err(refusal) => Err(refusal),
        })
    }
}
