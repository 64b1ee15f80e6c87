//! How the files of a working tree get into an index, for snapshots and for a team's workers alike.

use std::path::Path;

use super::excluded::Excluded;
use super::index_listing::{IndexEntry, Listing};
use super::{build_output, nested_repositories};
use crate::sys::{Error, ErrorKind, Git, IoContext, Project, Result, both, fs, git_path, process};

pub(crate) struct Staging<'a> {
    /// In an environment from [`super::ignoring_build_output`], and with the index that is to be filled.
    pub(crate) git: &'a Git,
    /// The folder that that environment was made with.
    pub(crate) store: &'a Path,
    pub(crate) excluded: &'a Excluded,
    /// Files that stay as the index has them, or out of it.
    pub(crate) frozen: &'a [String],
    pub(crate) tree: WorkingTree,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WorkingTree {
    /// The user's, as their own git sees it.
    Checkout,
    /// The user's, where a run may overwrite a file that they have told git not to look at.
    EditedCheckout,
    /// Whatever is not staged there is lost with it.
    Copy,
}

impl Staging<'_> {
    /// Stages every change and every new file, but for the ignored and excluded ones and build output.
    pub(crate) fn stage(&self) -> Result<()> {
        let (mut listing, mut is_updated) = self.list_while_updating()?;
        if self.tree == WorkingTree::Copy && self.open_nested_repositories(&mut listing)? {
            is_updated = false;
        }
        if self.tree != WorkingTree::Checkout {
            self.clear_flags(&listing.entries)?;
        }
        self.freeze(&listing.entries)?;
        if !is_updated || listing.entries.iter().any(|entry| entry.skip_worktree || entry.assume_unchanged) {
            self.add(&["--update"], &[])?;
        }

        let mut files = Vec::new();
        let mut repositories = Vec::new();
        for path in listing.new.into_iter().filter(|path| self.is_wanted(path)) {
            match path.strip_suffix('/') {
                Some(dir) => repositories.push(dir.to_owned()),
                None => files.push(path),
            }
        }
        // With `--remove`, one that has gone meanwhile is no error.
        self.git.update_index(&["--add", "--remove", "--replace"], &files)?;
        if repositories.is_empty() {
            return Ok(());
        }
        self.add(&["--pathspec-from-file=-", "--pathspec-file-nul"], &repositories)
    }

    fn list(&self, git: &Git) -> Result<Listing> {
        let git = build_output::showing_venv_folders(git, self.store);
        let listing = Listing::read(&git, &build_output::venv_exclusions(&git), self.frozen)?;
        match listing
            .unreadable
            .iter()
            .find(|folder| self.tree == WorkingTree::Copy && !self.excluded.covers(folder))
        {
            Some(folder) => Err(Error::new(
                ErrorKind::Git,
                format!(
                    "git can't read the folder {}, so its files would be lost",
                    git.path(folder).display()
                ),
            )
            .with_hint("make it readable, shorten its path, or name it in `.gitignore`")),
            None => Ok(listing),
        }
    }

    /// Lists the index as it was. Where no file must be frozen first, it stages the tracked files meanwhile, and says so.
    fn list_while_updating(&self) -> Result<(Listing, bool)> {
        let may_update = self.tree == WorkingTree::Copy && self.frozen.is_empty();
        let Some(index) = self.git.own_index().filter(|index| may_update && index.exists()) else {
            return Ok((self.list(self.git)?, false));
        };
        let before = index.with_extension("before");
        fs::remove(&before)?;
        std::fs::copy(index, &before).or_cannot("copy", index)?;
        let (listing, updated) =
            both(|| self.list(&self.git.clone().with_index(before.clone())), || self.add(&["--update"], &[]));
        fs::remove(&before)?;
        // A nested repository may have made it fail.
        Ok((listing?, updated.is_ok()))
    }

    /// Says whether there were any.
    fn open_nested_repositories(&self, listing: &mut Listing) -> Result<bool> {
        // One repository may hold another.
        let mut opened = Vec::new();
        loop {
            let mut nested = nested_repositories::unopened(self.git, listing, self.excluded)?;
            nested.retain(|dir| !opened.contains(dir));
            if nested.is_empty() {
                return Ok(!opened.is_empty());
            }
            nested_repositories::open(self.git, &nested)?;
            opened.append(&mut nested);
            *listing = self.list(self.git)?;
        }
    }

    fn is_wanted(&self, path: &String) -> bool {
        if self.excluded.covers(path)
            || self.frozen.contains(path)
            || build_output::is_in_venv(self.git, path)
            || build_output::is_in_build_folder(self.git, path)
        {
            return false;
        }
        // In a copy, a file that can't be read must be an error.
        let file = self.git.path(path);
        self.tree == WorkingTree::Copy
            || file.is_symlink()
            || file.is_dir()
            || std::fs::File::open(file).is_ok()
    }

    /// Has git read the files that it was told to pass over.
    fn clear_flags(&self, entries: &[IndexEntry]) -> Result<()> {
        let is_sparse =
            Project::git_dir(self.git.dir()).is_some_and(|dir| dir.join("info/sparse-checkout").exists());
        let mut skipped = Vec::new();
        let mut assumed = Vec::new();
        for entry in entries {
            if entry.skip_worktree && !self.is_rightly_skipped(entry, is_sparse) {
                skipped.push(entry.path.clone());
            }
            if entry.assume_unchanged && !self.frozen.contains(&entry.path) {
                assumed.push(entry.path.clone());
            }
        }
        self.git.update_index(&["--no-skip-worktree"], &skipped)?;
        self.git.update_index(&["--no-assume-unchanged"], &assumed)
    }

    /// Whether it is outside a sparse checkout, or a link that omghc has pointed at the copy.
    fn is_rightly_skipped(&self, entry: &IndexEntry, is_sparse: bool) -> bool {
        let file = self.git.path(&entry.path);
        if self.tree == WorkingTree::Copy
            && entry.is_link
            && file.read_link().is_ok_and(|to| to.is_absolute())
        {
            return true;
        }
        is_sparse && file.symlink_metadata().is_err()
    }

    fn freeze(&self, entries: &[IndexEntry]) -> Result<()> {
        let grown =
            entries.iter().filter(|entry| !entry.assume_unchanged && self.frozen.contains(&entry.path));
        let paths: Vec<_> = grown.map(|entry| entry.path.clone()).collect();
        self.git.update_index(&["--assume-unchanged"], &paths)
    }

    fn add(&self, flags: &[&str], paths: &[String]) -> Result<()> {
        let add = [&["--literal-pathspecs", "add", "--sparse", "--ignore-errors"], flags].concat();
        let input = git_path::encode(&paths.join("\0"));
        if self.tree != WorkingTree::Copy {
            // It exits 1 for a file that can't be read or a repository with no commit, and adds the rest.
            let added = process::output(self.git.command(&add), &input)?;
            if matches!(added.status.code(), Some(0 | 1)) {
                return Ok(());
            }
        }
        self.git.run_with_input(&add, &input).map(drop)
    }
}
