//! Taking a run's files back to a checkpoint.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::authorship::Seen;
use super::backups::Backup;
use super::checkpoints::UNDO;
use super::clues::Clues;
use super::{Checkpoints, Record, active};
use crate::config::Context;
use crate::sys::{Error, Lock, Result, fs, text};

/// What an undo is asked to do.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rewind {
    /// Back to the files after this round, or with `None` to those before the last undo.
    pub(crate) round: Option<u32>,
    pub(crate) only_lists: bool,
    /// Also the files whose changes may as well be the user's.
    pub(crate) takes_unattributed: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Undone {
    pub(crate) restored: Vec<String>,
    /// Those that were left, since nothing shows that the run changed them.
    pub(crate) unattributed: Vec<String>,
    pub(crate) warnings: Vec<String>,
    /// What became of the branch.
    pub(crate) notes: Vec<String>,
}

/// The round that the files were taken back to, now and before the last undo.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Position {
    round: Option<u32>,
    earlier: Option<u32>,
}

impl Checkpoints {
    /// Puts the files that the run changed back. What they held is kept first.
    pub(crate) fn undo(&self, context: &Context, rewind: Rewind) -> Result<Undone> {
        let round = rewind.round;
        let git = self.git()?;
        let _editing: Lock = active::lock_checkout(&context.project, git.dir())?;
        self.round(0)?;
        let seen = self.close_stopped(context)?;
        let undos = self.names()?.iter().filter(|name| name.starts_with(UNDO)).count();
        let target = match round {
            Some(round) => self.round(round)?,
            None => self
                .find(&format!("{UNDO}{undos}"))?
                .ok_or_else(|| Error::not_found(format!("{} has not been undone", self.run)))?,
        };
        let mut paths = self.snapshots.changed(&target, &seen.tree)?;
        let mut backups = self.backups.differing(git.dir(), round)?;
        let mut unattributed = BTreeSet::new();
        if round.is_some() && !rewind.takes_unattributed {
            unattributed.extend(paths.iter().filter(|path| seen.unattributed.contains(*path)).cloned());
            unattributed.extend(backups.iter().filter(|old| old.is_unattributed).map(|old| old.path.clone()));
            // Git's own log has shown that the agent wiped these.
            for path in self.stored::<Vec<String>>("wiped")?.unwrap_or_default() {
                unattributed.remove(&path);
            }
        }
        paths.retain(|path| !unattributed.contains(path));
        backups.retain(|backup| !unattributed.contains(&backup.path));

        let large = self.snapshots.large_files();
        let mut hidden = self.ignored_in_the_way(&target, &seen.tree)?;
        hidden.retain(|path| !large.contains(path) && !unattributed.contains(path));
        let mut mixed: Vec<_> =
            paths.iter().filter(|path| round.is_some() && seen.mixed.contains(*path)).cloned().collect();
        mixed.extend(hidden.clone());
        mixed.extend(self.backups.edited_since(git, &backups)?);
        let committed = if round.is_some() { self.still_in_head(&seen.committed)? } else { Vec::new() };
        let unattributed = Vec::from_iter(unattributed);
        let warnings = warnings(&mixed, &unattributed, &committed);
        if rewind.only_lists {
            return Ok(Undone {
                restored: with_backups(paths, &backups),
                unattributed,
                warnings,
                notes: Vec::new(),
            });
        }

        fs::refuse_held_files(with_backups(paths.clone(), &backups).iter().map(|path| git.path(path)))?;
        let has_nothing = paths.is_empty() && backups.is_empty();
        let was = self.position()?;
        let earlier = if has_nothing { was.earlier } else { was.round };
        fs::write_json(&self.position_file(), &Position { round: round.or(was.earlier), earlier })?;
        if has_nothing {
            return Ok(Undone { restored: Vec::new(), unattributed, warnings, notes: Vec::new() });
        }
        git.run_on_paths(&["add", "--force"], &hidden)?;
        self.save(&format!("{UNDO}{}", undos + 1))?;
        // After a kill halfway, the files that are put back must not pass for the user's edits.
        self.look(&Clues::default(), true)?;
        let restored = self.restore_with_backups(&target, paths, &backups);
        self.look(&Clues::default(), false)?;
        Ok(Undone { restored: restored?, unattributed, warnings, notes: Vec::new() })
    }

    fn restore_with_backups(
        &self,
        target: &str,
        mut paths: Vec<String>,
        backups: &[Backup],
    ) -> Result<Vec<String>> {
        self.backups.restore(self.git()?, backups)?;
        if !backups.is_empty() {
            // A file that had grown large is in the snapshots again, and may have been changed before it grew.
            let changed = self.snapshots.changed(target, &self.snapshots.take()?)?;
            let wanted = BTreeSet::from_iter(with_backups(paths, backups));
            paths = changed.into_iter().filter(|path| wanted.contains(path)).collect();
        }
        Ok(with_backups(self.restore(target, paths)?, backups))
    }

    pub(super) fn still_in_head(&self, paths: &BTreeSet<String>) -> Result<Vec<String>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let git = self.git()?;
        // HEAD may have no commit by now.
        let files_of =
            |commit: &str| git.fields(&["ls-tree", "-r", "-z", "--name-only", commit]).unwrap_or_default();
        // The agent may have deleted a tracked file, and committed it again.
        let first_head = self.stored::<Option<String>>("first_head")?.flatten();
        let tracked_before = BTreeSet::from_iter(first_head.as_deref().map(files_of).unwrap_or_default());
        let mut tracked = files_of("HEAD");
        tracked.retain(|path| paths.contains(path) && !tracked_before.contains(path));
        Ok(tracked)
    }

    /// What the run has stored under `key`.
    fn stored<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        Record::read(&self.folder)?.map_or(Ok(None), |record| record.load(key))
    }

    fn close_stopped(&self, context: &Context) -> Result<Seen> {
        let killed =
            Record::read(&self.folder)?.filter(|record| !record.has_team()).map(|record| record.in_flight);
        self.close(&Clues::after_kill(&context.env, killed.unwrap_or_default()))
    }

    /// Takes the last checkpoint of a run that was killed, unless another is editing the checkout.
    pub(crate) fn close_killed(&self, context: &Context) -> Result<()> {
        let Ok(_editing) = active::lock_checkout(&context.project, self.git()?.dir()) else { return Ok(()) };
        self.round(0).and_then(|_| self.close_stopped(context)).map(drop)
    }

    /// What no snapshot has, and restoring `target` would overwrite.
    pub(crate) fn ignored_in_the_way(&self, target: &str, now: &str) -> Result<Vec<String>> {
        let git = self.git()?;
        let coming = git.fields(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-renames",
            "--diff-filter=A",
            now,
            target,
        ])?;
        let mut found = BTreeSet::new();
        for path in &coming {
            let is_file =
                |place: &&str| git.path(place).symlink_metadata().is_ok_and(|there| !there.is_dir());
            if git.path(path).symlink_metadata().is_ok() {
                found.insert(path.clone());
            } else {
                found.extend(
                    path.match_indices('/').map(|(end, _)| &path[..end]).find(is_file).map(str::to_owned),
                );
            }
        }
        Ok(found.into_iter().collect())
    }

    /// Calls `rewind` with the round that an undo has gone back to, once.
    pub(crate) fn follow_undo(&self, rewind: impl FnOnce(u32) -> Result<()>) -> Result<()> {
        self.undone_to()?.map_or(Ok(()), rewind)?;
        fs::remove(&self.position_file()).map(drop)
    }

    pub(super) fn undone_to(&self) -> Result<Option<u32>> {
        Ok(self.position()?.round)
    }

    fn position(&self) -> Result<Position> {
        Ok(fs::read_json(&self.position_file())?.unwrap_or_default())
    }

    fn position_file(&self) -> std::path::PathBuf {
        self.folder.join("undone.json")
    }

    /// Makes `paths` as they are in `source`, and gives those that it did. The last snapshot must be of the tree as
    /// it is now.
    pub(crate) fn restore(&self, source: &str, paths: Vec<String>) -> Result<Vec<String>> {
        let git = self.git()?;
        let restore = ["restore", &format!("--source={source}"), "--staged", "--worktree"];
        let (mut rules, mut files): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| path.rsplit('/').next() == Some(".gitignore"));
        git.run_on_paths(&restore, &rules)?;
        // A file such as `.env` is not new just because the work took it out of `.gitignore`.
        let ignored = git.fields(&["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"])?;
        let seeming_new =
            git.fields(&["diff-index", "--cached", "-z", "--name-only", "--diff-filter=A", source])?;
        let [ignored, seeming_new] = [ignored, seeming_new].map(BTreeSet::from_iter);
        let large = self.snapshots.large_files();
        files.retain(|path| !(large.contains(path) || ignored.contains(path) && seeming_new.contains(path)));
        git.run_on_paths(&restore, &files)?;
        rules.append(&mut files);
        Ok(rules)
    }
}

fn with_backups(paths: Vec<String>, backups: &[Backup]) -> Vec<String> {
    let mut all = paths;
    let known = BTreeSet::from_iter(all.clone());
    all.extend(backups.iter().map(|backup| backup.path.clone()).filter(|path| !known.contains(path)));
    all
}

fn warnings(mixed: &[String], unattributed: &[String], committed: &[String]) -> Vec<String> {
    let mut warnings = Vec::new();
    if !mixed.is_empty() {
        let files = text::listed(mixed, 20);
        warnings.push(format!(
            "your own edits can't be separated from the run's, so any are undone too in {files}"
        ));
    }
    if !unattributed.is_empty() {
        let files = text::listed(unattributed, 20);
        warnings.push(format!(
            "these may be your changes and not the run's, so they stay unless you add `--all`: {files}"
        ));
    }
    if !committed.is_empty() {
        let files = text::listed(committed, 20);
        warnings.push(format!(
            "the agent committed untracked files of yours, which stay, and so does its commit: {files}"
        ));
    }
    warnings
}
