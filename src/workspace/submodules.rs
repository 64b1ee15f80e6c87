//! Keeps submodules at the commits that their parent names, and finds work in them that a commit can't carry.

use std::path::Path;

use super::redirects::Redirects;
use super::repository;
use crate::sys::{Cancel, Git, Result, fs, text};

pub(super) fn paths(git: &Git) -> Result<Vec<String>> {
    if !git.dir().join(".gitmodules").exists() {
        return Ok(Vec::new());
    }
    repository::entries_of_mode(git, "160000")
}

pub(super) fn is_present(git: &Git) -> bool {
    git.dir().join(".git").exists()
}

/// Puts each submodule of a copy at its commit, and drops its edits. Returns the user's and the copy's of each new one.
pub(super) fn follow(
    users: &Git,
    copy: &Git,
    redirects: &Redirects,
    cancel: &Cancel,
) -> Result<Vec<(Git, Git)>> {
    let (paths, mut created) = (paths(copy)?, Vec::new());
    // A fresh clone has none yet. Otherwise the user has chosen which ones they want.
    let has_chosen = paths.iter().any(|path| is_present(&users.inside(users.path(path))));
    for path in &paths {
        let (theirs, ours) = (users.inside(users.path(path)), copy.inside(copy.path(path)));
        if !is_present(&ours) && is_present(&theirs) {
            repository::create(&theirs, &ours, redirects, cancel)?;
            created.push((theirs.clone(), ours.clone()));
        }
        // One that is in conflict has no commit yet.
        let Some(commit) = copy.resolve(&format!(":0:{path}"))? else { continue };
        if !(is_present(&ours) && ours.succeeds(&["checkout", "--quiet", "--force", "--detach", &commit])?) {
            let is_unwanted = !is_present(&ours) && theirs.dir().exists();
            if is_unwanted && has_chosen {
                continue;
            }
            match copy.run(&["submodule", "update", "--init", "--force", "--checkout", "--", path]) {
                Err(_) if is_unwanted => continue,
                updated => updated?,
            };
        }
        ours.run(&["clean", "--quiet", "--force", "-d"])?;
        created.extend(follow(&theirs, &ours, redirects, cancel)?);
    }
    Ok(created)
}

/// Saves, as patches in `kept`, the work inside a copy's submodules that only the copy has, and takes it back.
///
/// `start` is the commit from before the work. Returns each submodule with its patch.
pub(crate) fn undeliverable(users: &Git, copy: &Git, start: &str, kept: &Path) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for path in paths(copy)? {
        let (theirs, ours) = (users.inside(users.path(&path)), copy.inside(copy.path(&path)));
        if !is_present(&ours) {
            continue;
        }
        let head = ours.run(&["rev-parse", "HEAD"])?;
        let before = copy.resolve(&format!("{start}:{path}"))?.unwrap_or_else(|| head.clone());
        found.extend(undeliverable(&theirs, &ours, &before, kept)?);
        let is_known = head == before
            || ours.run(&["rev-list", "--max-count=1", "HEAD", "--not", "--remotes"])?.is_empty()
            || (is_present(&theirs) && theirs.succeeds(&["cat-file", "-e", &head])?);
        if is_known && ours.run(&["status", "--porcelain", "--untracked-files=normal"])?.is_empty() {
            continue;
        }
        let base = if is_known { &head } else { &before };
        let patch = kept.join(format!(
            "{}-{}.patch",
            text::slug(&path, "submodule"),
            &text::digest(uuid::Uuid::new_v4())[..6]
        ));
        fs::create_dir(kept)?;
        ours.run(&["add", "--all"])?;
        ours.run(&["diff-index", "--cached", "--binary", &format!("--output={}", patch.display()), base])?;
        ours.run(&["checkout", "--quiet", "--force", "--detach", base])?;
        found.push(format!("{path} (kept as {})", patch.display()));
    }
    Ok(found)
}

/// Moves the submodules of the user's checkout that differ between two commits, of which the second is checked out.
pub(crate) fn follow_in_checkout(users: &Git, from: &str, to: &str) -> Result<()> {
    for path in paths(users)? {
        let [old, new] = [from, to].map(|commit| users.resolve(&format!("{commit}:{path}")));
        let (old, submodule) = (old?, users.inside(users.path(&path)));
        // One that they have left out, or put at a commit of their own, stays so.
        let follows = if is_present(&submodule) { submodule.resolve("HEAD")? == old } else { old.is_none() };
        if old != new? && follows {
            users.with_hooks().run(&[
                "submodule",
                "update",
                "--init",
                "--recursive",
                "--checkout",
                "--",
                &path,
            ])?;
        }
    }
    Ok(())
}
