//! The files of a checkout that git does not track.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::build_output::is_build_output;
use super::excluded::Excluded;
use super::outline;
use crate::ecosystems::{cmake, python, table};
use crate::sys::{Git, Globs, Result, git_path};

/// What git ignores, from the checkout's root. A folder that is ignored whole is one entry.
pub(crate) fn ignored(git: &Git) -> Result<Vec<String>> {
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

/// The files, ignored or in `others`, that last changed within `time`. Installations and marked caches don't count,
/// and of other build output only source files do.
pub(crate) fn ignored_since(
    git: &Git,
    others: &[String],
    time: impl std::ops::RangeBounds<SystemTime>,
) -> Result<Vec<String>> {
    changed_within(git, &[&ignored(git)?[..], others].concat(), time)
}

/// The same, where `paths` has what is [`ignored`] too.
pub(crate) fn changed_within(
    git: &Git,
    paths: &[String],
    time: impl std::ops::RangeBounds<SystemTime>,
) -> Result<Vec<String>> {
    let mut roots: BTreeSet<_> = paths.iter().map(|path| path.trim_end_matches('/').to_owned()).collect();
    roots.extend(Excluded::of_copy(git)?.paths());

    let is_marked =
        |dir: &Path| is_installation(dir) || dir.join("CACHEDIR.TAG").exists() || cmake::is_build_folder(dir);
    let mut found = BTreeSet::new();
    for root in roots.iter().map(|path| git.path(path)) {
        // A list may name `target/debug`, whose mark is in `target`.
        if root.ancestors().skip(1).take_while(|dir| *dir != git.dir()).any(is_marked) {
            continue;
        }
        let is_open = |entry: &DirEntry| !(entry.file_type().is_dir() && is_marked(entry.path()));
        for entry in WalkDir::new(root).follow_root_links(false).into_iter().filter_entry(is_open).flatten() {
            let inside = entry.path().strip_prefix(git.dir()).unwrap_or(entry.path());
            let path = git_path::from_path(inside);
            let is_by_hand = outline::is_source(&path) || !is_build_output(inside, false);
            let is_new = || entry.path().metadata().is_ok_and(|file| time.contains(&changed_at(&file)));
            if entry.file_type().is_file() && is_by_hand && is_new() {
                found.insert(path);
            }
        }
    }
    Ok(found.into_iter().collect())
}

pub(super) fn is_installation(dir: &Path) -> bool {
    dir.ends_with("node_modules") || python::is_venv(dir) || table::is_installation(dir)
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
