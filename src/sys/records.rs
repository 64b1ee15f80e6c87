//! The files that a resume needs. Each is synced to disk, and a project's have a backup in `.git/omghc/`.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{IoContext, Project, Result, fs, git_state_dir};

const BACKUPS: &str = "spares";

pub(crate) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).map_err(io::Error::from).or_cannot("write", path)? + "\n";
    fs::write_synced(path, &json)?;
    git_state_dir::counterpart(path, BACKUPS).map_or(Ok(()), |backup| fs::write(&backup, json))
}

/// One that a power cut has left blank is read from its backup. Any other damage is an error.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    fs::read_json(path).or_else(|error| {
        let is_blank = std::fs::read(path).is_ok_and(|bytes| bytes.iter().all(|byte| *byte == 0));
        backup(path).filter(|_| is_blank).map(Some).ok_or(error)
    })
}

pub(crate) fn backup<T: DeserializeOwned>(path: &Path) -> Option<T> {
    fs::read_json(&git_state_dir::counterpart(path, BACKUPS)?).ok()?
}

/// Puts back the missing records in a folder of the project's state, and says whether there were any.
pub(crate) fn restore(project: &Project, dir: &Path) -> Result<bool> {
    let Some(backups) = git_state_dir::counterpart(dir, BACKUPS) else { return Ok(false) };
    let mut has_restored = false;
    for backup in walkdir::WalkDir::new(&backups).into_iter().flatten() {
        let path = dir.join(backup.path().strip_prefix(&backups).unwrap_or(backup.path()));
        if path.extension().is_some_and(|ending| ending == "json")
            && !path.exists()
            && let Ok(Some(record)) = fs::read_json::<serde_json::Value>(backup.path())
        {
            project.runtime_dir("state")?;
            fs::write_json(&path, &record)?;
            has_restored = true;
        }
    }
    Ok(has_restored)
}

/// Where the records of `dir` have their backups.
pub(crate) fn backups_of(dir: &Path) -> Option<PathBuf> {
    git_state_dir::counterpart(dir, BACKUPS)
}

/// For a folder that is removed on purpose, or begins anew.
pub(crate) fn forget_backups(dir: &Path) -> Result<()> {
    git_state_dir::counterpart(dir, BACKUPS).map_or(Ok(()), |backups| fs::remove_dir(&backups).map(drop))
}

/// Removes a folder with its backups, and with the twins of the locks in it.
pub(crate) fn remove_dir(dir: &Path) -> Result<()> {
    forget_backups(dir)?;
    fs::remove_dir(dir)?;
    git_state_dir::twin_of_lock(&dir.join("lock"))
        .map_or(Ok(()), |twin| fs::remove_dir(&twin.with_file_name("")).map(drop))
}
