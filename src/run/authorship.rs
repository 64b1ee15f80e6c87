//! Tells the user's changes from a run's. Theirs are written into its checkpoints, as if made before it, so that
//! `diff` and `undo` leave them alone.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::Checkpoints;
use super::checkpoints::{END, HELD, UNDO};
use super::clues::{Author, Clues};
use super::turn_snapshots::TurnSnapshot;
use crate::sys::{Result, TreeId, records};
use crate::workspace::Delta;

/// The checkout at omghc's last look.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Seen {
    pub(super) tree: TreeId,
    pub(super) head: Option<String>,
    /// The length of HEAD's reflog.
    moves: usize,
    /// What has changed since is the run's own work.
    is_working: bool,
    /// The first checkpoint when the run stopped.
    stopped_with: Option<TreeId>,
    /// The files in which the user and the run have changed the same lines, or nobody can tell.
    pub(super) mixed: BTreeSet<String>,
    /// The files that changed during a tool call that does not explain it.
    pub(super) unattributed: BTreeSet<String>,
    /// The user's untracked files that the agent has committed.
    pub(super) committed: BTreeSet<String>,
}

/// What the user changed while the run was stopped.
#[derive(Debug, Default)]
pub(crate) struct UsersEdits {
    from: TreeId,
    delta: Delta,
}

impl Seen {
    /// The user's part of what changed `between` two snapshots of a turn. Notes the files that are in doubt.
    fn users_part(
        &mut self,
        delta: Delta,
        snapshot: &TurnSnapshot,
        between: &Range<SystemTime>,
        clues: &Clues,
    ) -> Delta {
        let mut users = BTreeSet::new();
        for path in delta.paths() {
            let files = match clues.author(path, snapshot.times.get(path).copied(), between) {
                Author::Run => continue,
                Author::User => &mut users,
                Author::Mixed => &mut self.mixed,
                Author::Unknown => &mut self.unattributed,
            };
            files.insert(path.clone());
        }
        delta.only(|path| users.contains(path))
    }
}

impl Checkpoints {
    /// Settles who made the changes since the last look. `is_working` says whose the next ones are.
    pub(super) fn look(&self, clues: &Clues, is_working: bool) -> Result<Seen> {
        let (git, mut seen) = (self.git()?, self.seen()?);
        let turn_snapshots = self.turn_snapshots()?;
        let now =
            TurnSnapshot::take(&self.snapshots, turn_snapshots.last().map_or(&seen.tree, |last| &last.tree))?;
        let head = git.resolve("HEAD")?;
        let reflog = git.run(&["reflog", "--format=%H %gs"]).unwrap_or_default();
        let moves: Vec<_> = reflog.lines().rev().filter_map(|line| line.split_once(' ')).collect();
        let mut committed = Vec::new();
        // A commit after the run's end may well hold its work, which must still be undoable.
        if seen.stopped_with.is_none() && !seen.tree.is_empty() {
            let mut at = seen.head.clone();
            for (commit, action) in moves.iter().skip(seen.moves) {
                let Some(from) = at.replace((*commit).to_owned()) else { continue };
                let delta = Delta::between(git, &from, commit)?;
                if action.starts_with(&self.mark) {
                    committed.extend(delta.added().cloned());
                } else {
                    let excluded = self.snapshots.excluded()?;
                    self.adopt(&mut seen, &from, &delta.only(|path| !excluded.covers(path)))?;
                }
            }
        }
        if !seen.tree.is_empty() {
            let (mut from, mut since) = (seen.tree.clone(), UNIX_EPOCH);
            for snapshot in turn_snapshots.iter().chain([&now]) {
                let mut delta =
                    Delta::between(git, &from, &snapshot.tree)?.only(|path| !clues.outputs.contains(path));
                if seen.is_working {
                    delta = seen.users_part(delta, snapshot, &(since..snapshot.began), clues);
                }
                self.adopt(&mut seen, &from, &delta)?;
                (from, since) = (snapshot.tree.clone(), snapshot.began);
            }
        }
        seen.committed.extend(self.users_among(committed)?);
        (seen.head, seen.moves, seen.is_working) = (head, moves.len(), is_working);
        self.forget_turn_snapshots()?;
        self.note(seen, now.tree)
    }

    /// Those of `paths` that the run did not make.
    fn users_among(&self, mut paths: Vec<String>) -> Result<Vec<String>> {
        if paths.is_empty() {
            return Ok(paths);
        }
        let listed = self.git()?.fields(&["ls-tree", "-r", "-z", "--name-only", &self.round(0)?])?;
        let at_start = BTreeSet::from_iter(listed);
        let excluded = self.snapshots.excluded()?;
        paths.retain(|path| at_start.contains(path) || excluded.covers(path));
        Ok(paths)
    }

    /// Stores `tree` as the last one seen.
    pub(super) fn note(&self, mut seen: Seen, tree: TreeId) -> Result<Seen> {
        if seen.tree != tree {
            self.name(&format!("{HELD}seen"), &tree)?;
        }
        seen.tree = tree;
        records::write(&self.folder.join("seen.json"), &seen).map(|()| seen)
    }

    /// The files in which the user's changes can't be told from the run's.
    pub(crate) fn mixed(&self) -> Result<BTreeSet<String>> {
        Ok(self.seen()?.mixed)
    }

    fn seen(&self) -> Result<Seen> {
        if let Some(seen) = records::read(&self.folder.join("seen.json"))? {
            return Ok(seen);
        }
        // Release 1.0.0 kept only the end, and after a kill not that.
        let Some(end) = self.find(END)? else { return Ok(Seen::default()) };
        let git = self.git()?;
        let tree = git.tree_of(&self.undone_to()?.map_or(Ok(end), |round| self.round(round))?)?;
        let stopped_with = self.find("0")?.map(|first| git.tree_of(&first)).transpose()?;
        Ok(Seen { tree, stopped_with, ..Seen::default() })
    }

    fn adopt(&self, seen: &mut Seen, from: &str, delta: &Delta) -> Result<()> {
        if delta.is_empty() {
            return Ok(());
        }
        // The first comes first. What it can't take stays out of the rounds, and so out of the run's diff.
        let mut left_out = Vec::new();
        for name in self.names()? {
            let delta = delta.clone().only(|path| name.starts_with(UNDO) || !left_out.contains(path));
            let grafted = delta.graft(self.git()?, from, &format!("{}/{name}", self.refs))?;
            self.name(&name, &grafted.tree)?;
            if name == "0" {
                left_out = grafted.conflicts;
            }
        }
        seen.mixed.extend(left_out);
        Ok(())
    }

    /// For a run that starts or goes on. Gives the user's edits since it stopped.
    pub(super) fn open(&self, clues: &Clues) -> Result<UsersEdits> {
        if self.find("0")?.is_none() {
            self.snapshots.exclude_ignored()?;
            self.save_round(0)?;
        }
        let mut seen = self.look(clues, false)?;
        let Some(from) = seen.stopped_with.take() else { return Ok(UsersEdits::default()) };
        self.forget(END)?;
        let tree = seen.tree.clone();
        self.note(seen, tree)?;
        Ok(UsersEdits { delta: Delta::between(self.git()?, &from, &self.round(0)?)?, from })
    }

    /// For a run that is recorded after its work, which began at `tree`.
    pub(super) fn open_at(&self, tree: TreeId) -> Result<()> {
        self.name("0", &tree)?;
        let git = self.git()?;
        let moves = git.run(&["reflog", "--format=%H"]).unwrap_or_default().lines().count();
        self.note(Seen { head: git.resolve("HEAD")?, moves, is_working: true, ..Seen::default() }, tree)
            .map(drop)
    }

    /// For a run that stops, or is found to have been killed.
    pub(super) fn close(&self, clues: &Clues) -> Result<Seen> {
        let mut seen = self.look(clues, false)?;
        self.overwrites()?.close(clues)?;
        if seen.stopped_with.is_some() {
            return Ok(seen);
        }
        self.name(END, &seen.tree)?;
        seen.stopped_with = Some(self.hold(self.start_tree()?)?);
        let tree = seen.tree.clone();
        self.note(seen, tree)
    }

    /// A snapshot from before the stop, with `edits` made in it.
    pub(crate) fn with_edits(&self, snapshot: &TreeId, edits: &UsersEdits) -> Result<TreeId> {
        if edits.delta.is_empty() || snapshot.is_empty() {
            return Ok(snapshot.to_owned());
        }
        self.hold(edits.delta.graft(self.git()?, &edits.from, snapshot)?.tree)
    }

    /// `snapshot`, with whatever the user has changed since the first checkpoint was `start`.
    pub(crate) fn with_edits_since(&self, snapshot: &TreeId, start: &TreeId) -> Result<TreeId> {
        let delta = Delta::between(self.git()?, start, &self.round(0)?)?;
        self.with_edits(snapshot, &UsersEdits { from: start.to_owned(), delta })
    }
}
