//! The user's untracked files that are too large for a snapshot, which would keep each version of them in `.git`.

use std::path::Path;

use crate::sys::{Git, Result, fs};

const LARGE_FILE_BYTES: u64 = 5 << 20;

fn known(store: &Path) -> Vec<String> {
    fs::read_json(&store.join("large.json")).ok().flatten().unwrap_or_default()
}

fn is_large(git: &Git, path: &str) -> bool {
    git.path(path).symlink_metadata().is_ok_and(|file| file.len() > LARGE_FILE_BYTES)
}

/// Those that the snapshots in `store` have met, and that are large still.
pub(super) fn left_out(git: &Git, store: &Path) -> Vec<String> {
    known(store).into_iter().filter(|path| is_large(git, path)).collect()
}

/// Looks for new ones. `users` has the user's index.
pub(super) fn find_new(users: &Git, store: &Path) -> Result<()> {
    let mut known = known(store);
    let mut found = users.fields(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    found.retain(|path| is_large(users, path) && !known.contains(path));
    if found.is_empty() {
        return Ok(());
    }
    known.append(&mut found);
    fs::write_json(&store.join("large.json"), &known)
}
