//! Snapshots in the pauses of a turn. They part an agent's edit from the user's later one to the same file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::Checkpoints;
use crate::sys::{Cancel, Result, TreeId, fs};
use crate::workspace::{self, Snapshots};

const PAUSE: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
pub(super) struct TurnSnapshot {
    pub(super) tree: TreeId,
    pub(super) began: SystemTime,
    /// When each file that differs from the snapshot before last changed.
    pub(super) times: BTreeMap<String, SystemTime>,
}

impl TurnSnapshot {
    pub(super) fn take(snapshots: &Snapshots, before: &str) -> Result<Self> {
        let (began, tree) = (SystemTime::now(), snapshots.take()?);
        let changed = if before.is_empty() { Vec::new() } else { snapshots.changed(before, &tree)? };
        let timed = |path: String| {
            let file = snapshots.git.as_ref()?.path(&path).symlink_metadata().ok()?;
            Some((path, workspace::changed_at(&file)))
        };
        Ok(Self { tree, began, times: changed.into_iter().filter_map(timed).collect() })
    }
}

impl Checkpoints {
    fn turn_snapshots_file(&self) -> PathBuf {
        self.folder.join("glimpses.jsonl")
    }

    /// Those since the last look, also after a kill. Git may have collected the oldest.
    pub(super) fn turn_snapshots(&self) -> Result<Vec<TurnSnapshot>> {
        let (git, lines) = (self.git()?, fs::read_tail(&self.turn_snapshots_file(), fs::MAX_FILE_BYTES)?);
        let all = lines.lines().filter_map(|line| serde_json::from_str::<TurnSnapshot>(line).ok());
        Ok(all
            .filter(|snapshot| git.succeeds(&["cat-file", "-e", &snapshot.tree]).unwrap_or(false))
            .collect())
    }

    pub(super) fn forget_turn_snapshots(&self) -> Result<()> {
        fs::remove(&self.turn_snapshots_file()).map(drop)
    }

    /// Takes one whenever `progress` has grown and then holds still, until `end` is thrown.
    pub(super) fn snapshot_in_pauses(&self, mut tree: TreeId, progress: impl Fn() -> u64, end: &Cancel) {
        let mut progress_at_snapshot = 0;
        let mut last_progress = 0;
        let mut wait = PAUSE;
        while end.sleep(wait).is_ok() {
            let now = progress();
            let is_paused = now == last_progress;
            last_progress = now;
            wait = PAUSE;
            if !is_paused || now == progress_at_snapshot {
                continue;
            }
            progress_at_snapshot = now;
            let started = Instant::now();
            let Ok(snapshot) = TurnSnapshot::take(&self.snapshots, &tree) else { continue };
            // A large tree gets fewer.
            wait = PAUSE.max(started.elapsed() * 4);
            // A tool that ran meanwhile would make the times later than the contents.
            if progress() != now {
                continue;
            }
            if fs::append_json(&self.turn_snapshots_file(), &snapshot).is_ok() {
                tree = snapshot.tree;
            }
        }
    }
}
