//! A file of the user's in which a workflow marks its progress.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use super::job::Job;
use crate::run::Record;
use crate::sys::Result;

/// Each attempt marks a copy of its own, and a mark is no reason to start tracking the file.
pub(super) trait ProgressFile: Debug + Sync {
    /// `None` when this job has none.
    fn path(&self, job: &Job) -> Result<Option<PathBuf>>;

    /// Has the job mark this file from now on.
    fn set_path(&self, job: &mut Job, path: &Path) -> Result<()>;

    /// Marks in the job's file what the attempt has marked in its own.
    fn update_from(&self, job: &Job, attempt: &Record) -> Result<()>;
}

#[derive(Debug)]
pub(super) struct NoProgressFile;

impl ProgressFile for NoProgressFile {
    fn path(&self, _: &Job) -> Result<Option<PathBuf>> {
        Ok(None)
    }

    fn set_path(&self, _: &mut Job, _: &Path) -> Result<()> {
        Ok(())
    }

    fn update_from(&self, _: &Job, _: &Record) -> Result<()> {
        Ok(())
    }
}
