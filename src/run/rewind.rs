//! Taking a run's files back to a checkpoint.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Record;
use super::authorship::Clues;
use super::authorship::Seen;
use super::checkpoints::UNDO;
use super::{Checkpoints, active};
use crate::config::Context;
use crate::sys::{Error, Lock, Result, fs};

#[derive(Debug, Default)]
pub(crate) struct Undone {
    pub(crate) restored: Vec<String>,
    /// Those of them that also held something of the user's.
    pub(crate) mixed: Vec<String>,
}

/// The round that the files were taken back to, now and before the last undo.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Position {
    round: Option<u32>,
    earlier: Option<u32>,
}

impl Checkpoints {
    /// Puts the files that the run changed back as they were after `round`, or with `None` as they were before
    /// the last undo. What they held is kept first.
    pub(crate) fn undo(&self, context: &Context, round: Option<u32>, only_lists: bool) -> Result<Undone> {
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
        let paths = self.snapshots.changed(&target, &seen.tree)?;
        let hidden = self.ignored_in_the_way(&target, &seen.tree)?;
        let mut mixed: Vec<_> =
            paths.iter().filter(|path| round.is_some() && seen.mixed.contains(*path)).cloned().collect();
        mixed.extend(hidden.clone());
        if only_lists {
            return Ok(Undone { restored: paths, mixed });
        }
        let was = self.position()?;
        let earlier = if paths.is_empty() { was.earlier } else { was.round };
        fs::write_json(&self.position_file(), &Position { round: round.or(was.earlier), earlier })?;
        if paths.is_empty() {
            return Ok(Undone::default());
        }
        git.run_on_paths(&["add", "--force"], &hidden)?;
        self.save(&format!("{UNDO}{}", undos + 1))?;
        // After a kill halfway, the files that are put back must not pass for the user's edits.
        self.look(&Clues::default(), true)?;
        let restored = self.restore(&target, paths);
        self.look(&Clues::default(), false)?;
        Ok(Undone { restored: restored?, mixed })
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
            let is_taken = |place: &&Path| {
                git.dir()
                    .join(place)
                    .symlink_metadata()
                    .is_ok_and(|there| *place == Path::new(path) || !there.is_dir())
            };
            found.extend(
                Path::new(path).ancestors().find(is_taken).map(|place| place.to_string_lossy().into_owned()),
            );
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
        let large = crate::workspace::large_files(&self.folder);
        files.retain(|path| !(large.contains(path) || ignored.contains(path) && seeming_new.contains(path)));
        git.run_on_paths(&restore, &files)?;
        rules.append(&mut files);
        Ok(rules)
    }
}
