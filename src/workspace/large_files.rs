//! Untracked files that are too large for a snapshot, which would keep each version of them in `.git`.

use std::path::Path;

use crate::sys::{Git, Globs, Result, fs};

pub(crate) const LARGE_FILE_BYTES: u64 = 5 << 20;

/// Those that have been left out so far.
pub(crate) fn large_files(store: &Path) -> Vec<String> {
    fs::read_json(&store.join("large.json")).ok().flatten().unwrap_or_default()
}

/// Has the snapshots in `store` take them for ignored. `users` has the user's index, and `ours` the snapshots'.
pub(super) fn leave_out(users: &Git, ours: &Git, store: &Path) -> Result<()> {
    let is_large = |path: &String| {
        users.dir().join(path).symlink_metadata().is_ok_and(|file| file.len() > LARGE_FILE_BYTES)
    };
    let mut known = large_files(store);
    let mut found = users.fields(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    found.retain(|path| is_large(path) && !known.contains(path));
    if found.is_empty() {
        return Ok(());
    }
    for path in &found {
        fs::append(&store.join("ignore"), &format!("\n{}\n", Globs::literal(path)))?;
        // One that has grown stays as the last snapshot has it. For any other this fails.
        ours.output(&["update-index", "--assume-unchanged", "--", path])?;
    }
    known.append(&mut found);
    fs::write_json(&store.join("large.json"), &known)
}
