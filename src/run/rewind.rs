//! Taking a run's files back to a checkpoint, and telling its changes from the user's.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::checkpoints::{END, UNDO};
use super::{Checkpoints, active};
use crate::config::Context;
use crate::sys::{Error, Lock, Result, fs};

const FROM_STDIN: [&str; 2] = ["--pathspec-from-file=-", "--pathspec-file-nul"];

#[derive(Debug, Default)]
pub(crate) struct Undone {
    pub(crate) restored: Vec<String>,
    /// Those of them that somebody had edited since the run stopped.
    pub(crate) edited: Vec<String>,
}

/// What the user changed while the run was stopped, in files that the run has never touched.
#[derive(Debug, Default)]
pub(crate) struct UsersEdits {
    tree: String,
    paths: Vec<String>,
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
    pub(crate) fn undo(&self, context: &Context, round: Option<u32>) -> Result<Undone> {
        let _editing: Lock = active::lock_checkout(&context.project, self.git()?.dir())?;
        self.round(0)?;
        let end = self.find(END)?.map_or_else(|| self.save_end(), Ok)?;
        let undos = self.names()?.iter().filter(|name| name.starts_with(UNDO)).count();
        let target = match round {
            Some(round) => self.round(round)?,
            None => self
                .find(&format!("{UNDO}{undos}"))?
                .ok_or_else(|| Error::not_found(format!("{} has not been undone", self.run)))?,
        };
        let (touched, now) = (self.touched()?, self.snapshots.take()?);
        let mut paths = self.snapshots.changed(&target, &now)?;
        paths.retain(|path| touched.contains(path));

        let was: Position = fs::read_json(&self.position_file())?.unwrap_or_default();
        let earlier = if paths.is_empty() { was.earlier } else { was.round };
        fs::write_json(&self.position_file(), &Position { round: round.or(was.earlier), earlier })?;
        if paths.is_empty() {
            return Ok(Undone::default());
        }
        self.save(&format!("{UNDO}{}", undos + 1))?;
        let restored = self.restore(&target, paths)?;
        let mut edited = if undos == 0 { self.snapshots.changed(&end, &now)? } else { Vec::new() };
        edited.retain(|path| restored.contains(path));
        Ok(Undone { restored, edited })
    }

    /// Calls `rewind` with the round that an undo has gone back to, once.
    pub(crate) fn follow_undo(&self, rewind: impl FnOnce(u32) -> Result<()>) -> Result<()> {
        let position: Position = fs::read_json(&self.position_file())?.unwrap_or_default();
        position.round.map_or(Ok(()), rewind)?;
        fs::remove(&self.position_file()).map(drop)
    }

    fn position_file(&self) -> std::path::PathBuf {
        self.folder.join("undone.json")
    }

    /// Every path that differs from the start in one of the run's checkpoints.
    fn touched(&self) -> Result<BTreeSet<String>> {
        let (start, mut touched) = (self.round(0)?, BTreeSet::new());
        for name in self.names()?.iter().filter(|name| !name.starts_with(UNDO)) {
            touched.extend(self.snapshots.changed(&start, &format!("{}/{name}", self.refs))?);
        }
        Ok(touched)
    }

    /// Makes `paths` as they are in `source`, and gives those that it did. The last snapshot must be of the tree as
    /// it is now.
    pub(crate) fn restore(&self, source: &str, paths: Vec<String>) -> Result<Vec<String>> {
        let git = self.git()?;
        let restore = |paths: &[String]| {
            let restore = ["restore", &format!("--source={source}"), "--staged", "--worktree"];
            match paths {
                [] => Ok(()),
                _ => git.run_with_input(&[&restore[..], &FROM_STDIN].concat(), &literal(paths)).map(drop),
            }
        };
        let (mut rules, mut files): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| path.rsplit('/').next() == Some(".gitignore"));
        restore(&rules)?;
        // A file such as `.env` is not new just because the work took it out of `.gitignore`.
        let ignored = git.fields(&["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"])?;
        let seeming_new =
            git.fields(&["diff-index", "--cached", "-z", "--name-only", "--diff-filter=A", source])?;
        let [ignored, seeming_new] = [ignored, seeming_new].map(BTreeSet::from_iter);
        files.retain(|path| !(ignored.contains(path) && seeming_new.contains(path)));
        restore(&files)?;
        rules.append(&mut files);
        Ok(rules)
    }

    /// For a run that goes on: writes the user's edits into its checkpoints, as if they had been made before it,
    /// so that `diff` and `undo` leave them out. After a kill they can't be told from the agent's.
    pub(crate) fn adopt_users_edits(&self) -> Result<UsersEdits> {
        let Some(end) = self.are_kept().then(|| self.find(END)).transpose()?.flatten() else {
            return Ok(UsersEdits::default());
        };
        let (touched, tree) = (self.touched()?, self.snapshots.take()?);
        let mut paths = self.snapshots.changed(&end, &tree)?;
        paths.retain(|path| !touched.contains(path));
        let edits = UsersEdits { tree, paths };
        let mut updates = vec![format!("delete {}/{END}\n", self.refs)];
        for name in self.names()?.iter().filter(|name| !edits.paths.is_empty() && name.parse::<u32>().is_ok())
        {
            let checkpoint = format!("{}/{name}", self.refs);
            let commit = self.commit(name, &self.edited(&checkpoint, &edits)?)?;
            updates.push(format!("update {checkpoint} {commit}\n"));
        }
        self.git()?.run_with_input(&["update-ref", "--stdin"], updates.concat().as_bytes())?;
        Ok(edits)
    }

    /// A snapshot from before the stop, with `edits` made in it.
    pub(crate) fn with_edits(&self, snapshot: &str, edits: &UsersEdits) -> Result<String> {
        if edits.paths.is_empty() || snapshot.is_empty() {
            return Ok(snapshot.to_owned());
        }
        self.hold(self.edited(snapshot, edits)?)
    }

    fn edited(&self, snapshot: &str, edits: &UsersEdits) -> Result<String> {
        let git = self.git()?.clone().with_index(self.folder.join("scratch-index"));
        fs::remove(&self.folder.join("scratch-index.lock"))?;
        git.run(&["read-tree", snapshot])?;
        let reset = ["reset", "--quiet", &edits.tree];
        git.run_with_input(&[&reset[..], &FROM_STDIN].concat(), &literal(&edits.paths))?;
        git.run(&["write-tree"])
    }
}

fn literal(paths: &[String]) -> Vec<u8> {
    paths.iter().flat_map(|path| [":(literal)", path, "\0"]).collect::<String>().into_bytes()
}
