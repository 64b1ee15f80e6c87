//! What the user must not miss once a run has ended.

use std::path::Path;

use super::backups::{Backup, Backups};
use super::{ActiveRun, Record};
use crate::sys::{git_path, text};

const FILES_WITH_A_COMMAND: usize = 5;

impl ActiveRun<'_> {
    /// For work that is delivered, whose result a failed removal must not change.
    pub(crate) fn clean_up(&self, remove: impl FnOnce() -> crate::sys::Result<()>) {
        // On Windows, a folder that a process works in can't be removed.
        crate::sys::process::stop_tagged(&self.record().owner());
        if let Err(error) = remove() {
            self.warn(&format!("the run's copies were not all removed: {error}"));
        }
    }

    /// Keeps `message` for the closing summary and the report.
    pub(crate) fn warn(&self, message: &str) {
        let message = self.secrets.redact(message);
        if self.record().warnings.contains(&message) {
            return;
        }
        if self.update(|record| record.warnings.push(message.clone())).is_err() {
            self.notice(message);
        }
    }
}

impl Record {
    pub(crate) fn all_warnings(&self) -> Vec<String> {
        [self.overwrite_warnings(), self.warnings.clone()].concat()
    }

    /// Of the ignored and large files that differ from their backups now, so restoring one ends its warning.
    pub(crate) fn overwrite_warnings(&self) -> Vec<String> {
        let (Some(root), Some(checkout)) = (&self.project_root, &self.edits) else { return Vec::new() };
        let backups = Backups::of(root, &self.refs);
        let overwritten = match backups.overwritten(checkout) {
            Ok(overwritten) => overwritten,
            Err(error) => return vec![error.to_string()],
        };
        let all = if overwritten.iter().any(|backup| backup.is_unattributed) { " --all" } else { "" };
        let undo = format!("`omghc undo {}{all}`", self.handle());

        let (first, rest) = overwritten.split_at(overwritten.len().min(FILES_WITH_A_COMMAND));
        let describe = |Backup { path, folder, .. }: &Backup| {
            let file = checkout.join(git_path::to_path(path));
            let fate = if file.exists() { "overwritten" } else { "deleted" };
            let copy = format!("cp {} {}", quoted(&backups.file(folder.as_ref()?, path)), quoted(&file));
            Some(format!(
                "your {path}, which git does not track, was {fate}. `{copy}` restores it; {undo} also reverts the work"
            ))
        };
        let mut warnings: Vec<_> = first.iter().filter_map(describe).collect();
        if !rest.is_empty() {
            let paths: Vec<_> = rest.iter().map(|backup| backup.path.clone()).collect();
            warnings.push(format!("{undo} also restores {}", text::listed(&paths, 8)));
        }
        warnings
    }
}

fn quoted(path: &Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}
