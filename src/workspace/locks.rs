//! Clears what a killed git has left in a copy's repository.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::submodules;
use crate::sys::{Git, Result, fs};

/// Removes every lock of a copy and its submodules. No git may be running there.
pub(crate) fn unlock(copy: &Git, git_dir: &Path) -> Result<()> {
    // A hook's own files, such as a `yarn.lock`, are not git's.
    let is_gits = |entry: &DirEntry| entry.depth() != 1 || entry.file_name() != "hooks";
    for entry in WalkDir::new(git_dir).follow_root_links(false).into_iter().filter_entry(is_gits).flatten() {
        let is_lock = entry.path().extension().is_some_and(|ending| ending == "lock")
            || entry.file_name() == "packed-refs.new";
        if is_lock && entry.file_type().is_file() {
            fs::remove(entry.path())?;
        }
    }
    for submodule in submodules::paths(copy)?.iter().map(|path| copy.inside(copy.path(path))) {
        if submodules::is_present(&submodule) {
            unlock(&submodule, &submodule.dir().join(".git"))?;
        }
    }
    Ok(())
}
