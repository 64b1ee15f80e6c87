//! The files of a checkout that git does not track.

use std::path::Path;
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::is_build_output;
use crate::sys::{Git, Globs, Result};

/// What git ignores, from the checkout's root. A folder that is ignored whole is one entry.
pub(super) fn ignored(git: &Git) -> Result<Vec<String>> {
    list(git, &["--ignored", "--exclude-standard", "--directory"])
}

/// What git would offer to add. A new folder is one entry.
pub(crate) fn untracked(git: &Git) -> Result<Vec<String>> {
    list(git, &["--exclude-standard", "--directory", "--no-empty-directory"])
}

/// The files that match `globs`, ignored or not.
pub(super) fn matching(git: &Git, globs: &[String]) -> Result<Vec<String>> {
    if globs.is_empty() {
        return Ok(Vec::new());
    }
    let patterns: Vec<_> = globs.iter().map(|glob| format!("--exclude={}", Globs::normal(glob))).collect();
    list(git, &["--ignored"].into_iter().chain(patterns.iter().map(String::as_str)).collect::<Vec<_>>())
}

fn list(git: &Git, how: &[&str]) -> Result<Vec<String>> {
    let mut paths = git.fields(&[&["ls-files", "-z", "--others"], how].concat())?;
    paths.retain(|path| !path.starts_with(".omghc/"));
    paths.sort();
    paths.dedup_by(|inner, outer| outer.ends_with('/') && inner.starts_with(outer.as_str()));
    Ok(paths.into_iter().map(|path| path.trim_end_matches('/').to_owned()).collect())
}

/// The files, ignored or in `others`, that last changed within `time`. Caches, installations and build output don't count.
pub(crate) fn ignored_since(
    git: &Git,
    others: &[String],
    time: impl std::ops::RangeBounds<SystemTime>,
) -> Result<Vec<String>> {
    let inside = |entry: &DirEntry| entry.path().strip_prefix(git.dir()).unwrap_or(entry.path()).to_owned();
    let is_by_hand = |entry: &DirEntry| {
        let is_dir = entry.file_type().is_dir();
        let is_marked = || is_installation(entry.path()) || entry.path().join("CACHEDIR.TAG").exists();
        !(is_build_output(&inside(entry), is_dir) || is_dir && is_marked())
    };
    let walk = |path: &String| {
        WalkDir::new(git.dir().join(path)).follow_root_links(false).into_iter().filter_entry(is_by_hand)
    };
    let is_new = |entry: &DirEntry| {
        entry.file_type().is_file()
            && entry.path().metadata().is_ok_and(|file| time.contains(&changed_at(&file)))
    };
    let found: Vec<_> = ignored(git)?
        .iter()
        .chain(others)
        .flat_map(walk)
        .flatten()
        .filter(is_new)
        .map(|entry| inside(&entry))
        .collect();
    Ok(found.iter().map(|path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")).collect())
}

pub(super) fn is_installation(dir: &Path) -> bool {
    dir.ends_with("node_modules") || super::python::is_venv(dir)
}

/// A file that was moved or unpacked keeps its time of modification, but not this one.
#[cfg(unix)]
pub(crate) fn changed_at(file: &std::fs::Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    let [seconds, nanos] = [file.ctime(), file.ctime_nsec()].map(i64::unsigned_abs);
    SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(seconds) + std::time::Duration::from_nanos(nanos)
}

#[cfg(not(unix))]
pub(crate) fn changed_at(file: &std::fs::Metadata) -> SystemTime {
    file.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}
