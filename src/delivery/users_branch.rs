//! The branch that a run started from, and moving it when nothing of the user's can be harmed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::commits;
use crate::config::Context;
use crate::sys::{CommitId, Git, Result};
use crate::verify::Checkout;
use crate::workspace::{self, Mover};

/// What the work starts from and returns to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Base {
    /// `None` for a detached HEAD.
    pub(crate) branch: Option<String>,
    pub(crate) commit: CommitId,
    /// The work's last commit, once the user's branch has it.
    pub(crate) landed: Option<CommitId>,
}

/// The user's branch or detached HEAD. It holds the right to move them.
pub(crate) struct UsersBranch {
    name: Option<String>,
    /// As the user has set it up, hooks included.
    users: Git,
    /// For omghc's own commands.
    pub(super) git: Git,
    /// The run or team that moves it.
    owner: String,
    mover: Mover,
}

/// The run or team that moves the branch.
pub(crate) struct Owner<'a> {
    pub(crate) name: &'a str,
    /// A folder for its own files.
    pub(crate) store: &'a Path,
    /// Starts its entries in the reflog, by which a workflow around a team knows them.
    pub(crate) reflog_mark: Option<String>,
}

impl Base {
    /// Where the user is now. `None` before the first commit.
    pub(crate) fn here(context: &Context) -> Result<Option<Self>> {
        let git = Git::new(&context.env, &context.project.checkout);
        let Some(commit) = git.find_commit("HEAD")? else { return Ok(None) };
        let head = git.run(&["rev-parse", "--symbolic-full-name", "HEAD"])?;
        Ok(Some(Self { branch: head.strip_prefix("refs/heads/").map(str::to_owned), commit, landed: None }))
    }

    /// What messages call the branch.
    pub(crate) fn title(&self) -> &str {
        self.branch.as_deref().unwrap_or("HEAD")
    }
}

impl UsersBranch {
    /// Waits for any other landing, and settles one that a kill has left halfway.
    pub(crate) fn lock(context: &Context, base: &Base, owner: &Owner) -> Result<Self> {
        let mut users = Git::new(&context.env, &context.project.checkout);
        if let Some(mark) = &owner.reflog_mark {
            users = users.with_var("GIT_REFLOG_ACTION", mark);
        }
        Ok(Self {
            name: base.branch.clone(),
            git: Checkout::new(context, owner.store).git()?.synced(),
            owner: owner.name.to_owned(),
            mover: Mover::take(&context.project, &users, &context.cancel)?,
            users,
        })
    }

    /// Where it is now. `None` for a branch that is gone.
    pub(crate) fn commit(&self) -> Result<Option<CommitId>> {
        self.users.find_commit(&self.name.as_deref().map_or("HEAD".to_owned(), commits::branch_ref))
    }

    /// The checkout that has it.
    pub(super) fn checkout(&self) -> Result<Option<PathBuf>> {
        let Some(name) = &self.name else {
            let is_detached = !self.users.succeeds(&["symbolic-ref", "--quiet", "HEAD"])?;
            return Ok(is_detached.then(|| self.users.dir().to_owned()));
        };
        let found =
            self.users.run(&["for-each-ref", "--format=%(worktreepath)", &commits::branch_ref(name)])?;
        if found.is_empty() {
            return Ok(None);
        }
        let checkout = dunce::canonicalize(&found).unwrap_or(found.into());
        // A duplicate of a repository still lists the original's linked worktrees.
        let common_dir = |git: &Git| git.run(&["rev-parse", "--path-format=absolute", "--git-common-dir"]);
        if checkout != self.users.dir()
            && let Ok(theirs) = common_dir(&self.users.inside(&checkout))
            && theirs != common_dir(&self.users)?
        {
            return Ok(None);
        }
        Ok(Some(checkout))
    }

    /// Gives a commit a ref that nothing in omghc removes, and returns the ref.
    pub(super) fn keep(&self, name: &str, commit: &CommitId) -> Result<String> {
        commits::keep(&self.git, &self.owner, name, commit)
    }

    /// Moves it from `from` to the later commit `to`, or says why git would not.
    pub(super) fn fast_forward(&self, from: &CommitId, to: &CommitId) -> Result<Result<(), String>> {
        let Some(checkout) = self.checkout()? else { return self.fast_forward_without_checkout(to) };
        let git = self.users.inside(checkout);
        if let Err(error) = commits::require_calm(&git) {
            return Ok(Err(error.to_string()));
        }
        let merge =
            ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash", to];
        let moved = self.mover.move_head(&git, &merge, to)?;
        Ok(moved
            .and_then(|()| workspace::follow_in_checkout(&git, from, to).map_err(|error| error.to_string())))
    }

    fn fast_forward_without_checkout(&self, to: &CommitId) -> Result<Result<(), String>> {
        let Some(name) = &self.name else {
            return Ok(Err("the work started from a detached HEAD, which you have left".to_owned()));
        };
        if self.commit()?.is_none() {
            return Ok(Err(format!("the branch {name} is gone")));
        }
        // Git refuses this for a branch that is being rebased or has diverged.
        let refspec = format!("{to}:{}", commits::branch_ref(name));
        let output = self.users.with_hooks().output(&[
            "fetch",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            ".",
            &refspec,
        ])?;
        Ok(if output.status.success() { Ok(()) } else { Err(workspace::gits_reason(&output)) })
    }

    /// Reverses a fast-forward from `from` to `to`. Returns what the user should know, or `None` if they have committed since.
    pub(super) fn move_back(&self, from: &CommitId, to: &CommitId) -> Result<Option<Vec<String>>> {
        let now = self.commit()?.unwrap_or_default();
        if now == *from {
            return Ok(Some(Vec::new()));
        }
        if now != *to {
            return Ok(None);
        }
        let Some(checkout) = self.checkout()? else {
            let Some(name) = &self.name else { return Ok(None) };
            self.users.with_hooks().run(&["update-ref", &commits::branch_ref(name), from, to])?;
            return Ok(Some(Vec::new()));
        };
        let git = self.users.inside(&checkout);
        let reset = ["reset", "--quiet", "--keep", "--no-recurse-submodules", from];
        let mut notices = Vec::new();

        if self.mover.move_head(&git, &reset, from)?.is_err() {
            notices.extend(self.set_edits_aside(&git, from, to)?);
            if self.mover.move_head(&git, &reset, from)?.is_err() {
                // Again, for git's own words.
                git.run(&reset)?;
            }
        }
        notices.extend(workspace::follow_in_checkout(&git, to, from).err().map(|error| error.to_string()));
        Ok(Some(notices))
    }

    /// For edits, by the checks or the user, to lines that the landed work changed too.
    fn set_edits_aside(&self, git: &Git, from: &CommitId, to: &CommitId) -> Result<Option<String>> {
        let edits = self.git.inside(git.dir()).run(&["stash", "create"])?;
        let landed = git.fields(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to])?;
        let mut both = git.fields(&["diff-index", "-z", "--name-only", to])?;
        both.retain(|path| landed.contains(path));
        if edits.is_empty() || both.is_empty() {
            return Ok(None);
        }
        let kept = self.keep("edits", &CommitId::new(edits))?;
        git.run_on_paths(&["restore", "--staged", "--worktree"], &both)?;
        Ok(Some(format!("the edits made meanwhile in {} are kept as {kept}", both.join(", "))))
    }

    /// Adds a commit that makes the change from `from` to `to`, or says why that can't be done.
    pub(super) fn add_commit(
        &self,
        context: &Context,
        from: &CommitId,
        to: &CommitId,
        message: &str,
    ) -> Result<Result<(), String>> {
        let Some(now) = self.commit()? else { return Ok(Err("its branch is gone".to_owned())) };
        let changed = workspace::Delta::between(&self.git, from, to)?.graft(&self.git, from, &now)?;
        if !changed.conflicts.is_empty() {
            return Ok(Err(format!(
                "later commits changed the same lines of {}",
                changed.conflicts.join(", ")
            )));
        }
        // Without `to` among its parents, git would still count the branches that `to` merged as unmerged.
        let mut parents = vec![&now];
        if !commits::contains(&self.git, &now, to)? {
            parents.push(to);
        }
        let commit =
            super::Committer::new(context)?.sign(&changed.tree, &parents, message, &context.cancel)?;
        self.fast_forward(&now, &commit)
    }
}
