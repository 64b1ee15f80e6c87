//! Every change that setup makes goes through here, to be backed up, recorded and reported, or only reported.

use std::path::{Path, PathBuf};

use super::record::Installation;
use super::report::{Action, Change, Report};
use crate::sys::{Env, Error, ErrorKind, Lock, Result, fs, text};

pub(super) struct Changes<'a> {
    pub(super) env: &'a Env,
    pub(super) dry_run: bool,
    record: Installation,
    report: Report,
    _lock: Option<Lock>,
}

impl<'a> Changes<'a> {
    pub(super) fn begin(env: &'a Env, dry_run: bool) -> Result<Self> {
        let lock = (!dry_run).then(|| Lock::acquire(&env.state_dir().join("setup.lock"))).transpose()?;
        Ok(Self { env, dry_run, record: Installation::read(env)?, report: Report::default(), _lock: lock })
    }

    pub(super) fn finish(self) -> Report {
        self.report
    }

    /// Runs one part, and goes on if it fails.
    pub(super) fn attempt(&mut self, part: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = part(self) {
            self.report.failures.push(error);
        }
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.report.notes.push(note.into());
    }

    pub(super) fn next_step(&mut self, step: impl Into<String>) {
        let step = step.into();
        if !self.report.next_steps.contains(&step) {
            self.report.next_steps.push(step);
        }
    }

    pub(super) fn edited_files(&self) -> Vec<PathBuf> {
        self.record.files.keys().cloned().collect()
    }

    /// Writes a file or folder that is omghc's alone.
    pub(super) fn own(
        &mut self,
        path: &Path,
        detail: &str,
        write: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let action = if path.exists() { Action::Update } else { Action::Create };
        if !self.dry_run {
            write()?;
        }
        self.log(action, path, detail, None);
        Ok(())
    }

    /// Removes a file or folder that is omghc's alone.
    pub(super) fn remove_own(&mut self, path: &Path, detail: &str) -> Result<()> {
        if path.exists() {
            if !self.dry_run {
                if path.is_dir() { fs::remove_dir(path) } else { fs::remove(path) }?;
            }
            self.log(Action::Remove, path, detail, None);
        }
        Ok(())
    }

    /// Removes omghc's own files from a folder that it shares, as one change.
    pub(super) fn remove_own_files(&mut self, dir: &Path, files: &[PathBuf], detail: &str) -> Result<()> {
        self.own(dir, detail, || files.iter().try_for_each(|file| fs::remove(file).map(drop)))
    }

    /// Edits or creates one of the user's files, in a way that [`Self::revert`] undoes. Says whether it changed.
    pub(super) fn edit(
        &mut self,
        path: &Path,
        detail: &str,
        add: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<bool> {
        let saved = read(path)?;
        let old = saved.as_deref().unwrap_or_default();
        let new = add(old)?;
        if new == old {
            return Ok(false);
        }
        let new_dirs: Vec<_> = path.ancestors().skip(1).take_while(|dir| !dir.exists()).collect();
        let backup = self.replace(path, saved.as_deref(), Some(&new), detail)?;
        self.record.created_dirs.extend(new_dirs.into_iter().map(Path::to_owned));
        let edited = self.record.files.entry(path.to_owned()).or_default();
        edited.created |= saved.is_none();
        if edited.digest != text::digest(old) {
            edited.original = backup;
        }
        edited.digest = text::digest(new);
        self.save().map(|()| true)
    }

    /// Takes omghc's part out with `strip`. A file that nobody has touched since setup gets its very bytes back.
    pub(super) fn revert(
        &mut self,
        path: &Path,
        detail: &str,
        strip: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let edited = self.record.files.get(path).cloned();
        if let Some(saved) = read(path)? {
            let untouched = edited.as_ref().filter(|edited| edited.digest == text::digest(&saved));
            let original = untouched.and_then(|edited| read(edited.original.as_ref()?).ok()?);
            let new = strip(original.as_ref().unwrap_or(&saved))?;
            let keep = edited.as_ref().is_some_and(|edited| !edited.created);
            self.shrink(path, &saved, &new, keep, detail)?;
        }
        if edited.is_some() && !self.dry_run {
            self.record.files.remove(path);
            for dir in path.ancestors().skip(1) {
                if self.record.created_dirs.contains(dir)
                    && (std::fs::remove_dir(dir).is_ok() || !dir.exists())
                {
                    self.record.created_dirs.remove(dir);
                }
            }
            self.save()?;
        }
        Ok(())
    }

    /// Takes out for good what another program put into a file. The file goes if nothing is left.
    pub(super) fn clean(
        &mut self,
        path: &Path,
        detail: &str,
        strip: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let Some(saved) = read(path)? else { return Ok(()) };
        self.shrink(path, &saved, &strip(&saved)?, false, detail)
    }

    /// Moves a folder's files to the backups, as one change.
    pub(super) fn retire(&mut self, dir: &Path, files: &[PathBuf], detail: &str) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let backup = self.backup_path(dir, dir.as_os_str().as_encoded_bytes());
        for file in files.iter().filter(|_| !self.dry_run) {
            let Some(saved) = read(file)? else { continue };
            fs::write_private(&backup.join(file.strip_prefix(dir).unwrap_or(file)), saved)?;
            fs::remove(file)?;
            // Only an empty folder goes.
            let _ = file.parent().map(std::fs::remove_dir);
        }
        self.log(Action::Update, dir, detail, (!self.dry_run).then_some(backup));
        Ok(())
    }

    fn shrink(&mut self, path: &Path, saved: &[u8], new: &[u8], keep: bool, detail: &str) -> Result<()> {
        if new != saved {
            let left: Vec<_> = new.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
            let is_empty = matches!(left.as_slice(), b"" | b"{}" | br#"{"version":1}"#);
            self.replace(path, Some(saved), (keep || !is_empty || path.is_symlink()).then_some(new), detail)?;
        }
        Ok(())
    }

    /// `None` is no file. Returns the backup.
    fn replace(
        &mut self,
        path: &Path,
        old: Option<&[u8]>,
        new: Option<&[u8]>,
        detail: &str,
    ) -> Result<Option<PathBuf>> {
        if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(Error::new(ErrorKind::Io, format!("{} is read-only", path.display()))
                .with_hint("make it writable and try again"));
        }
        let mut backup = None;
        if !self.dry_run {
            if let Some(old) = old {
                fs::write_private(backup.insert(self.backup_path(path, old)), old)?;
            }
            new.map_or_else(|| fs::remove(path).map(drop), |new| fs::write(path, new))?;
        }
        let action = match (old, new) {
            (None, _) => Action::Create,
            (_, None) => Action::Remove,
            _ => Action::Update,
        };
        self.log(action, path, detail, backup.clone());
        Ok(backup)
    }

    /// Named by contents, so that no backup replaces a different one.
    fn backup_path(&self, path: &Path, contents: &[u8]) -> PathBuf {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = format!("{}.{}", name.trim_start_matches('.'), text::digest(contents));
        self.env.state_dir().join("backups").join(name)
    }

    fn log(&mut self, action: Action, path: &Path, detail: &str, backup: Option<PathBuf>) {
        self.report.changes.push(Change { action, path: path.to_owned(), detail: detail.to_owned(), backup });
    }

    fn save(&self) -> Result<()> {
        if self.dry_run { Ok(()) } else { self.record.save(self.env) }
    }
}

/// A file's bytes, in whatever encoding.
pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    fs::open(path)?.map(|file| fs::read_bytes(file, path)).transpose()
}
