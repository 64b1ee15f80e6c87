//! The idle copies, and the limits on them. Each is tracked files of the user's commit and installed packages.
//!
//! A slot is a folder with what omghc knows of a copy's files, where no confined agent can reach it. It is in `in-use/`
//! while the files are in a room, and in `idle/` with the files in it. One rename moves it, so it has one holder at a time.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::kept_packages::Installation;
use super::pristine::Pristine;
use super::{location, pristine};
use crate::sys::{IoContext, Lock, Result, fs};

const MAX_IDLE_PER_PROJECT: usize = 6;
/// For all projects together.
const MAX_IDLE_BYTES: u64 = 4 << 30;
const MAX_IDLE_TIME: Duration = Duration::from_hours(7 * 24);

/// Stands for the separator in the name of a room's slot. No folder of copies has one.
const SEPARATOR: char = '+';

/// Beside the folder of copies, and so on its file system.
pub(super) struct Pool {
    copies: PathBuf,
    dir: PathBuf,
}

pub(super) struct Slot(PathBuf);

#[derive(Serialize, Deserialize)]
pub(super) struct Label {
    pub(super) project: PathBuf,
    /// A digest of the settings by which git wrote the files.
    pub(super) settings: String,
    /// No file is older.
    pub(super) first_checkout: SystemTime,
    /// Where the files are while they are in use.
    pub(super) dir: PathBuf,
    #[serde(default)]
    pub(super) installations: Vec<Installation>,
    pub(super) bytes: u64,
    pub(super) used_at: SystemTime,
}

impl Slot {
    pub(super) fn files(&self) -> PathBuf {
        self.0.join("files")
    }

    /// Git's, as it was right after the checkout.
    pub(super) fn index(&self) -> PathBuf {
        self.0.join("index")
    }

    pub(super) fn stamps(&self) -> PathBuf {
        self.0.join("stamps")
    }

    pub(super) fn packages(&self) -> PathBuf {
        self.0.join("packages")
    }

    fn label(&self) -> Option<Label> {
        fs::read_json(&self.0.join("label.json")).ok()?
    }

    pub(super) fn write_label(&self, label: &Label) -> Result<()> {
        fs::write_json(&self.0.join("label.json"), label)
    }

    /// Until it has a new one, the files are not kept.
    pub(super) fn remove_label(&self) -> Result<()> {
        fs::remove(&self.0.join("label.json")).map(drop)
    }

    pub(super) fn remove(&self) -> Result<()> {
        fs::remove_dir_by_force(&self.0)
    }
}

impl Pool {
    pub(super) fn beside(copies: &Path) -> Self {
        let mut name = copies.file_name().unwrap_or_default().to_owned();
        name.push("-pool");
        Self { copies: copies.to_owned(), dir: copies.with_file_name(name) }
    }

    pub(super) fn of_room(room: &Path) -> Self {
        Self::beside(location::root_of(room))
    }

    pub(super) fn dir(&self) -> &Path {
        &self.dir
    }

    /// Held briefly, to make a room or to decide that one is an orphan.
    pub(super) fn lock(&self) -> Result<Lock> {
        fs::create_private_dir(&self.dir)?;
        Lock::acquire(&self.dir.join("lock"))
    }

    pub(super) fn slot_of(&self, room: &Path) -> Slot {
        let inside = room.strip_prefix(&self.copies).unwrap_or(room).to_string_lossy();
        Slot(self.dir.join("in-use").join(inside.replace(std::path::is_separator, &SEPARATOR.to_string())))
    }

    /// The one last used comes first.
    fn idle(&self) -> Result<Vec<(Slot, Option<Label>)>> {
        let mut idle = Vec::new();
        for slot in fs::list(&self.dir.join("idle"))?.into_iter().map(Slot) {
            let label = slot.label();
            idle.push((slot, label));
        }
        idle.sort_by_key(|(_, label)| std::cmp::Reverse(label.as_ref().map(|label| label.used_at)));
        Ok(idle)
    }

    /// The bytes of each idle copy.
    pub(super) fn idle_sizes(&self) -> Result<Vec<u64>> {
        Ok(self.idle()?.into_iter().filter_map(|(_, label)| Some(label?.bytes)).collect())
    }

    /// Makes an idle copy's slot that of `room`, if there is one that fits.
    pub(super) fn claim(&self, room: &Path, project: &Path, settings: &str) -> Result<Option<Label>> {
        let ours = self.slot_of(room);
        fs::create_parent(&ours.0)?;
        for (slot, label) in self.idle()? {
            let fits =
                label.as_ref().is_some_and(|label| label.project == project && label.settings == settings);
            // It fails where another process was faster.
            if fits && std::fs::rename(&slot.0, &ours.0).is_ok() {
                return Ok(label);
            }
        }
        Ok(None)
    }

    /// Takes the untouched tracked files and packages out of `room`, as an idle copy.
    pub(super) fn keep(&self, room: &Path) -> Result<()> {
        let slot = self.slot_of(room);
        // After a kill, a slot that was just claimed may still name its earlier room.
        let Some(label) = slot.label().filter(|label| label.dir.starts_with(room)) else { return Ok(()) };
        // One that an agent has replaced is deleted with the rest.
        let packages = label.installations.iter().filter_map(|kept| kept.move_out(&slot.packages()).ok());
        let bytes =
            packages.sum::<u64>() + Pristine::scrub(&label.dir, &slot.stamps(), &pristine::stamp)?.bytes;
        std::fs::rename(&label.dir, slot.files()).or_cannot("move", &label.dir)?;
        slot.write_label(&Label { bytes, used_at: SystemTime::now(), ..label })?;
        self.move_into("idle", &slot.0)?;
        self.trim(None)
    }

    /// Removes the idle copies that are beyond a limit, those of projects that are gone, and those of `unwanted`.
    pub(super) fn trim(&self, unwanted: Option<&Path>) -> Result<()> {
        let mut kept: Vec<Label> = Vec::new();
        for (slot, label) in self.idle()? {
            match label {
                Some(label) if is_within_limits(&label, &kept) && Some(&*label.project) != unwanted => {
                    kept.push(label);
                }
                _ => self.discard(&slot.0),
            }
        }
        self.empty_trash();
        Ok(())
    }

    /// For the holder of [`Self::lock`].
    pub(super) fn discard_slots_without_room(&self) -> Result<()> {
        for slot in fs::list(&self.dir.join("in-use"))? {
            let room = slot.file_name().unwrap_or_default().to_string_lossy().replacen(SEPARATOR, "/", 1);
            if !self.copies.join(room).exists() {
                self.discard(&slot);
            }
        }
        Ok(())
    }

    /// Takes a folder away in one step, unless another process just has. [`Self::trim`] deletes it.
    pub(super) fn discard(&self, folder: &Path) {
        let _ = self.move_into("trash", folder);
    }

    fn move_into(&self, place: &str, folder: &Path) -> Result<()> {
        let to = self.dir.join(place).join(uuid::Uuid::new_v4().simple().to_string());
        fs::create_parent(&to)?;
        std::fs::rename(folder, &to).or_cannot("move", folder)
    }

    fn empty_trash(&self) {
        for folder in fs::list(&self.dir.join("trash")).unwrap_or_default() {
            // Another process may be at it too. The next one takes what is left.
            let _ = fs::remove_dir_by_force(&folder);
        }
    }
}

fn is_within_limits(label: &Label, kept: &[Label]) -> bool {
    let of_project = kept.iter().filter(|other| other.project == label.project).count();
    let bytes = kept.iter().map(|other| other.bytes).sum::<u64>() + label.bytes;
    let idle_time = label.used_at.elapsed().unwrap_or_default();
    of_project < MAX_IDLE_PER_PROJECT
        && bytes <= MAX_IDLE_BYTES
        && idle_time <= MAX_IDLE_TIME
        && label.project.exists()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_idle_copies_stay_within_the_limits() {
        let home = tempfile::tempdir().unwrap();
        let pool = Pool::beside(&home.path().join("copies"));
        let add = |project: &Path, bytes, hours| {
            let label = Label {
                project: project.to_owned(),
                settings: String::new(),
                first_checkout: SystemTime::UNIX_EPOCH,
                dir: PathBuf::new(),
                installations: Vec::new(),
                bytes,
                used_at: SystemTime::now() - Duration::from_hours(hours),
            };
            Slot(pool.dir.join(format!("idle/{bytes}"))).write_label(&label).unwrap();
        };
        (1..=7).for_each(|number| add(home.path(), number, number));
        add(&pool.dir, MAX_IDLE_BYTES, 10);
        add(&pool.dir, 20, 7 * 24 - 1);
        add(&pool.dir, 30, 7 * 24 + 1);
        add(&home.path().join("deleted"), 40, 0);
        pool.trim(None).unwrap();
        assert_eq!(pool.idle_sizes().unwrap(), [1, 2, 3, 4, 5, 6, 20]);
    }
}
