//! Files that a worker wrote where git ignores them. They are never merged, so they never count.

use std::collections::BTreeSet;
use std::ops::Bound;

use super::worker_copy::LOCAL_FILES;
use super::{CHECK_COPY, WorkerCopy};
use crate::delivery::Leftovers;
use crate::sys::{Result, fs};
use crate::workspace;

/// The mark that lists the files of which its worker has been told.
pub(super) const TOLD: &str = "told";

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
    pub(crate) fn leftovers(&self) -> Result<Leftovers<'_>> {
        let written = self.changed_ignored_files()?;
        let check_copy = self.repo.worker_copy(CHECK_COPY);
        let mut by_checks = BTreeSet::new();
        if !written.is_empty() && !check_copy.is_unprepared() {
            by_checks.extend(check_copy.changed_ignored_files()?);
        }
        Ok(Leftovers::among(written, &by_checks, &self.git, &self.repo.git))
    }

    /// Those of its leftovers that look like source, and of which its worker has not been told.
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
}
