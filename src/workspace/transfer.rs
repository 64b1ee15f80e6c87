//! Carries commits from one repository to another, of which one borrows the other's objects.

use std::path::Path;

use crate::sys::{Git, Result};

/// Brings a commit that was made in the repository at `from` into `git`'s. It gets no ref.
pub(crate) fn fetch(git: &Git, from: &Path, commit: &str) -> Result<()> {
    let fetch = [
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-write-fetch-head",
        "--no-recurse-submodules",
        "--no-auto-gc",
        "--no-prune",
        "--",
    ];
    let git = git.clone().with_settings(&[("protocol.version", "2"), ("protocol.file.allow", "always")]);
    git.run(&[&fetch.map(Path::new)[..], &[from, Path::new(commit)]].concat()).map(drop)
}

/// Gives the user's repository a copy's refs under `prefix`, with the objects that only the copy has.
///
/// For a commit with no parent `git fetch` would send every file, and a partial clone does not have them all.
pub(crate) fn send_refs(copy: &Git, users: &Git, prefix: &str) -> Result<()> {
    let tips = copy.run(&["for-each-ref", "--format=%(objectname)", prefix])?;
    if tips.is_empty() {
        return Ok(());
    }
    let pack_objects = ["pack-objects", "--quiet", "--stdout", "--revs", "--local", "--missing=allow-any"];
    // Naming what the user has spares a lookup of each file.
    let known = users.resolve("HEAD^{tree}")?.map(|tree| format!("^{tree}\n")).unwrap_or_default();
    let pack = copy.stdout(&pack_objects, format!("{tips}\n{known}").as_bytes())?;
    users.run_with_input(&["unpack-objects", "-q"], &pack)?;
    point_refs(copy, users, prefix)
}

/// Gives `to` the refs that `from` has under `prefix`. It must have their objects, as a copy has the user's.
pub(crate) fn point_refs(from: &Git, to: &Git, prefix: &str) -> Result<()> {
    let updates = from.stdout(&["for-each-ref", "--format=update %(refname) %(objectname)", prefix], &[])?;
    to.run_with_input(&["update-ref", "--stdin"], &updates).map(drop)
}
