//! The locks that a killed git has left in a user's repository, where a live one may hold others.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Error, ErrorKind, Git, Result, fs, process_tree};

/// No ref of a reftable repository can change while this exists.
pub(crate) const REFTABLE_LOCK: &str = "reftable/tables.list.lock";

/// As long as git itself waits for the packed refs.
const PATIENCE: Duration = Duration::from_secs(1);

/// For work that can't go on while `lock` stays.
pub(crate) fn held_error(lock: &Path) -> Error {
    Error::new(
        ErrorKind::Busy,
        format!("a git that is running in this repository may hold {}", lock.display()),
    )
    .with_hint("let that git end, then try again")
}

impl Git {
    /// Removes the locks on all refs, and this checkout's that are named from git's folder.
    ///
    /// Returns those that stay, because a running git may own them.
    pub(crate) fn remove_stale_locks(&self, names: &[&str]) -> Result<Vec<PathBuf>> {
        let args = names.iter().flat_map(|name| ["--git-path", name]);
        let places =
            self.run(&["rev-parse", "--git-common-dir"].into_iter().chain(args).collect::<Vec<_>>())?;
        let mut places = places.lines().map(|place| self.dir().join(place));
        let common = places.next().unwrap_or_default();
        let shared = ["packed-refs.lock", "packed-refs.new", REFTABLE_LOCK].map(|name| common.join(name));
        let written = |lock: &Path| lock.metadata().and_then(|file| file.modified()).ok();
        let locks: Vec<_> =
            places.chain(shared.clone()).filter_map(|lock| Some((written(&lock)?, lock))).collect();
        if locks.is_empty() {
            return Ok(Vec::new());
        }
        std::thread::sleep(PATIENCE);
        let worktrees = self.run(&["worktree", "list", "--porcelain"])?;
        let mut worktrees = worktrees.lines().filter_map(|line| line.strip_prefix("worktree "));
        let gits = process_tree::running_gits();
        let has_git = |checkout: &Path| gits.iter().any(|dir| dir.starts_with(checkout));
        let is_busy = has_git(self.dir());
        let is_any_busy = worktrees.any(|dir| has_git(dir.as_ref()));
        let mut held = Vec::new();
        for (_, lock) in locks.into_iter().filter(|(seen, lock)| written(lock) == Some(*seen)) {
            if is_busy || is_any_busy && shared.contains(&lock) {
                held.push(lock);
            } else {
                fs::remove(&lock)?;
            }
        }
        Ok(held)
    }
}
