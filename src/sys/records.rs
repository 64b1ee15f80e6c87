//! The files that a resume needs. Each is synced to disk, and a project's have a spare copy in its shelter.

use std::io;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{IoContext, Project, Result, fs, shelter};

const SPARES: &str = "spares";

pub(crate) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).map_err(io::Error::from).or_cannot("write", path)? + "\n";
    fs::write_synced(path, &json)?;
    shelter::counterpart(path, SPARES).map_or(Ok(()), |spare| fs::write(&spare, json))
}

/// One that a power cut has left blank is read from its spare. Any other damage is an error.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    fs::read_json(path).or_else(|error| {
        let is_blank = std::fs::read(path).is_ok_and(|bytes| bytes.iter().all(|byte| *byte == 0));
        spare(path).filter(|_| is_blank).map(Some).ok_or(error)
    })
}

pub(crate) fn spare<T: DeserializeOwned>(path: &Path) -> Option<T> {
    fs::read_json(&shelter::counterpart(path, SPARES)?).ok()?
}

/// Puts back the missing records in a folder of the project's state, and says whether there were any.
pub(crate) fn restore(project: &Project, dir: &Path) -> Result<bool> {
    let Some(spares) = shelter::counterpart(dir, SPARES) else { return Ok(false) };
    let mut has_restored = false;
    for spare in walkdir::WalkDir::new(&spares).into_iter().flatten() {
        let path = dir.join(spare.path().strip_prefix(&spares).unwrap_or(spare.path()));
        if path.extension().is_some_and(|ending| ending == "json")
            && !path.exists()
            && let Ok(Some(record)) = fs::read_json::<serde_json::Value>(spare.path())
        {
            project.runtime_dir("state")?;
            fs::write_json(&path, &record)?;
            has_restored = true;
        }
    }
    Ok(has_restored)
}

/// For a folder that is removed on purpose, or begins anew.
pub(crate) fn forget_spares(dir: &Path) -> Result<()> {
    shelter::counterpart(dir, SPARES).map_or(Ok(()), |spares| fs::remove_dir(&spares).map(drop))
}

/// Removes a folder with its spares, and with the twins of the locks in it.
pub(crate) fn remove_dir(dir: &Path) -> Result<()> {
    forget_spares(dir)?;
    fs::remove_dir(dir)?;
    shelter::twin_of_lock(&dir.join("lock"))
        .map_or(Ok(()), |twin| fs::remove_dir(&twin.with_file_name("")).map(drop))
}
