//! A team's folder, and the files in it.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::sys::{Project, Result, fs};

/// Where one team's files are. They may not exist yet.
#[derive(Debug, Clone)]
pub(crate) struct Team {
    pub(crate) name: String,
    pub(crate) dir: PathBuf,
    pub(super) project: Project,
}

pub(super) fn json_files(dir: &Path) -> Result<impl Iterator<Item = PathBuf> + use<>> {
    Ok(fs::list(dir)?.into_iter().filter(|path| path.extension().is_some_and(|ending| ending == "json")))
}

pub(super) fn read_folder<T: DeserializeOwned>(dir: &Path) -> Result<Vec<T>> {
    json_files(dir)?.filter_map(|path| fs::read_json(&path).transpose()).collect()
}

/// The present time, as the files hold it.
pub(crate) fn now() -> String {
    crate::sys::time::iso(jiff::Timestamp::now())
}
