//! Moving the user's branch, and only when nothing of theirs can be harmed.

use std::path::Path;

use super::{Repo, Worktree, full};
use crate::sys::{Git, Result};
use crate::team::store::Base;

impl Repo {
    /// Where the branch that the team started from is now.
    pub(crate) fn users_commit(&self, base: &Base) -> Result<Option<String>> {
        base.branch.as_ref().map_or(Ok(None), |branch| self.git.resolve(&full(branch)))
    }

    /// Fast-forwards the user's branch to `tip`, or says why git would not.
    pub(crate) fn land(&self, base: &Base, tip: &str) -> Result<Result<(), String>> {
        let advance = |git: &Git| {
            git.output(&[
                "merge",
                "--quiet",
                "--ff-only",
                "--no-autostash",
                "--no-overwrite-ignore",
                "--no-squash",
                tip,
            ])
        };
        let output = match &base.branch {
            None if self.users.succeeds(&["symbolic-ref", "--quiet", "HEAD"])? => {
                return Ok(Err("the team started from a detached HEAD, which you have left".to_owned()));
            }
            None => advance(&self.users)?,
            Some(branch) if self.users_commit(base)?.is_none() => {
                return Ok(Err(format!("the branch {branch} is gone")));
            }
            Some(branch) => {
                match self.users.run(&["for-each-ref", "--format=%(worktreepath)", &full(branch)])?.as_str() {
                    // Git refuses this for a branch that is being rebased or has diverged.
                    "" => self.users.output(&[
                        "fetch",
                        "--no-write-fetch-head",
                        "--no-recurse-submodules",
                        ".",
                        &format!("{tip}:{}", full(branch)),
                    ])?,
                    checkout => advance(&Git::new(&self.users_env, Path::new(checkout)))?,
                }
            }
        };
        let said = String::from_utf8_lossy(&output.stderr);
        let reasons = said
            .lines()
            .filter(|line| !["hint:", "Please", "Aborting"].iter().any(|start| line.starts_with(start)));
        let reason = reasons
            .map(|line| line.trim().trim_start_matches("error: ").trim_start_matches("fatal: "))
            .collect::<Vec<_>>()
            .join(" ");
        Ok(if output.status.success() { Ok(()) } else { Err(reason) })
    }
}

impl Worktree<'_> {
    /// Merges the team's work with what the user has committed since. Returns the commit, or the files in conflict.
    pub(crate) fn catch_up(&self, tip: &str, users_commit: &str) -> Result<Result<String, String>> {
        // From the user's side, so that their commits stay the first parents.
        self.detach_at(users_commit)?;
        match self.merge_as(tip, &format!("Merge the work of team {}", self.repo.team.name))? {
            None => self.head().map(Ok),
            Some(conflict) => self.detach_at(tip).map(|()| Err(conflict.paths())),
        }
    }
}
