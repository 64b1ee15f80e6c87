//! Makes a stored path lead into the project that it is read in, which may have been moved or duplicated since.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sys::Project;

/// The root of the project whose state holds a run's `folder`.
pub(super) fn root_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|dir| dir.ends_with(".omghc/state/runs"))?.ancestors().nth(3)
}

/// The root that a run of release 1.1.0 was stored under, as far as its directory and its checkout tell.
pub(super) fn guess_root(root: &Path, dir: &Path, edits: Option<&Path>) -> PathBuf {
    if dir.starts_with(root) {
        root.to_owned()
    } else if dir.exists() {
        Project::find(dir).root
    } else {
        edits.unwrap_or(dir).to_owned()
    }
}

pub(super) struct Move<'a> {
    pub(super) from: &'a Path,
    pub(super) to: &'a Path,
}

impl Move<'_> {
    fn inside(&self, path: &Path) -> Option<PathBuf> {
        let rest = path.strip_prefix(self.from).ok()?;
        Some(self.to.components().chain(rest.components()).collect())
    }

    /// A linked worktree or a true copy that belongs to the original is not the duplicate's to work in.
    pub(super) fn directory(&self, dir: &Path) -> PathBuf {
        let dir = self.inside(dir).unwrap_or_else(|| dir.to_owned());
        let Project { root, checkout, .. } = Project::find(&dir);
        let is_foreign = root != self.to && (root == self.from || root != checkout);
        if is_foreign { self.to.to_owned() } else { dir }
    }

    /// Each text that is a path in the project, such as a job's task list.
    pub(super) fn paths_in(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Some(moved) = self.inside(Path::new(text)) {
                    *text = moved.to_string_lossy().into_owned();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.paths_in(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.paths_in(field)),
            _ => {}
        }
    }
}
