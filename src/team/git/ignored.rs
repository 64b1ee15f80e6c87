//! Files that a worker wrote where git ignores them. They are never merged, so they never count.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::Path;

use super::worker_copy::LOCAL_FILES;
use super::{CHECK_COPY, WorkerCopy};

use crate::sys::{IoContext, Result, fs, text};
use crate::workspace;

/// The mark that lists the files of which its worker has been told.
pub(super) const TOLD: &str = "told";
const MAX_FILES_NAMED: usize = 5;

impl WorkerCopy<'_> {
    fn changed_ignored_files(&self) -> Result<Vec<String>> {
        let Ok(prepared) = self.mark(LOCAL_FILES).metadata().and_then(|mark| mark.modified()) else {
            return Ok(Vec::new());
        };
        workspace::ignored_since(
            &self.git,
            &self.local_files()?,
            (Bound::Excluded(prepared), Bound::Unbounded),
        )
    }

    /// The ignored files that are neither in the user's checkout as they are here, nor made by the checks.
    pub(crate) fn own_files(&self) -> Result<Vec<String>> {
        let mut files = self.changed_ignored_files()?;
        let check_copy = self.repo.worker_copy(CHECK_COPY);
        if !files.is_empty() && !check_copy.is_unprepared() {
            let made_by_checks = BTreeSet::from_iter(check_copy.changed_ignored_files()?);
            files.retain(|path| !made_by_checks.contains(path));
        }
        files.retain(|path| !fs::is_same_file_content(&self.dir.join(path), &self.repo.git.dir().join(path)));
        Ok(files)
    }

    /// Those of `own_files` that look like source, and of which its worker has not been told.
    pub(crate) fn untold_sources(&self, own_files: &[String]) -> Result<Vec<String>> {
        let told = self.told()?;
        let is_by_hand = |path: &str| !path.split('/').any(workspace::may_be_built);
        Ok(own_files
            .iter()
            .filter(|path| workspace::outline::is_source(path) && is_by_hand(path) && !told.contains(path))
            .cloned()
            .collect())
    }

    pub(crate) fn mark_told(&self, sources: &[String]) -> Result<()> {
        fs::write_json(&self.mark(TOLD), &[&self.told()?, sources].concat())
    }

    fn told(&self) -> Result<Vec<String>> {
        Ok(fs::read_json(&self.mark(TOLD))?.unwrap_or_default())
    }

    /// Moves them out of the copy, and says where they are.
    pub(super) fn keep_own_files(&self) -> Result<Vec<String>> {
        let (files, place) = (self.own_files()?, self.lasting_place("files"));
        for path in &files {
            let (from, to) = (self.dir.join(path), place.join(path));
            fs::create_parent(&to)?;
            std::fs::rename(&from, &to)
                .or_else(|_| std::fs::copy(&from, &to).map(drop))
                .or_cannot("move", &from)?;
        }
        let shown = |path: &Path| path.display().to_string();
        let mut kept: Vec<_> =
            files.iter().take(MAX_FILES_NAMED).map(|path| shown(&place.join(path))).collect();
        if files.len() > MAX_FILES_NAMED {
            kept.push(format!(
                "{} in {}",
                text::count(files.len() - MAX_FILES_NAMED, "more ignored file"),
                shown(&place)
            ));
        }
        Ok(kept)
    }
}
