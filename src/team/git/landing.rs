//! Moving the user's branch, and only when nothing of theirs can be harmed.

use std::path::{Path, PathBuf};

use super::{Repo, WorkerCopy, full};
use crate::sys::Result;
use crate::team::store::{Base, Landing};
use crate::workspace::{self, Mover};

impl Repo {
    /// Where the branch that the team started from is now.
    pub(crate) fn users_commit(&self, base: &Base) -> Result<Option<String>> {
        base.branch.as_ref().map_or(Ok(None), |branch| self.git.resolve(&full(branch)))
    }

    /// Held while a team moves the user's branch and checks it there.
    pub(crate) fn lock_landing(&self) -> Result<Mover> {
        Mover::take(&self.project, &self.users, &self.cancel)
    }

    /// The checkout that has the user's branch, or their detached HEAD.
    pub(crate) fn checkout_of(&self, base: &Base) -> Result<Option<PathBuf>> {
        let Some(branch) = &base.branch else {
            let is_detached = !self.users.succeeds(&["symbolic-ref", "--quiet", "HEAD"])?;
            return Ok(is_detached.then(|| self.users.dir().to_owned()));
        };
        let found = self.users.run(&["for-each-ref", "--format=%(worktreepath)", &full(branch)])?;
        Ok(Some(found)
            .filter(|found| !found.is_empty())
            .map(|found| dunce::canonicalize(&found).unwrap_or(found.into())))
    }

    /// The commit that a landing would start from.
    pub(crate) fn landing_place(&self, base: &Base) -> Result<Option<String>> {
        if base.branch.is_some() { self.users_commit(base) } else { self.users.resolve("HEAD") }
    }

    pub(crate) fn has_edits(&self, checkout: &Path) -> Result<bool> {
        let status = ["status", "--porcelain", "--untracked-files=no", "--", ":(exclude).omghc"];
        Ok(!self.git.inside(checkout).run(&status)?.is_empty())
    }

    /// What git would offer to add there.
    pub(crate) fn untracked(&self, checkout: &Path) -> Result<Vec<String>> {
        workspace::untracked(&self.git.inside(checkout))
    }

    /// Puts the user's branch and files back as they were before a landing, unless they have committed since.
    ///
    /// Returns what the user should know.
    pub(crate) fn take_back(
        &self,
        mover: &Mover,
        base: &Base,
        Landing { from, to, .. }: &Landing,
    ) -> Result<Option<Vec<String>>> {
        let now = self.landing_place(base)?;
        if now.as_ref() != Some(to) || from == to {
            return Ok((now.as_ref() == Some(from)).then(Vec::new));
        }
        let Some(checkout) = self.checkout_of(base)? else {
            let Some(branch) = &base.branch else { return Ok(None) };
            return self.users.run(&["update-ref", &full(branch), from, to]).map(|_| Some(Vec::new()));
        };
        let (git, mut notices) = (self.users.inside(&checkout), Vec::new());
        let reset = ["reset", "--quiet", "--keep", "--no-recurse-submodules", from];
        git.output(&["update-index", "-q", "--refresh"])?;
        if !mover.run(&git, &reset, from)?.status.success() {
            // The checks, or the user, have edited a file that the team changed too.
            let edits = self.git.inside(&checkout).run(&["stash", "create"])?;
            let landed = git.fields(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to])?;
            let mut both = git.fields(&["diff-index", "-z", "--name-only", to])?;
            both.retain(|path| landed.contains(path));
            if !edits.is_empty() && !both.is_empty() {
                let kept = self.keep("edits", &edits)?;
                notices.push(format!("the edits made meanwhile in {} are kept as {kept}", both.join(", ")));
                git.run_on_paths(&["restore", "--staged", "--worktree"], &both)?;
            }
            if !mover.run(&git, &reset, from)?.status.success() {
                // Again, for git's own words.
                git.run(&reset)?;
            }
        }
        notices.extend(workspace::follow_in_checkout(&git, to, from).err().map(|error| error.to_string()));
        Ok(Some(notices))
    }

    /// Adds a commit that makes the change from `from` to `to` on the user's branch, or says why git would not.
    pub(crate) fn replay(
        &self,
        base: &Base,
        from: &str,
        to: &str,
        message: &str,
    ) -> Result<Result<(), String>> {
        let Some(checkout) = self.checkout_of(base)? else {
            return Ok(Err("its branch is not checked out".to_owned()));
        };
        let git = self.users.inside(checkout);
        let git = if self.has_identity { git } else { git.signed_by_omghc() };
        if git.resolve("CHERRY_PICK_HEAD")?.is_some() {
            return Ok(Err("you are in the middle of a cherry-pick".to_owned()));
        }
        let before = git.run(&["rev-parse", "HEAD"])?;
        if let Err(error) = git.run(&["cherry-pick", &self.commit(to, &[from], message, false)?]) {
            let unmerged = git.fields(&["diff", "-z", "--name-only", "--diff-filter=U"])?;
            git.output(&["cherry-pick", "--abort"])?;
            return Ok(Err(if unmerged.is_empty() {
                error.to_string()
            } else {
                format!("later commits changed the same lines of {}", unmerged.join(", "))
            }));
        }
        workspace::follow_in_checkout(&git, &before, "HEAD").map(Ok)
    }

    /// Moves the submodules of the checkout that a landing has just moved.
    pub(crate) fn follow_submodules(&self, base: &Base, Landing { from, to, .. }: &Landing) -> Result<()> {
        self.checkout_of(base)?
            .map_or(Ok(()), |checkout| workspace::follow_in_checkout(&self.users.inside(checkout), from, to))
    }

    /// Fast-forwards the user's branch to `tip`, or says why git would not.
    pub(crate) fn land(&self, mover: &Mover, base: &Base, tip: &str) -> Result<Result<(), String>> {
        let output = match (self.checkout_of(base)?, &base.branch) {
            (Some(checkout), _) => {
                let merge = [
                    "merge",
                    "--quiet",
                    "--ff-only",
                    "--no-autostash",
                    "--no-overwrite-ignore",
                    "--no-squash",
                    tip,
                ];
                mover.run(&self.users.inside(checkout), &merge, tip)?
            }
            (None, None) => {
                return Ok(Err("the team started from a detached HEAD, which you have left".to_owned()));
            }
            (None, Some(branch)) if self.users_commit(base)?.is_none() => {
                return Ok(Err(format!("the branch {branch} is gone")));
            }
            // Git refuses this for a branch that is being rebased or has diverged.
            (None, Some(branch)) => self.users.output(&[
                "fetch",
                "--no-write-fetch-head",
                "--no-recurse-submodules",
                ".",
                &format!("{tip}:{}", full(branch)),
            ])?,
        };
        let said = String::from_utf8_lossy(&output.stderr);
        let reasons = said
            .lines()
            .filter(|line| !["hint:", "Please", "Aborting"].iter().any(|start| line.starts_with(start)));
        let reason = reasons
            .map(|line| line.trim().trim_start_matches("error: ").trim_start_matches("fatal: "))
            .collect::<Vec<_>>()
            .join(" ");
        let reason = if reason.is_empty() { format!("git ended with {}", output.status) } else { reason };
        Ok(if output.status.success() { Ok(()) } else { Err(reason) })
    }
}

impl WorkerCopy<'_> {
    /// Merges the team's work with what the user has committed since. Returns the result, or the files in conflict.
    pub(crate) fn catch_up(&self, tip: &str, users_commit: &str) -> Result<Result<String, String>> {
        // From the user's side, so that their commits stay the first parents.
        self.detach_at(users_commit)?;
        match self.merge(tip)? {
            None => self.deliver().map(Ok),
            Some(conflict) => self.detach_at(tip).map(|()| Err(conflict.paths())),
        }
    }
}
