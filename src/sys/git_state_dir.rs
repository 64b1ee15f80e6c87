//! A place for a project's locks and backups of records that `git clean` and `git stash` don't reach.

use std::path::{Path, PathBuf};

use super::Project;

/// `omghc/` in git's own folder, which moves with the project. It may not exist.
pub(crate) fn dir(root: &Path) -> PathBuf {
    Project::git_dir(root).map_or_else(|| root.join(".omghc/state/shelter"), |git_dir| git_dir.join("omghc"))
}

/// What stands for `path` in the subfolder `room` of that place. Only a path in `.omghc/state/` has one.
pub(super) fn counterpart(path: &Path, room: &str) -> Option<PathBuf> {
    let state = path.ancestors().find(|dir| dir.ends_with(".omghc/state"))?;
    Some(dir(state.parent()?.parent()?).join(room).join(path.strip_prefix(state).ok()?))
}

/// Its name must not end in `.lock`, which in git's folder means that git has crashed.
pub(super) fn twin_of_lock(path: &Path) -> Option<PathBuf> {
    counterpart(path, "holds").map(|twin| twin.with_extension("hold"))
}
