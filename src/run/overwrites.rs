//! Watches, over one turn, the user's files that no checkpoint holds, and backs up those that it changes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::backups::{Backup, Backups};
use super::clues::{Author, Clues};
use crate::sys::{Git, Result, TreeId, fs, git_path, records, text};
use crate::workspace::{self, Snapshots};

const MOST_IGNORED_FILES: usize = 1000;
pub(super) const MOST_BYTES_COPIED: u64 = 256 << 20;

/// The files of one run's checkout.
pub(super) struct Overwrites<'a> {
    pub(super) git: &'a Git,
    pub(super) snapshots: &'a Snapshots,
    pub(super) backups: &'a Backups,
}

/// The files before a turn. It is stored, so that a killed turn's changes are found too.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Watch {
    /// `None` between turns.
    turn: Option<Turn>,
    /// Each has a copy, unless there was no room.
    files: BTreeMap<String, Stamp>,
    /// The snapshot of each submodule, by its path from the root.
    submodules: BTreeMap<String, TreeId>,
}

#[derive(Serialize, Deserialize)]
struct Turn {
    round: u32,
    began: SystemTime,
    /// The checkout's snapshot.
    tree: TreeId,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Stamp {
    bytes: u64,
    changed_at: SystemTime,
}

impl Stamp {
    fn of(file: &Path) -> Option<Self> {
        let metadata = file.symlink_metadata().ok()?;
        Some(Self { bytes: metadata.len(), changed_at: workspace::changed_at(&metadata) })
    }
}

/// The ignored and large files that a turn has changed or deleted.
#[derive(Default)]
pub(super) struct Overwritten {
    deleted: Vec<String>,
    deleted_without_copy: Vec<String>,
    /// For the first time in the run.
    pub(super) changed: Vec<String>,
    /// Changed, with no copy.
    pub(super) lost: Vec<String>,
    /// Where the old versions are.
    pub(super) folder: PathBuf,
}

impl Overwritten {
    pub(super) fn describe_deleted(&self) -> Option<String> {
        let mut sentences = Vec::new();
        if !self.deleted.is_empty() {
            sentences.push(format!(
                "files of yours that git does not track are gone: {}. They are kept in {}, for `omghc undo`",
                text::listed(&self.deleted, 8),
                self.folder.display()
            ));
        }
        if !self.deleted_without_copy.is_empty() {
            let files = text::listed(&self.deleted_without_copy, 8);
            sentences
                .push(format!("files of yours that git does not track are gone, and had no backup: {files}"));
        }
        (!sentences.is_empty()).then(|| sentences.join("; "))
    }
}

impl Overwrites<'_> {
    /// Holds what is needed only while the run goes on.
    fn dir(&self) -> PathBuf {
        self.backups.dir().join(".watch")
    }

    fn copy_of(&self, path: &str) -> PathBuf {
        self.dir().join("copies").join(git_path::to_path(path))
    }

    fn watch(&self) -> Watch {
        records::read(&self.dir().join("watch.json")).ok().flatten().unwrap_or_default()
    }

    fn submodule(&self, path: &str) -> Snapshots {
        self.snapshots.of_submodule(path, &self.dir().join(text::digest(path)))
    }

    /// `tree` is the snapshot of the checkout as it is. Gives the large files that there is no room to copy.
    pub(super) fn begin_turn(&self, round: u32, tree: &TreeId, run_began: SystemTime) -> Result<Vec<String>> {
        fs::create_private_dir(self.backups.dir())?;
        let earlier = self.watch();
        let mut watch = Watch::default();
        let mut ignored = self.users_ignored_files(self.snapshots, "", &earlier, run_began)?;
        let mut large = self.snapshots.large_files();
        let mut pending = self.snapshots.submodules()?;
        while let Some(path) = pending.pop() {
            let snapshots = self.submodule(&path);
            // A broken repository in the checkout must not stop the run.
            let Ok(tree) = snapshots.exclude_ignored_once().and_then(|()| snapshots.take()) else { continue };
            let prefix = format!("{path}/");
            ignored.extend(self.users_ignored_files(&snapshots, &prefix, &earlier, run_began)?);
            large.extend(snapshots.large_files().iter().map(|inner| format!("{prefix}{inner}")));
            pending.extend(snapshots.submodules()?.iter().map(|inner| format!("{prefix}{inner}")));
            watch.submodules.insert(path, tree);
        }

        // The small ones at the top come first.
        ignored.sort_by_cached_key(|path| {
            (path.contains('/'), Stamp::of(&self.git.path(path)).map(|file| file.bytes))
        });
        ignored.truncate(MOST_IGNORED_FILES);
        let mut room = MOST_BYTES_COPIED;
        for path in ignored.iter().chain(&large) {
            let Some(stamp) = Stamp::of(&self.git.path(path)) else { continue };
            let fits = stamp.bytes <= room;
            self.renew_copy(path, fits, earlier.files.get(path) == Some(&stamp))?;
            if fits {
                room -= stamp.bytes;
            }
            watch.files.insert(path.clone(), stamp);
        }
        watch.turn = Some(Turn { round, began: SystemTime::now(), tree: tree.clone() });
        records::write(&self.dir().join("watch.json"), &watch)?;
        large.retain(|path| !self.copy_of(path).exists());
        Ok(large)
    }

    fn renew_copy(&self, path: &str, fits: bool, is_unchanged: bool) -> Result<()> {
        let copy = self.copy_of(path);
        if fits && is_unchanged && copy.exists() {
            return Ok(());
        }
        fs::remove(&copy)?;
        // One that can't be read, or that fills the disk, is only watched.
        if fits && workspace::copy_files(&self.git.path(path), &copy).is_err() {
            fs::remove(&copy)?;
        }
        Ok(())
    }

    /// Those of one repository that no tool would make again, each after `prefix`.
    fn users_ignored_files(
        &self,
        snapshots: &Snapshots,
        prefix: &str,
        earlier: &Watch,
        run_began: SystemTime,
    ) -> Result<Vec<String>> {
        let Some(git) = &snapshots.git else { return Ok(Vec::new()) };
        let is_built = |path: &str| {
            path.split('/').rev().skip(1).any(|dir| !dir.starts_with('.') && workspace::may_be_built(dir))
        };
        let is_users = |path: &String| {
            let created = self.git.path(path).metadata().and_then(|file| file.created().or(file.modified()));
            earlier.files.contains_key(path) || created.is_ok_and(|at| at < run_began)
        };
        let excluded = snapshots.excluded()?.paths();
        let mut found = Vec::new();
        for path in workspace::ignored_since(git, &excluded, ..)? {
            let from_root = format!("{prefix}{path}");
            // One that was saved by a rename looks new.
            if !is_built(&path) && (excluded.binary_search(&path).is_ok() || is_users(&from_root)) {
                found.push(from_root);
            }
        }
        Ok(found)
    }

    /// Backs up what the turn has changed, unless that is done. The checkout's last snapshot must be of the files as they are.
    pub(super) fn end_turn(&self, clues: &Clues) -> Result<Overwritten> {
        let mut watch = self.watch();
        let Some(turn) = watch.turn.take() else { return Ok(Overwritten::default()) };
        let folder = Backups::new_folder();
        let mut found = Overwritten { folder: self.backups.dir().join(&folder), ..Overwritten::default() };
        let known = self.backups.paths()?;
        let between = turn.began..SystemTime::now();
        let author_of = |path: &str| {
            let changed_at = Stamp::of(&self.git.path(path)).map(|file| file.changed_at);
            match clues.author(path, changed_at, &between) {
                // Nothing is overwritten by restoring a file that is gone.
                Author::Mixed if changed_at.is_none() => Author::Run,
                author => author,
            }
        };

        let mut changed = Vec::new();
        for (path, stamp) in &watch.files {
            let file = self.git.path(path);
            let now = Stamp::of(&file);
            let copy = self.copy_of(path);
            if now.as_ref() == Some(stamp)
                || workspace::is_same_file(&copy, &file)
                || author_of(path) == Author::User
            {
                continue;
            }
            if !copy.exists() {
                let list = if now.is_none() { &mut found.deleted_without_copy } else { &mut found.lost };
                list.push(path.clone());
                continue;
            }
            workspace::copy_files(&copy, &self.backups.file(&folder, path))?;
            changed.push(path.clone());
            if now.is_none() {
                found.deleted.push(path.clone());
            } else if !known.contains(path) {
                found.changed.push(path.clone());
            }
        }
        changed.extend(self.back_up_from_snapshots(&watch, &turn, &found.folder)?);

        let mut backups = Vec::new();
        for path in changed {
            let author = author_of(&path);
            if author != Author::User {
                let was_there = self.backups.file(&folder, &path).symlink_metadata().is_ok();
                let folder = was_there.then(|| folder.clone());
                backups.push(Backup {
                    is_untracked: watch.files.contains_key(&path),
                    path,
                    round: turn.round,
                    folder,
                    is_unattributed: author != Author::Run,
                });
            }
        }
        self.backups.add(self.git, &backups)?;
        records::write(&self.dir().join("watch.json"), &watch)?;
        Ok(found)
    }

    /// The files that have changed in submodules or have become large. Those that were there before go into `folder`.
    fn back_up_from_snapshots(&self, watch: &Watch, turn: &Turn, folder: &Path) -> Result<Vec<String>> {
        let mut changed = self.snapshots.large_files();
        changed.retain(|path| !watch.files.contains_key(path));
        self.snapshots.export(&turn.tree, &changed, folder)?;

        for (dir, before) in &watch.submodules {
            let snapshots = self.submodule(dir);
            let Ok(mut paths) = snapshots.take().and_then(|now| snapshots.changed(before, &now)) else {
                continue;
            };
            paths.extend(snapshots.large_files());
            let from_root = |path: &String| format!("{dir}/{path}");
            let is_covered =
                |path: &String| watch.files.contains_key(path) || watch.submodules.contains_key(path);
            paths.retain(|path| {
                !is_covered(&from_root(path)) && !self.git.path(&from_root(path)).join(".git").exists()
            });
            let paths = Vec::from_iter(BTreeSet::from_iter(paths));
            snapshots.export(before, &paths, &folder.join(git_path::to_path(dir)))?;
            changed.extend(paths.iter().map(from_root));
        }
        Ok(changed)
    }

    /// For a run that stops: the copies of what has not changed go.
    pub(super) fn close(&self, clues: &Clues) -> Result<()> {
        self.end_turn(clues)?;
        fs::remove_dir_by_force(&self.dir())?;
        // It fails, as it should, when there are backups.
        let _ = std::fs::remove_dir(self.backups.dir());
        Ok(())
    }
}
