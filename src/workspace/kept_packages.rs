//! The installed packages of an idle copy: those files that have changed neither there nor in the user's checkout.
//!
//! Caches and build output are never kept, since a build may have put the values of `.env` into them.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::cloning::{in_packages, may_hold_paths};
use super::pristine::{self, Pristine};
use super::untracked::changed_at;
use crate::sys::{IoContext, Result, fs, text};

/// The clone of a `node_modules` or a virtual environment.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Installation {
    /// The user's.
    pub(super) source: PathBuf,
    pub(super) clone: PathBuf,
    /// By the file system's clock. A source file that has changed since may differ from its clone.
    pub(super) cloned_after: SystemTime,
}

impl Installation {
    /// `store` has the idle files and the stamps of all of a copy's installations.
    fn idle_files(&self, store: &Path) -> PathBuf {
        store.join(text::digest(self.source.as_os_str().as_encoded_bytes()))
    }

    fn stamps(&self, store: &Path) -> PathBuf {
        self.idle_files(store).with_extension("stamps")
    }

    /// Puts what is still good of an idle copy's files in place. Cloning adds the rest.
    pub(super) fn move_in(&self, store: &Path) -> Option<Pristine> {
        let idle = self.idle_files(store);
        let kept = self.scrub(&idle, store).ok()?;
        fs::create_parent(&self.clone).ok()?;
        std::fs::rename(&idle, &self.clone).ok()?;
        Some(kept)
    }

    /// For a clone that is whole. `kept` is what [`Self::move_in`] gave.
    pub(super) fn record(&self, kept: Pristine) -> Result<Pristine> {
        kept.record(&self.clone, &|path, file| self.stamp(path, file))
    }

    pub(super) fn save(&self, pristine: &Pristine, store: &Path) -> Result<()> {
        pristine.save(&self.stamps(store))
    }

    /// Takes the unchanged files out of the copy, and gives their bytes.
    pub(super) fn move_out(&self, store: &Path) -> Result<u64> {
        let bytes = self.scrub(&self.clone, store)?.bytes;
        std::fs::rename(&self.clone, self.idle_files(store)).or_cannot("move", &self.clone)?;
        Ok(bytes)
    }

    fn scrub(&self, root: &Path, store: &Path) -> Result<Pristine> {
        Pristine::scrub(root, &self.stamps(store), &|path, file| self.stamp(path, file))
    }

    /// Of the clone and its source together.
    fn stamp(&self, path: &Path, clone: &Metadata) -> Option<u64> {
        let named = Path::new(self.source.file_name()?).join(path);
        let is_own_code = clone.is_file() && !may_hold_paths(&named);
        if !(clone.is_dir() || is_own_code) || in_packages(&named).is_some_and(is_hidden) {
            return None;
        }
        let source = self.source.join(path).symlink_metadata().ok()?;
        if clone.is_file() && changed_at(&source) >= self.cloned_after {
            return None;
        }
        let mut hasher = DefaultHasher::new();
        (pristine::stamp(path, clone)?, pristine::stamp(path, &source)?).hash(&mut hasher);
        Some(hasher.finish())
    }
}

/// Tools keep what they generate in such places: `.cache`, `.vite`, `.prisma`. In `.pnpm` are the packages themselves.
fn is_hidden(path: &Path) -> bool {
    let is_hidden = |name: &[u8]| (name.starts_with(b".") && name != b".pnpm") || name.ends_with(b".env");
    path.iter().any(|name| is_hidden(name.as_encoded_bytes()))
}
