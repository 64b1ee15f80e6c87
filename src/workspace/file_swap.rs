//! Replaces files of a checkout by renames. The new ones are written first, so a full disk tears none, and going back
//! needs no space.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::sys::{Git, IoContext, Result, fs, git_path, text};

/// By path, the digest of the new file. `None` for one that is deleted.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct FileSwap(BTreeMap<String, Option<String>>);

impl FileSwap {
    /// Writes `paths` as `tree` has them into the folder `staging`. The checkout is not touched.
    pub(super) fn prepare(git: &Git, staging: &Path, tree: &str, paths: &[String]) -> Result<Self> {
        fs::remove_dir_by_force(staging)?;
        if paths.is_empty() {
            return Ok(Self::default());
        }
        fs::create_private_dir(staging)?;
        fs::create_dir(&staging.join("old"))?;
        let present =
            super::export::write_files(git, &staging.join("index"), tree, paths, &staging.join("new"))?;
        let mut swap = Self(paths.iter().map(|path| (path.clone(), None)).collect());
        for path in present {
            match digest(&new_file(staging, &path)) {
                Some(digest) => swap.0.insert(path, Some(digest)),
                // A submodule is moved by git.
                None => swap.0.remove(&path),
            };
        }
        Ok(swap)
    }

    pub(super) fn apply(&self, git: &Git, staging: &Path) -> Result<()> {
        // The deleted ones go first, since a new file may take the place of their folder.
        let (deleted, written): (Vec<_>, Vec<_>) =
            self.0.iter().enumerate().partition(|(_, (_, new))| new.is_none());
        for (number, (path, new)) in deleted.into_iter().chain(written) {
            let file = git.path(path);
            if file.symlink_metadata().is_ok_and(|there| !there.is_dir()) {
                move_file(&file, &old_file(staging, number))?;
            }
            match new {
                Some(_) => move_file(&new_file(staging, path), &file)?,
                None => remove_empty_parents(&file),
            }
        }
        Ok(())
    }

    /// From any point of [`Self::apply`]. A file that has been edited since stays.
    pub(super) fn take_back(&self, git: &Git, staging: &Path) -> Result<()> {
        for (path, new) in &self.0 {
            let file = git.path(path);
            let was_placed = new.is_some() && new_file(staging, path).symlink_metadata().is_err();
            if was_placed && digest(&file) == *new {
                move_file(&file, &new_file(staging, path))?;
                remove_empty_parents(&file);
            }
        }
        for (number, path) in self.0.keys().enumerate() {
            let (old, file) = (old_file(staging, number), git.path(path));
            if old.symlink_metadata().is_ok() && file.symlink_metadata().is_err() {
                move_file(&old, &file)?;
            }
        }
        Ok(())
    }
}

fn new_file(staging: &Path, path: &str) -> PathBuf {
    staging.join("new").join(git_path::to_path(path))
}

fn old_file(staging: &Path, number: usize) -> PathBuf {
    staging.join("old").join(number.to_string())
}

/// `None` for what is neither a file nor a link.
fn digest(file: &Path) -> Option<String> {
    if let Ok(target) = std::fs::read_link(file) {
        return Some(text::digest(target.as_os_str().as_encoded_bytes()));
    }
    std::fs::read(file).ok().map(text::digest)
}

fn move_file(from: &Path, to: &Path) -> Result<()> {
    fs::create_parent(to)?;
    std::fs::rename(from, to).or_cannot("move", from)
}

pub(super) fn remove_empty_parents(file: &Path) {
    // Each fails, as it should, unless it is empty.
    let _ = file.ancestors().skip(1).try_for_each(std::fs::remove_dir);
}
