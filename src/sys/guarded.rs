//! Files that a confined process can write and must not: they are recorded first, and put back.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use super::{IoContext, Result};

static GUARDS: Mutex<BTreeMap<uuid::Uuid, Recording>> = Mutex::new(BTreeMap::new());
static RUNS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

thread_local! {
    static IS_CHANGING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Debug, PartialEq)]
enum Entry {
    Folder,
    File(Vec<u8>, fs::Permissions),
    Link(PathBuf),
    Other,
}

/// What to guard in `checkout`.
#[derive(Debug, Default)]
pub(crate) struct Guarded {
    pub(crate) checkout: PathBuf,
    /// With all that they hold. One that is missing stays so.
    pub(crate) paths: Vec<PathBuf>,
    /// Folders in which only the records count.
    pub(crate) runs: Vec<PathBuf>,
    /// Folders that must get no new link, through which omghc would write elsewhere.
    pub(crate) linkless: Vec<PathBuf>,
    /// Keeps what is replaced, since the user may have written it.
    pub(crate) aside: PathBuf,
}

#[derive(Debug)]
struct Recording {
    of: Guarded,
    entries: BTreeMap<PathBuf, Entry>,
    changed: BTreeSet<PathBuf>,
}

/// Puts the files back when it ends.
#[derive(Debug)]
pub(crate) struct Guard(uuid::Uuid);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Notes the folder of a run that this process works on.
pub(crate) fn note_run(folder: &Path) {
    locked(&RUNS).insert(folder.to_owned());
}

pub(crate) fn runs() -> Vec<PathBuf> {
    locked(&RUNS).iter().cloned().collect()
}

/// For use before git runs in `dir`.
pub(super) fn put_back(dir: &Path) -> Result<()> {
    let mut guards = locked(&GUARDS);
    if guards.is_empty() {
        return Ok(());
    }
    let dir = dunce::canonicalize(dir).unwrap_or_else(|_| dir.to_owned());
    guards.values_mut().filter(|guard| dir.starts_with(&guard.of.checkout)).try_for_each(Recording::put_back)
}

/// Makes a change of omghc's own to `path`, which stays.
pub(super) fn own_change<T>(path: &Path, change: impl FnOnce() -> Result<T>) -> Result<T> {
    if IS_CHANGING.get() {
        return change();
    }
    let mut guards = locked(&GUARDS);
    let mut concerned: Vec<_> = guards.values_mut().filter(|guard| guard.of.covers(path)).collect();
    if concerned.is_empty() {
        drop(guards);
        return change();
    }
    concerned.iter_mut().try_for_each(|guard| guard.put_back_at(path))?;
    IS_CHANGING.set(true);
    let result = change();
    IS_CHANGING.set(false);
    for guard in concerned {
        guard.entries.retain(|other, _| !is_related(other, path));
        guard.entries.extend(guard.of.read(path));
    }
    result
}

impl Guard {
    pub(crate) fn begin(of: Guarded) -> Result<Self> {
        put_back(&of.checkout)?;
        let (id, mut guards) = (uuid::Uuid::new_v4(), locked(&GUARDS));
        guards.insert(id, Recording { entries: of.read(&of.checkout), of, changed: BTreeSet::new() });
        Ok(Self(id))
    }

    /// A warning, if anything had to be put back.
    pub(crate) fn finish(self) -> Result<Option<String>> {
        let mut guards = locked(&GUARDS);
        let Some(mut recording) = guards.remove(&self.0) else { return Ok(None) };
        recording.put_back()?;
        let Recording { of, changed, .. } = recording;
        let name = |path: &PathBuf| path.strip_prefix(&of.checkout).unwrap_or(path).display().to_string();
        Ok((!changed.is_empty()).then(|| {
            format!(
                "confined work may not change {}, so that was undone; what was written is kept in {}",
                super::text::listed(&changed.iter().map(name).collect::<Vec<_>>(), 6),
                of.aside.display()
            )
        }))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let mut guards = locked(&GUARDS);
        if let Some(mut recording) = guards.remove(&self.0) {
            // Another error is already on its way.
            let _ = recording.put_back();
        }
    }
}

/// Whether one holds the other.
fn is_related(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

impl Guarded {
    fn covers(&self, path: &Path) -> bool {
        self.paths.iter().chain(&self.runs).chain(&self.linkless).any(|root| is_related(root, path))
    }

    fn counts(&self, path: &Path, kind: walkdir::FileType) -> bool {
        let is_record = path.extension().is_some_and(|ending| ending == "json");
        kind.is_symlink()
            || self.paths.iter().any(|root| is_related(root, path))
            || self
                .runs
                .iter()
                .any(|run| run.starts_with(path) || path.starts_with(run) && (is_record || kind.is_dir()))
    }

    /// What is above and inside `at`. It follows no link, so nothing outside the checkout is ever written.
    fn read(&self, at: &Path) -> BTreeMap<PathBuf, Entry> {
        let mut entries = BTreeMap::new();
        let wanted = |found: &walkdir::DirEntry| is_related(found.path(), at) && self.covers(found.path());
        let walk = walkdir::WalkDir::new(&self.checkout).into_iter().filter_entry(wanted);
        for found in
            walk.flatten().filter(|found| found.depth() > 0 && self.counts(found.path(), found.file_type()))
        {
            if let Ok(entry) = Entry::read(found.path()) {
                entries.insert(found.into_path(), entry);
            }
        }
        entries
    }
}

impl Entry {
    fn read(path: &Path) -> io::Result<Self> {
        let metadata = path.symlink_metadata()?;
        Ok(if metadata.is_dir() {
            Self::Folder
        } else if metadata.is_symlink() {
            Self::Link(fs::read_link(path)?)
        } else if metadata.is_file() {
            fs::read(path).map_or(Self::Other, |bytes| Self::File(bytes, metadata.permissions()))
        } else {
            Self::Other
        })
    }

    fn create(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::Folder => fs::create_dir(path),
            Self::File(bytes, permissions) => {
                let mut file = fs::File::create_new(path)?;
                io::Write::write_all(&mut file, bytes)?;
                file.set_permissions(permissions.clone())
            }
            #[cfg(unix)]
            Self::Link(target) => std::os::unix::fs::symlink(target, path),
            _ => Ok(()),
        }
    }
}

impl Recording {
    fn put_back(&mut self) -> Result<()> {
        self.put_back_at(&self.of.checkout.clone())
    }

    fn put_back_at(&mut self, at: &Path) -> Result<()> {
        if !self.of.checkout.is_dir() {
            return Ok(());
        }
        let found = self.of.read(at);
        // A run whose folder was swept away notices that itself.
        let is_swept = |path: &Path| {
            self.of.runs.iter().any(|run| path.starts_with(run) && run.symlink_metadata().is_err())
        };
        for (path, entry) in found.iter().rev() {
            let recorded = self.entries.get(path);
            if recorded == Some(entry) || *entry == Entry::Folder && recorded.is_none() {
                continue;
            }
            if let Entry::File(bytes, _) = entry {
                let kept = self.of.aside.join(path.strip_prefix(&self.of.checkout).unwrap_or(path));
                let _ = fs::create_dir_all(kept.with_file_name("")).and_then(|()| fs::write(kept, bytes));
            }
            let removed =
                if *entry == Entry::Folder { fs::remove_dir_all(path) } else { fs::remove_file(path) };
            removed.or_cannot("put back", path)?;
            self.changed.insert(path.clone());
        }
        for (path, entry) in &self.entries {
            if is_related(path, at) && found.get(path) != Some(entry) && !is_swept(path) {
                entry.create(path).or_cannot("put back", path)?;
                self.changed.extend((*entry != Entry::Folder).then(|| path.clone()));
            }
        }
        Ok(())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn omghcs_own_changes_stay_and_follow_no_new_link() {
        let root = tempfile::tempdir().unwrap();
        let [checkout, outside, aside] = ["project", "outside", "aside"].map(|name| root.path().join(name));
        let run = checkout.join("run");
        let [record, log] = ["run.json", "events.jsonl"].map(|name| run.join(name));
        crate::sys::fs::write(&record, "first").unwrap();
        let guard =
            Guard::begin(Guarded { checkout, runs: vec![run], aside: aside.clone(), ..Guarded::default() })
                .unwrap();

        crate::sys::fs::write(&record, "second").unwrap();
        fs::write(&record, "forged").unwrap();
        std::os::unix::fs::symlink(&outside, &log).unwrap();
        crate::sys::fs::append(&log, "event").unwrap();

        assert!(guard.finish().unwrap().unwrap().contains("run/run.json"));
        let read = |path| fs::read_to_string(path).unwrap();
        assert_eq!([record, log, aside.join("run/run.json")].map(read), ["second", "event", "forged"]);
        assert!(!outside.exists());
    }
}
