//! The old versions of the files that a run has changed and no checkpoint holds: ignored ones, large ones and those
//! in submodules. They may be secret or huge, so they are plain files in a private folder, and never git's objects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::sys::{Git, IoContext, Result, fs, git_path, git_state_dir, records, text};
use crate::workspace;

/// Stands for the round after the last. What it "overwrote" is the run's result, which an undo has set aside.
const AFTER_LAST_ROUND: u32 = u32::MAX;

#[derive(Debug, Clone)]
pub(super) struct Backups {
    dir: PathBuf,
}

/// A file as it was before a change.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Backup {
    pub(super) path: String,
    pub(super) round: u32,
    /// The folder in which `path` is kept. `None` if there was no such file.
    pub(super) folder: Option<String>,
    /// The change may as well be the user's.
    pub(super) is_unattributed: bool,
    /// An ignored or large file of the user's, which git could not give back.
    #[serde(default)]
    pub(super) is_untracked: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Journal {
    /// Oldest first.
    changes: Vec<Backup>,
    /// What the last undo overwrote.
    undone: Vec<Backup>,
    /// Each file's time of modification when the run or an undo last wrote it.
    written: BTreeMap<String, SystemTime>,
}

impl Journal {
    fn note_written(&mut self, git: &Git, backups: &[Backup]) {
        for Backup { path, .. } in backups {
            self.written.extend(modified(git, path).map(|at| (path.clone(), at)));
        }
    }
}

fn modified(git: &Git, path: &str) -> Option<SystemTime> {
    git.path(path).symlink_metadata().ok()?.modified().ok()
}

impl Backups {
    /// Of the run whose checkpoints are under `refs`.
    pub(super) fn of(project_root: &Path, refs: &str) -> Self {
        let name = refs.rsplit('/').next().unwrap_or_default();
        Self { dir: git_state_dir::dir(project_root).join("kept").join(name) }
    }

    pub(super) fn dir(&self) -> &Path {
        &self.dir
    }

    pub(super) fn remove(&self) -> Result<()> {
        fs::remove_dir_by_force(&self.dir)
    }

    /// The name of a folder for more of them.
    pub(super) fn new_folder() -> String {
        text::digest(uuid::Uuid::new_v4())[..8].to_owned()
    }

    pub(super) fn file(&self, folder: &str, path: &str) -> PathBuf {
        self.dir.join(folder).join(git_path::to_path(path))
    }

    fn journal(&self) -> Result<Journal> {
        Ok(records::read(&self.dir.join("journal.json"))?.unwrap_or_default())
    }

    fn save(&self, journal: &Journal) -> Result<()> {
        fs::create_private_dir(&self.dir)?;
        records::write(&self.dir.join("journal.json"), journal)
    }

    pub(super) fn paths(&self) -> Result<BTreeSet<String>> {
        Ok(self.journal()?.changes.into_iter().map(|backup| backup.path).collect())
    }

    pub(super) fn add(&self, git: &Git, backups: &[Backup]) -> Result<()> {
        if backups.is_empty() {
            return Ok(());
        }
        let mut journal = self.journal()?;
        // The run has gone on, so what an undo set aside is no longer its result.
        journal.changes.retain(|backup| backup.round != AFTER_LAST_ROUND);
        journal.changes.extend_from_slice(backups);
        journal.note_written(git, backups);
        self.save(&journal)
    }

    /// The user's ignored and large files that are not as they were before the run.
    pub(super) fn overwritten(&self, checkout: &Path) -> Result<Vec<Backup>> {
        let mut backups = self.differing(checkout, Some(0))?;
        backups.retain(|backup| backup.is_untracked && backup.folder.is_some());
        Ok(backups)
    }

    /// What to restore for the files to be as they were after `round`, or with `None` before the last undo.
    pub(super) fn differing(&self, checkout: &Path, round: Option<u32>) -> Result<Vec<Backup>> {
        let journal = self.journal()?;
        let mut wanted = journal.undone;
        if let Some(round) = round {
            let mut earliest = BTreeMap::<String, Backup>::new();
            for backup in journal.changes.into_iter().filter(|backup| backup.round > round) {
                let is_unattributed = backup.is_unattributed;
                earliest.entry(backup.path.clone()).or_insert(backup).is_unattributed |= is_unattributed;
            }
            wanted = earliest.into_values().collect();
        }
        let present = |backup: &Backup| checkout.join(git_path::to_path(&backup.path));
        wanted.retain(|backup| match &backup.folder {
            Some(folder) => !workspace::is_same_file(&self.file(folder, &backup.path), &present(backup)),
            None => present(backup).symlink_metadata().is_ok(),
        });
        Ok(wanted)
    }

    /// The paths of those whose files the user has edited since.
    pub(super) fn edited_since(&self, git: &Git, backups: &[Backup]) -> Result<Vec<String>> {
        let written = self.journal()?.written;
        let is_edited = |path: &String| modified(git, path).is_some_and(|at| written.get(path) != Some(&at));
        Ok(backups.iter().map(|backup| backup.path.clone()).filter(is_edited).collect())
    }

    /// Puts `backups` in place, and keeps what was there for a redo.
    pub(super) fn restore(&self, git: &Git, backups: &[Backup]) -> Result<()> {
        let mut journal = self.journal()?;
        if backups.is_empty() && journal.undone.is_empty() {
            return Ok(());
        }
        let folder = Self::new_folder();
        journal.undone.clear();
        for Backup { path, .. } in backups {
            let is_there = git.path(path).symlink_metadata().is_ok();
            if is_there {
                workspace::copy_files(&git.path(path), &self.file(&folder, path))?;
            }
            let present = Backup {
                path: path.clone(),
                round: AFTER_LAST_ROUND,
                folder: is_there.then(|| folder.clone()),
                is_unattributed: false,
                is_untracked: false,
            };
            if !journal.changes.iter().any(|change| change.round == AFTER_LAST_ROUND && change.path == *path)
            {
                journal.changes.push(present.clone());
            }
            journal.undone.push(present);
        }
        // Nothing is overwritten until the journal knows where it is kept.
        self.save(&journal)?;

        for backup in backups {
            let file = git.path(&backup.path);
            if file.is_dir() && !file.is_symlink() {
                std::fs::remove_dir_all(&file).or_cannot("remove", &file)?;
            } else {
                fs::remove(&file)?;
            }
        }
        for backup in backups {
            if let Some(folder) = &backup.folder {
                workspace::copy_files(&self.file(folder, &backup.path), &git.path(&backup.path))?;
            }
        }
        journal.note_written(git, backups);
        self.save(&journal)
    }
}
