//! Keeps the files that only the work's copy has. They are ignored, so no commit holds them.

use std::collections::BTreeSet;
use std::path::Path;

use crate::sys::{Git, IoContext, Result, fs, git_path, text};

const MAX_FILES_NAMED: usize = 5;

/// Ignored files that were written in a copy, from its root.
pub(crate) struct Leftovers<'a> {
    copy: &'a Git,
    pub(crate) files: Vec<String>,
}

impl<'a> Leftovers<'a> {
    /// Those of `written` that the checks don't write too, and that the user does not have as they are.
    pub(crate) fn among(
        written: Vec<String>,
        by_checks: &BTreeSet<String>,
        copy: &'a Git,
        users: &Git,
    ) -> Self {
        let is_only_here = |path: &String| {
            !by_checks.contains(path) && !fs::is_same_file_content(&copy.path(path), &users.path(path))
        };
        Self { copy, files: written.into_iter().filter(is_only_here).collect() }
    }

    /// Moves them into the folder `place`, and says where they are.
    pub(crate) fn keep_in(&self, place: &Path) -> Result<Vec<String>> {
        let kept_as = |path: &String| place.join(git_path::to_path(path));
        if !self.files.is_empty() {
            fs::create_private_dir(place)?;
        }
        for path in &self.files {
            let (from, to) = (self.copy.path(path), kept_as(path));
            fs::create_parent(&to)?;
            std::fs::rename(&from, &to)
                .or_else(|_| std::fs::copy(&from, &to).map(drop))
                .or_cannot("move", &from)?;
        }
        let mut named: Vec<_> =
            self.files.iter().take(MAX_FILES_NAMED).map(|path| kept_as(path).display().to_string()).collect();
        if let Some(more @ 1..) = self.files.len().checked_sub(MAX_FILES_NAMED) {
            named.push(format!("{} in {}", text::count(more, "more ignored file"), place.display()));
        }
        Ok(named)
    }
}
