//! What a worker does beside its task's branch: stashes, branches of its own, and work on one of the user's.

use std::collections::BTreeMap;

use super::OUR_ACTION;
use super::worker_copy::WorkerCopy;
use crate::delivery::commits::{self, branch_ref};
use crate::sys::{CommitId, Error, ErrorKind, Result, text};
use crate::workspace::{self, Delta};

const STASH: &str = "refs/stash";

impl WorkerCopy<'_> {
    /// The user's, as the copy got them.
    fn users_branches(&self) -> BTreeMap<String, CommitId> {
        let mut branches = workspace::borrowed_branches(&self.git);
        branches.retain(|name, _| !self.is_teams(name));
        branches
    }

    fn is_teams(&self, name: &str) -> bool {
        name.starts_with(&branch_ref(&self.repo.team.branch_prefix()))
    }

    /// For a worker that has moved to the branch `other`. Its work there becomes the task's, and the user's does not.
    pub(super) fn return_to(&self, branch: &str, other: &str, message: &str) -> Result<()> {
        let task = self.repo.git.find_commit(&branch_ref(branch))?;
        if let Some(start) = self.users_branches().get(&branch_ref(other))
            && let Some(task) = task
            && !commits::contains(&self.git, &task, start)?
        {
            return self.move_changes(start, &task, branch, message);
        }
        self.git.run(&["checkout", "--quiet", "--ignore-other-worktrees", "-B", branch]).map(drop)
    }

    /// Commits what has changed since `start` on top of the commit `onto`, as `branch`.
    fn move_changes(&self, start: &CommitId, onto: &CommitId, branch: &str, message: &str) -> Result<()> {
        self.stage()?;
        let files = self.git.write_tree()?;
        let moved = Delta::between(&self.git, start, &files)?.graft(&self.git, start, onto)?;
        if !moved.conflicts.is_empty() {
            let files = text::listed(&moved.conflicts, 8);
            return Err(Error::new(
                ErrorKind::Git,
                format!(
                    "the worker changed {files} on a branch of yours, and that conflicts with its task's branch"
                ),
            ));
        }
        let commit = self.git.commit_tree(&moved.tree, &[onto], message)?;
        self.check_out(&["-B", branch, &commit])
    }

    /// The copy's stash and branches go with it, so what only they hold gets a ref in the user's repository.
    ///
    /// The user's branches are then as the copy got them, for the next task's checks.
    pub(super) fn keep_side_work(&self) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        if self.is_linked() {
            return Ok(kept);
        }
        let mut moved = self.users_branches();
        let refs =
            self.git.run(&["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", STASH])?;
        for (name, commit) in refs.lines().filter_map(|line| line.split_once(' ')) {
            let commit = CommitId::new(commit);
            if moved.get(name) == Some(&commit) {
                moved.remove(name);
                continue;
            }
            if self.is_teams(name) || (name != STASH && self.repo.contains(name, &commit)?) {
                continue;
            }
            for commit in self.commits_only_in(name)?.lines() {
                kept.push(self.keep(&CommitId::new(commit))?);
            }
            self.git.run(&["update-ref", "-m", OUR_ACTION, "-d", name])?;
        }
        for (name, commit) in &moved {
            // It fails for a commit that the user has pruned since, or a name that is taken, and no work rests on it.
            self.git.output(&["update-ref", name, commit])?;
        }
        Ok(kept)
    }

    /// Every entry of the stash, or a branch's tip unless the task or the user has it.
    fn commits_only_in(&self, name: &str) -> Result<String> {
        if name == STASH {
            return self.git.run(&["rev-list", "--walk-reflogs", name, "--"]);
        }
        self.git.run(&["rev-list", "--max-count=1", name, "--not", "HEAD", "--alternate-refs", "--"])
    }
}
