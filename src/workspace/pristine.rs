//! Tells the files that are still as omghc put them into a copy from all others, without asking git or reading them.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::untracked::changed_at;
use crate::sys::{IoContext, Result, fs, in_shares};

const BLOCK_BYTES: u64 = 4096;

/// Gives a number that changes whenever the file or folder does, or `None` for one that is never to be kept. The path is
/// from the root.
pub(super) type Stamper<'a> = &'a (dyn Fn(&Path, &Metadata) -> Option<u64> + Sync);

/// A stamp for each file and folder in a root.
#[derive(Default)]
pub(super) struct Pristine {
    stamps: HashSet<u64>,
    /// When each folder that was scrubbed last changed.
    folders: HashMap<PathBuf, SystemTime>,
    /// Of what the scrub has left.
    pub(super) bytes: u64,
}

/// One folder's entries that have a stamp.
#[derive(Default)]
struct Listed {
    stamps: Vec<u64>,
    folders: Vec<(PathBuf, SystemTime)>,
    bytes: u64,
}

impl Pristine {
    /// Adds what has been put into `root` since it was scrubbed, or all that is there. `.git` is left out.
    pub(super) fn record(mut self, root: &Path, stamper: Stamper) -> Result<Self> {
        let metadata = root.symlink_metadata().or_cannot("read", root)?;
        let Some(stamp) = stamper(Path::new(""), &metadata) else { return Ok(Self::default()) };
        self.stamps.insert(stamp);
        // A new file that this misses has no stamp, and so is only written again next time.
        let has_changed = |(folder, at): &(&PathBuf, &SystemTime)| {
            root.join(folder).symlink_metadata().is_ok_and(|now| now.is_dir() && changed_at(&now) != **at)
        };
        let mut level = vec![PathBuf::new()];
        level.extend(self.folders.iter().filter(has_changed).map(|(folder, _)| folder.clone()));
        while !level.is_empty() {
            for listed in
                in_shares(&std::mem::take(&mut level), |folder| list(root, folder, stamper, |_, _| Ok(())))
            {
                let listed = listed.or_cannot("list", root)?;
                self.stamps.extend(listed.stamps);
                let folders = listed.folders.into_iter().map(|(folder, _)| folder);
                level.extend(folders.filter(|folder| !self.folders.contains_key(folder)));
            }
        }
        Ok(self)
    }

    /// The next scrub deletes it.
    pub(super) fn leave_out(&mut self, root: &Path, path: &Path, stamper: Stamper) {
        if let Some(stamp) = root.join(path).symlink_metadata().ok().and_then(|file| stamper(path, &file)) {
            self.stamps.remove(&stamp);
        }
    }

    /// Call it before anybody else works in the root.
    pub(super) fn save(&self, file: &Path) -> Result<()> {
        fs::write(
            file,
            self.stamps.iter().map(|stamp| stamp.to_le_bytes()).collect::<Vec<_>>().as_flattened(),
        )
    }

    /// Deletes all in `root` that the stamps in `file` don't vouch for, and gives the rest.
    ///
    /// A `root` that is not the recorded folder is an error, and is left alone.
    pub(super) fn scrub(root: &Path, file: &Path, stamper: Stamper) -> Result<Self> {
        let attempt = || {
            let saved = std::fs::read(file)?;
            let saved: HashSet<_> = saved.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
            let saved_at = file.metadata()?.modified()?;
            let vouched = |path: &Path, metadata: &Metadata| {
                // A second write within one tick of the file system's clock leaves the stamp as it is.
                let is_settled = metadata.is_dir() || changed_at(metadata) < saved_at;
                stamper(path, metadata).filter(|stamp| is_settled && saved.contains(stamp))
            };
            if vouched(Path::new(""), &root.symlink_metadata()?).is_none() {
                return Err(io::Error::other("it was replaced"));
            }
            // First, so that what a kill leaves is taken for nobody's copy.
            fs::remove_dir_by_force(&root.join(".git")).map_err(io::Error::other)?;
            Self::keep_only(root, &vouched)
        };
        attempt().or_cannot("clean", root)
    }

    fn keep_only(root: &Path, vouched: Stamper) -> io::Result<Self> {
        let mut kept = Self::default();
        let mut without_files = Vec::new();
        let mut level = vec![PathBuf::new()];
        while !level.is_empty() {
            let folders = std::mem::take(&mut level);
            for (listed, folder) in
                in_shares(&folders, |folder| list(root, folder, vouched, delete)).into_iter().zip(folders)
            {
                let listed = listed?;
                if listed.bytes == 0 && kept.folders.contains_key(&folder) {
                    without_files.push(folder);
                }
                kept.bytes += listed.bytes + BLOCK_BYTES;
                kept.stamps.extend(listed.stamps);
                level.extend(listed.folders.iter().map(|(folder, _)| folder.clone()));
                kept.folders.extend(listed.folders);
            }
        }
        for folder in without_files.iter().rev() {
            match std::fs::remove_dir(root.join(folder)) {
                Ok(()) => drop(kept.folders.remove(folder)),
                Err(cause) if cause.kind() == io::ErrorKind::DirectoryNotEmpty => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(kept)
    }
}

fn list(
    root: &Path,
    folder: &Path,
    stamper: Stamper,
    without_stamp: fn(&Path, &Metadata) -> io::Result<()>,
) -> io::Result<Listed> {
    let mut listed = Listed::default();
    for entry in root.join(folder).read_dir()? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        let metadata = entry.metadata()?;
        let Some(stamp) = stamper(&path, &metadata).filter(|_| path.as_os_str() != ".git") else {
            without_stamp(&entry.path(), &metadata)?;
            continue;
        };
        listed.stamps.push(stamp);
        if metadata.is_dir() {
            listed.folders.push((path, changed_at(&metadata)));
        } else {
            listed.bytes += metadata.len().max(1).next_multiple_of(BLOCK_BYTES);
        }
    }
    Ok(listed)
}

fn delete(path: &Path, metadata: &Metadata) -> io::Result<()> {
    if metadata.is_dir() {
        fs::remove_dir_by_force(path).map_err(io::Error::other)
    } else {
        std::fs::remove_file(path)
    }
}

/// It rests on the time of the last change, which unlike that of modification no program can set.
#[cfg(unix)]
#[allow(clippy::unnecessary_wraps, reason = "Windows has no stamps")]
pub(super) fn stamp(path: &Path, metadata: &Metadata) -> Option<u64> {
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
pub(super) fn stamp(_path: &Path, _metadata: &Metadata) -> Option<u64> {
    None
}
