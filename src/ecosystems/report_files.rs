//! The files that one run of a check has written.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::sys::{Globs, IoContext, Result, fs};

pub(super) struct ReportFiles<'a> {
    pub(super) temp_dir: &'a Path,
    pub(super) checkout: &'a Path,
    /// By the file system's clock, which may lag.
    pub(super) began: SystemTime,
}

impl ReportFiles<'_> {
    /// Those in the run's own folder, in the order of their names.
    pub(super) fn in_temp_dir(&self, extension: &str) -> Result<Vec<PathBuf>> {
        let mut files = fs::list(self.temp_dir)?;
        files.retain(|file| file.extension().is_some_and(|kind| kind == extension));
        files.sort();
        Ok(files)
    }

    /// Those in the checkout that match. It walks the whole checkout.
    pub(super) fn in_checkout(&self, globs: &[impl AsRef<str>]) -> Result<Vec<PathBuf>> {
        let globs = Globs::new(globs)?;
        let may_hold_reports = |entry: &walkdir::DirEntry| {
            ![".git", "node_modules"].iter().any(|name| entry.file_name() == *name)
        };
        let is_report = |path: &PathBuf| {
            let is_new = || path.metadata().and_then(|file| file.modified()).is_ok_and(|at| at >= self.began);
            globs.matches(path.strip_prefix(self.checkout).unwrap_or(path)) && path.is_file() && is_new()
        };
        let walk = walkdir::WalkDir::new(self.checkout).sort_by_file_name().into_iter();
        Ok(walk
            .filter_entry(may_hold_reports)
            .flatten()
            .map(walkdir::DirEntry::into_path)
            .filter(is_report)
            .collect())
    }

    /// The checkout's root with a separator, which must not be part of a name.
    pub(super) fn root(&self) -> String {
        format!("{}{}", self.checkout.display(), std::path::MAIN_SEPARATOR)
    }
}

pub(super) fn read_text(file: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&std::fs::read(file).or_cannot("read", file)?).into_owned())
}
