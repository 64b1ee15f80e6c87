//! A worker's copy, and how its work reaches the user's repository.

use std::path::{Path, PathBuf};

use super::status::Status;
use super::{Repo, branch_ref};
use crate::sys::git_locks::{REFTABLE_LOCK, held_error};
use crate::sys::{CommitId, Error, ErrorKind, Git, Result, fs};
use crate::workspace::{self, Excluded, Staging, TrueCopy, WorkingTree};

/// The copy in which the leader merges and checks. No agent works there, and no worker can have its name.
pub(crate) const CHECK_COPY: &str = "_checks";

/// Release 1.1.0 kept a copy of this name for the last check.
const FRESH: &str = "_fresh";
/// Files beside the copy, named `WORKER.MARK`.
pub(super) const TURN: &str = "turn";
pub(super) const LOCAL_FILES: &str = "local";
pub(super) const INSTALLED: &str = "installed";

pub(crate) struct WorkerCopy<'a> {
    pub(crate) dir: PathBuf,
    /// The folder that holds all of it.
    pub(super) room: PathBuf,
    /// Not used for one that release 1.0.0 left, which is only saved and removed.
    pub(crate) copy: TrueCopy,
    pub(crate) git: Git,
    pub(super) repo: &'a Repo,
}

/// What a turn has left.
pub(crate) struct TurnResult {
    pub(crate) commit: CommitId,
    /// The submodules that were edited, each with the place where the edits are now.
    pub(crate) submodules: Vec<String>,
    /// The refs that hold what the worker stashed, or left on another branch.
    pub(crate) kept: Vec<String>,
    /// Where the history of each repository that it made is now.
    repositories: Vec<String>,
}

impl TurnResult {
    pub(crate) fn notices(&self) -> impl Iterator<Item = String> {
        let submodules = self
            .submodules
            .iter()
            .map(|edited| format!("a team can't deliver edits in the submodule {edited}"));
        let kept = self
            .kept
            .iter()
            .map(|kept| format!("what a worker left in its stash or on another branch is kept as {kept}"));
        let repositories = self.repositories.iter().map(|kept| {
            format!("a worker made a repository: its files are delivered, and its commits are kept in {kept}")
        });
        submodules.chain(kept).chain(repositories)
    }
}

impl Repo {
    pub(crate) fn worker_copy(&self, worker: &str) -> WorkerCopy<'_> {
        let room = self.copies.join(worker);
        let copy = TrueCopy::at(room.clone(), &self.git_in(self.git.dir()), &self.cancel);
        WorkerCopy { git: self.git_in(&copy.dir), dir: copy.dir.clone(), room, copy, repo: self }
    }

    /// Holds the folders in which reviewers read. Its name is no worker's.
    pub(crate) fn review_folders(&self) -> PathBuf {
        self.copies.join("reviews.files")
    }

    /// Those that exist, whether or not their workers are still on the team. The check copy comes last.
    pub(crate) fn worker_copies(&self) -> Result<Vec<WorkerCopy<'_>>> {
        let names = |dir: &Path| -> Result<Vec<String>> {
            let dirs = fs::list(dir)?.into_iter().filter(|dir| dir.is_dir());
            Ok(dirs
                .filter_map(|dir| Some(dir.file_name()?.to_str()?.to_owned()))
                .filter(|name| !name.contains('.'))
                .collect())
        };
        let linked = |name: &String| {
            let dir = self.team.linked_worktrees_dir().join(name);
            WorkerCopy { git: self.git_in(&dir), room: dir.clone(), dir, ..self.worker_copy(name) }
        };
        let mut all: Vec<_> = names(&self.team.linked_worktrees_dir())?.iter().map(linked).collect();
        all.extend(names(&self.copies)?.iter().map(|name| self.worker_copy(name)));
        all.sort_by_key(WorkerCopy::is_check_copy);
        Ok(all)
    }

    /// Removes the locks that a killed git left on the team's refs. Only their leader may call it.
    pub(crate) fn unlock_branches(&self) -> Result<()> {
        if let Some(held) =
            self.git.remove_stale_locks(&[])?.iter().find(|held| held.ends_with(REFTABLE_LOCK))
        {
            return Err(held_error(held));
        }
        let list = |prefix: String| fs::list(&self.common_dir.join(prefix));
        let refs = [list(branch_ref(&self.team.branch_prefix()))?, list(self.team.kept_prefix())?].concat();
        let mut locks = refs.iter().filter(|path| path.extension().is_some_and(|ending| ending == "lock"));
        locks.try_for_each(|lock| fs::remove(lock).map(drop))
    }
}

impl WorkerCopy<'_> {
    pub(crate) fn name(&self) -> String {
        self.room.file_name().unwrap_or_default().display().to_string()
    }

    pub(super) fn is_check_copy(&self) -> bool {
        self.room.ends_with(CHECK_COPY) || self.room.ends_with(FRESH)
    }

    /// Whether it is a linked worktree of the user's repository, as release 1.0.0 made them.
    pub(super) fn is_linked(&self) -> bool {
        self.room == self.dir
    }

    pub(super) fn mark(&self, name: &str) -> PathBuf {
        self.room.with_extension(name)
    }

    /// `None` when it is broken, or belongs to the repository that this one was copied from.
    pub(super) fn git_dir(&self) -> Option<PathBuf> {
        if !self.is_linked() {
            return Some(self.dir.join(".git"))
                .filter(|git_dir| git_dir.join("objects/info/alternates").exists());
        }
        let link = std::fs::read_to_string(self.dir.join(".git")).ok()?;
        let git_dir = dunce::canonicalize(self.dir.join(link.strip_prefix("gitdir:")?.trim())).ok()?;
        Some(git_dir).filter(|git_dir| git_dir.starts_with(&self.repo.common_dir))
    }

    /// Nobody has worked in such a one.
    pub(crate) fn is_unprepared(&self) -> bool {
        !self.mark(LOCAL_FILES).exists() || !self.room.exists()
    }

    /// What preparing it left untracked or ignored is from now on neither committed nor cleaned away.
    pub(crate) fn mark_prepared(&self) -> Result<()> {
        let untracked = self.copy.untracked()?;
        Excluded::record_in_copy(&self.git)?;
        fs::write_json(&self.mark(LOCAL_FILES), &untracked)
    }

    /// The commit that last brought it new dependencies.
    pub(crate) fn installed_for(&self) -> Result<Option<CommitId>> {
        Ok(fs::read_text(&self.mark(INSTALLED))?.map(CommitId::new))
    }

    pub(crate) fn mark_installed(&self, commit: &CommitId) -> Result<()> {
        fs::write(&self.mark(INSTALLED), commit.as_bytes())
    }

    pub(super) fn local_files(&self) -> Result<Vec<String>> {
        Ok(fs::read_json(&self.mark(LOCAL_FILES))?.unwrap_or_default())
    }

    fn excluded(&self) -> Result<Excluded> {
        let mut excluded = Excluded::of_copy(&self.git)?;
        excluded.extend(self.local_files()?);
        Ok(excluded)
    }

    pub(super) fn status(&self) -> Result<Status> {
        Status::read(&self.git, &self.excluded()?)
    }

    pub(super) fn stage(&self) -> Result<()> {
        let excluded = &self.excluded()?;
        Staging { git: &self.git, store: &self.repo.team.dir, excluded, frozen: &[], tree: WorkingTree::Copy }
            .stage()
    }

    /// After [`Self::stage`] it also knows of the changes that `git status` is blind to.
    pub(super) fn has_staged_changes(&self) -> Result<bool> {
        Ok(!self.git.succeeds(&[
            "diff-index",
            "--cached",
            "--quiet",
            "--ignore-submodules=none",
            "HEAD",
            "--",
        ])?)
    }

    fn without_excluded(&self, commit: &CommitId) -> Result<CommitId> {
        // A linked worktree's commits are the user's repository's already.
        if self.is_linked() {
            return Ok(commit.clone());
        }
        self.excluded()?.remove_from_commits(&self.git, commit)
    }

    /// Rewrites the checked-out branch if the worker has put an excluded file into a commit.
    pub(super) fn uncommit_excluded(&self) -> Result<()> {
        let head = self.head()?;
        let rewritten = self.without_excluded(&head)?;
        if rewritten != head {
            self.git.run(&["reset", "--quiet", &rewritten, "--"])?;
        }
        Ok(())
    }

    pub(super) fn keep_nested_repositories(&self) -> Result<Vec<String>> {
        workspace::keep_nested_repositories(&self.git, &self.lasting_place("repositories"))
    }

    /// Drops whatever is uncommitted, so all work must be committed or kept by now. Ignored files stay.
    pub(crate) fn check_out(&self, target: &[&str]) -> Result<()> {
        self.copy.check_out(target, &self.local_files()?)
    }

    pub(crate) fn detach_at(&self, commit: &CommitId) -> Result<()> {
        self.check_out(&["--detach", commit])
    }

    /// Moves the branch here and in the user's repository, which must have the commit.
    pub(crate) fn reset_branch(&self, branch: &str, commit: &CommitId) -> Result<()> {
        self.repo.set_branch(branch, commit)?;
        self.check_out(&["-B", branch, commit])
    }

    /// Brings the checked-out commit into the user's repository, and returns it.
    pub(crate) fn deliver(&self) -> Result<CommitId> {
        let head = self.head()?;
        workspace::fetch(&self.repo.git, &self.dir, &head).map(|()| head)
    }

    /// The same, as the new state of the task's `branch`.
    pub(crate) fn save(&self, branch: &str) -> Result<CommitId> {
        let head = self.deliver()?;
        self.repo.set_branch(branch, &head).map(|()| head)
    }

    /// Lets its worker see the team's branch. Nothing else depends on that.
    pub(super) fn show_tip(&self, tip: &CommitId) {
        if !self.is_unprepared() && !self.is_check_copy() {
            let _ = self.git.output(&["update-ref", &branch_ref(&self.repo.team.branch()), tip]);
        }
    }

    /// Cuts a task's branch from `tip`, or goes on with the one that an earlier attempt left. Says whether it holds work.
    pub(crate) fn begin(&self, branch: &str, tip: &CommitId) -> Result<bool> {
        self.show_tip(tip);
        let Some(earlier) = self.repo.git.find_commit(&branch_ref(branch))? else {
            return self.reset_branch(branch, tip).map(|()| false);
        };
        self.reset_branch(branch, &earlier)?;
        if self.merge(tip)?.is_some() {
            // The conflict is settled when the task is finished.
            self.reset_branch(branch, &earlier)?;
        }
        self.save(branch)?;
        Ok(!self.repo.contains(tip, &earlier)?)
    }

    /// From now until [`Self::end_turn`], whatever changes here is work for `branch`.
    pub(crate) fn begin_turn(&self, branch: &str) -> Result<()> {
        fs::write(&self.mark(TURN), branch)
    }

    /// Commits what the worker left uncommitted, and saves the branch.
    pub(crate) fn end_turn(&self, branch: &str, message: &str) -> Result<TurnResult> {
        self.unlock()?;
        let submodules = self.take_back_submodule_edits(
            &self.repo.git.resolve(&branch_ref(branch))?.unwrap_or("HEAD".to_owned()),
        )?;
        let mut status = self.status()?;
        if let Some(path) = status.unmerged.iter().find(|path| self.has_markers(path)) {
            return Err(Error::new(
                ErrorKind::Git,
                format!("a merge that the worker began left conflict markers in {path}"),
            ));
        }
        if status.branch != branch {
            self.return_to(branch, &status.branch, message)?;
            status = self.status()?;
        }
        self.stage()?;
        if status.is_dirty || self.has_staged_changes()? {
            self.commit(message)?;
        }
        self.uncommit_excluded()?;
        let commit = self.save(branch)?;
        let kept = self.keep_side_work()?;
        let repositories = self.keep_nested_repositories()?;
        fs::remove(&self.mark(TURN))?;
        Ok(TurnResult { commit, submodules, kept, repositories })
    }

    pub(super) fn take_back_submodule_edits(&self, start: &str) -> Result<Vec<String>> {
        workspace::undeliverable(&self.repo.git, &self.git, start, &self.repo.copies.join("submodules.kept"))
    }

    pub(super) fn keep(&self, commit: &CommitId) -> Result<String> {
        let commit = self.without_excluded(commit)?;
        workspace::fetch(&self.repo.git, &self.dir, &commit)?;
        self.repo.keep(&self.name(), &commit)
    }

    pub(super) fn commit(&self, message: &str) -> Result<()> {
        self.git.run_with_input(
            &["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-"],
            message.as_bytes(),
        )?;
        Ok(())
    }

    pub(crate) fn head(&self) -> Result<CommitId> {
        self.git.head()
    }

    /// No git of ours or the worker's is running here when this is called.
    pub(super) fn unlock(&self) -> Result<()> {
        let git_dir = self
            .git_dir()
            .ok_or_else(|| Error::new(ErrorKind::Git, "the worktree's link to its repository is broken"))?;
        workspace::unlock(&self.git, &git_dir)
    }
}
