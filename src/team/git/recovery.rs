//! How a copy's contents survive a kill, a broken repository and its own removal.

use super::ignored::TOLD;
use super::worker_copy::{INSTALLED, LOCAL_FILES, TURN};
use super::{OUR_ACTION, WorkerCopy};
use crate::sys::{CommitId, Error, IoContext, Result, fs, text};

impl WorkerCopy<'_> {
    /// Keeps the uncommitted changes under a ref, if there are any, and returns the ref.
    pub(crate) fn keep_changes(&self) -> Result<Option<String>> {
        self.unlock()?;
        self.stage()?;
        if !self.has_staged_changes()? {
            return self.stranded()?.map(|commit| self.keep(&commit)).transpose();
        }
        let tree = self.git.write_tree()?;
        let message = "Uncommitted changes in a team's worktree";
        self.keep(&self.git.commit_tree(&tree, &[&self.head()?], message)?).map(Some)
    }

    /// The checked-out commit, if a person or an agent made it and the user's repository has no ref that holds it.
    fn stranded(&self) -> Result<Option<CommitId>> {
        if self
            .git
            .run(&["reflog", "--max-count=1", "--format=%gs"])
            .is_ok_and(|last| last.starts_with(OUR_ACTION))
        {
            return Ok(None);
        }
        let head = self.deliver()?;
        let only_here =
            self.repo.git.run(&["rev-list", "--max-count=1", &head, "--not", "HEAD", "--glob=refs/*"])?;
        Ok((!only_here.is_empty()).then_some(head))
    }

    /// Whether it may hold work that the user's repository lacks.
    pub(super) fn holds_work(&self) -> Result<bool> {
        if self.is_unprepared() || self.is_check_copy() {
            return Ok(false);
        }
        Ok(self.git_dir().is_none() || self.status()?.is_dirty || self.stranded()?.is_some())
    }

    /// Makes a copy that a stopped leader left fit for use, losing nothing. Returns what the user should know.
    pub(crate) fn recover(&self) -> Result<Vec<String>> {
        // A new check copy has the user's present files. Only new dependencies are worth more.
        if self.is_unprepared()
            || self.is_check_copy() && (self.installed_for()?.is_none() || self.unlock().is_err())
        {
            return self.remove().map(|()| Vec::new());
        }
        self.copy.restore_clones()?;
        if self.is_check_copy() {
            return self.copy.return_borrowed().map(|()| Vec::new());
        }
        let salvage = || {
            let mut notices = Vec::new();
            if let Some(branch) = fs::read_text(&self.mark(TURN))? {
                notices.extend(self.end_turn(&branch, "Unfinished work")?.notices());
            }
            let kept =
                if self.is_linked() { self.retire()? } else { self.keep_changes()?.into_iter().collect() };
            notices.extend(
                kept.iter().map(|kept| format!("what {} left uncommitted is kept as {kept}", self.name())),
            );
            if !self.is_linked() {
                self.copy.return_borrowed()?;
                self.detach_at(&self.head()?)?;
            }
            Ok(notices)
        };
        salvage().or_else(|error: Error| self.set_aside(&error).map(|notice| vec![notice]))
    }

    /// Removes it, and returns the refs and files that keep what only it had.
    pub(crate) fn retire(&self) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        if !self.is_unprepared() && !self.is_check_copy() {
            let save = || {
                Ok([
                    self.take_back_submodule_edits("HEAD")?,
                    self.keep_changes()?.into_iter().collect(),
                    self.keep_nested_repositories()?,
                    self.leftovers()?.keep_in(&self.lasting_place("files"))?,
                ]
                .concat())
            };
            kept = save().or_else(|error: Error| self.set_aside(&error).map(|notice| vec![notice]))?;
        }
        self.remove().map(|()| kept)
    }

    /// A new name beside it, which nothing in omghc removes.
    pub(super) fn lasting_place(&self, kind: &str) -> std::path::PathBuf {
        self.repo.copies.join(format!("{}.{kind}-{}", self.name(), &text::digest(uuid::Uuid::new_v4())[..6]))
    }

    /// Moves a copy whose contents git can't save out of the way, and says so.
    pub(crate) fn set_aside(&self, cause: &Error) -> Result<String> {
        if !self.dir.exists() {
            return self.remove().map(|()| format!("{} was deleted", self.dir.display()));
        }
        let aside = self.room.with_file_name(self.lasting_place("aside").file_name().unwrap_or_default());
        std::fs::rename(&self.dir, &aside).or_cannot("move", &self.dir)?;
        if self.is_linked() {
            // Git there would otherwise act on the user's repository.
            let _ = std::fs::rename(aside.join(".git"), aside.join(".git-link"));
        }
        self.remove()?;
        Ok(format!("{cause}; its files are kept in {}", aside.display()))
    }

    pub(crate) fn remove(&self) -> Result<()> {
        // The marks first: what is left after a kill then counts as unprepared.
        [LOCAL_FILES, TURN, INSTALLED, TOLD, "unprepared"]
            .iter()
            .try_for_each(|mark| fs::remove(&self.mark(mark)).map(drop))?;
        if self.is_linked() {
            let remove = ["worktree", "remove", "--force", "--force"].map(std::path::Path::new);
            self.repo.git.output(&[&remove[..], &[&self.dir]].concat())?;
            return fs::remove_dir_by_force(&self.room);
        }
        self.copy.remove()
    }
}
