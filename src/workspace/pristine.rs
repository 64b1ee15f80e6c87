//! Tells the files that are still as git checked them out from all others, without asking git or reading them.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::untracked::changed_at;
use crate::sys::{IoContext, Result, fs};

/// A stamp for each file and folder of a new checkout.
#[derive(Default)]
pub(super) struct Pristine(HashSet<u64>);

impl Pristine {
    /// Of all that is in `root`, but for `.git` and the files in `left_out`, which are named from there.
    pub(super) fn record(root: &Path, left_out: &HashSet<PathBuf>) -> Result<Self> {
        let mut pristine = Self::default();
        let metadata = root.symlink_metadata().or_cannot("read", root)?;
        if let Some(stamp) = stamp(Path::new(""), &metadata) {
            pristine.0.insert(stamp);
            pristine.record_in(root, Path::new(""), left_out).or_cannot("list", root)?;
        }
        Ok(pristine)
    }

    fn record_in(&mut self, root: &Path, folder: &Path, left_out: &HashSet<PathBuf>) -> io::Result<()> {
        for entry in root.join(folder).read_dir()? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            if path.as_os_str() == ".git" || left_out.contains(&path) {
                continue;
            }
            let metadata = entry.metadata()?;
            self.0.extend(stamp(&path, &metadata));
            if metadata.is_dir() {
                self.record_in(root, &path, left_out)?;
            }
        }
        Ok(())
    }

    /// Call it before anybody else works in the checkout.
    pub(super) fn save(&self, file: &Path) -> Result<()> {
        fs::write(file, self.0.iter().flat_map(|stamp| stamp.to_le_bytes()).collect::<Vec<_>>())
    }
}

/// Deletes all in `root` that the saved `stamps` don't vouch for, and gives the bytes that are left.
///
/// A `root` that is not the recorded folder is an error, and is left alone.
pub(super) fn scrub(root: &Path, stamps: &Path) -> Result<u64> {
    let attempt = || {
        let saved = std::fs::read(stamps)?;
        let scrubber = Scrubber {
            root,
            stamps: saved.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect(),
            saved_at: stamps.metadata()?.modified()?,
        };
        if !scrubber.is_pristine(Path::new(""), &root.symlink_metadata()?) {
            return Err(io::Error::other("it was replaced"));
        }
        // First, so that what a kill leaves is taken for nobody's copy.
        fs::remove_dir_by_force(&root.join(".git")).map_err(io::Error::other)?;
        scrubber.scrub(Path::new(""))
    };
    attempt().or_cannot("clean", root)
}

struct Scrubber<'a> {
    root: &'a Path,
    stamps: HashSet<u64>,
    saved_at: SystemTime,
}

impl Scrubber<'_> {
    fn is_pristine(&self, path: &Path, metadata: &Metadata) -> bool {
        // A second write within one tick of the file system's clock leaves the stamp as it is.
        let is_settled = metadata.is_dir() || changed_at(metadata) < self.saved_at;
        is_settled && stamp(path, metadata).is_some_and(|stamp| self.stamps.contains(&stamp))
    }

    fn scrub(&self, folder: &Path) -> io::Result<u64> {
        const BLOCK_BYTES: u64 = 4096;
        let mut bytes = 0;
        for entry in self.root.join(folder).read_dir()? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            let metadata = entry.metadata()?;
            match (self.is_pristine(&path, &metadata), metadata.is_dir()) {
                (true, false) => bytes += metadata.len().max(1).next_multiple_of(BLOCK_BYTES),
                (true, true) => match self.scrub(&path)? {
                    0 => std::fs::remove_dir(entry.path())?,
                    inside => bytes += inside + BLOCK_BYTES,
                },
                (false, false) => std::fs::remove_file(entry.path())?,
                (false, true) => fs::remove_dir_by_force(&entry.path()).map_err(io::Error::other)?,
            }
        }
        Ok(bytes)
    }
}

/// It rests on the time of the last change, which unlike that of modification no program can set.
#[cfg(unix)]
#[allow(clippy::unnecessary_wraps, reason = "Windows has no stamps")]
fn stamp(path: &Path, metadata: &Metadata) -> Option<u64> {
    use std::hash::{DefaultHasher, Hash, Hasher};
    use std::os::unix::fs::MetadataExt;

    let mut hasher = DefaultHasher::new();
    (path.as_os_str(), metadata.ino(), metadata.mode()).hash(&mut hasher);
    if !metadata.is_dir() {
        (metadata.len(), metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
    }
    Some(hasher.finish())
}

/// A program can set each of a file's times there, so nothing vouches for it.
#[cfg(not(unix))]
fn stamp(_path: &Path, _metadata: &Metadata) -> Option<u64> {
    None
}
