//! Snapshots in the pauses of a turn. They part an agent's edit from the user's later one to the same file.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use crate::sys::{Cancel, Result};
use crate::workspace::{self, Snapshots};

const PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Glimpse {
    pub(super) tree: String,
    pub(super) began: SystemTime,
    /// When each file that differs from the snapshot before last changed.
    pub(super) times: BTreeMap<String, SystemTime>,
}

impl Glimpse {
    pub(super) fn take(snapshots: &Snapshots, before: &str) -> Result<Self> {
        let (began, tree) = (SystemTime::now(), snapshots.take()?);
        let changed = if before.is_empty() { Vec::new() } else { snapshots.changed(before, &tree)? };
        let timed = |path: String| {
            let file = snapshots.git.as_ref()?.dir().join(&path).symlink_metadata().ok()?;
            Some((path, workspace::changed_at(&file)))
        };
        Ok(Self { tree, began, times: changed.into_iter().filter_map(timed).collect() })
    }

    /// Takes one whenever `progress` has grown and then holds still, until `end` is thrown.
    pub(super) fn in_pauses(
        snapshots: &Snapshots,
        start: &str,
        progress: impl Fn() -> u64,
        end: &Cancel,
    ) -> Vec<Self> {
        let (mut taken, mut glimpsed, mut last, mut wait) = (Vec::<Self>::new(), 0, 0, PAUSE);
        while end.sleep(wait).is_ok() {
            let (now, started) = (progress(), Instant::now());
            if std::mem::replace(&mut last, now) == now && std::mem::replace(&mut glimpsed, now) != now {
                let glimpse = Self::take(snapshots, taken.last().map_or(start, |before| &before.tree));
                // A tool that ran meanwhile would make the times later than the contents.
                taken.extend(glimpse.ok().filter(|_| progress() == now));
            }
            // A large tree gets fewer.
            wait = PAUSE.max(started.elapsed() * 4);
        }
        taken
    }
}
