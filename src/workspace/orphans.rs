//! Removes the copies that nobody will come back for, and measures those that stay.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::pool::Pool;
use super::untracked::changed_at;
use super::{copy, location};
use crate::sys::{Env, Lock, Project, Result, fs};

/// Removes the copies that a kill has left, those of projects that are gone, and the idle ones beyond the limits.
pub(crate) fn sweep(env: &Env, project: &Project) -> Result<()> {
    let root = location::root(env, project)?;
    let pool = Pool::beside(&root);
    if !root.exists() && !pool.dir().exists() {
        return Ok(());
    }
    let deciding = pool.lock()?;
    for folder in fs::list(&root)?.iter().filter(|folder| folder.is_dir()) {
        discard_if_abandoned(&pool, folder)?;
    }
    pool.discard_slots_without_room()?;
    drop(deciding);

    for folder in fs::list(&root)? {
        for room in location::rooms(&folder).iter().filter(|room| has_lost_project(room)) {
            strip_or_remove(room)?;
        }
    }
    pool.trim(None)
}

/// Removes all of a project's idle copies.
pub(crate) fn remove_idle_copies(env: &Env, project: &Project) -> Result<()> {
    Pool::beside(&location::root(env, project)?).trim(Some(&project.root))
}

/// No agent works in a copy for a hook or a check, so nothing there is worth keeping.
fn discard_if_abandoned(pool: &Pool, folder: &Path) -> Result<()> {
    let judges_lock = folder.with_extension("lock");
    if judges_lock.exists() {
        if let Some(_lock) = Lock::try_acquire(&judges_lock)? {
            pool.discard(folder);
        }
    } else if location::store(folder).exists() && !Lock::is_held(&location::lock_file(folder)) {
        pool.discard(folder);
    }
    Ok(())
}

fn has_lost_project(room: &Path) -> bool {
    location::project_of(room).is_some_and(|project| matches!(project.try_exists(), Ok(false)))
}

/// A project that is gone may only have moved, and a copy may hold the last of its work.
fn strip_or_remove(room: &Path) -> Result<()> {
    let (Some(dir), Some(ready_at)) = (location::copy_in(room), copy::ready_at(room)) else { return Ok(()) };
    if copy::is_stripped(room) {
        return Ok(());
    }
    let mut entries = WalkDir::new(dir).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    let is_touched = entries.any(|entry| {
        let metadata = entry.ok().and_then(|entry| entry.path().symlink_metadata().ok());
        metadata.is_none_or(|metadata| changed_at(&metadata) > ready_at)
    });
    if is_touched {
        return copy::strip_clones(room);
    }
    fs::remove_dir_by_force(room)?;
    // It fails, as it should, when something else is there.
    let _ = std::fs::remove_dir(room.with_file_name(""));
    Ok(())
}

/// The space that the copies of all projects take.
pub(crate) struct DiskUsage {
    pub(crate) dir: PathBuf,
    /// With the files that were kept from copies.
    pub(crate) bytes_in_use: u64,
    /// The bytes of each idle copy.
    pub(crate) idle: Vec<u64>,
    /// The copies whose project is gone.
    pub(crate) without_project: Vec<PathBuf>,
}

impl DiskUsage {
    pub(crate) fn measure(env: &Env, project: &Project) -> Result<Self> {
        let dir = location::root(env, project)?;
        let files = WalkDir::new(&dir).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let rooms = fs::list(&dir)?.into_iter().flat_map(|folder| location::rooms(&folder));
        Ok(Self {
            bytes_in_use: files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum(),
            idle: Pool::beside(&dir).idle_sizes()?,
            without_project: rooms.filter(|room| has_lost_project(room)).collect(),
            dir,
        })
    }
}
