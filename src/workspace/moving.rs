//! Moving a user's checkout from one commit to another: wholly, or not at all.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Output;

use serde::{Deserialize, Serialize};

use super::grafting::{Delta, Entry};
use crate::sys::git_locks::held_error;
use crate::sys::{Cancel, Git, Lock, Project, Result, fs, git_state_dir, process, records};

/// The right to move a project's branches and checkouts.
pub(crate) struct Mover {
    lock: Lock,
    journal: PathBuf,
}

/// Stored for as long as git may be halfway.
#[derive(Serialize, Deserialize)]
struct Move {
    checkout: PathBuf,
    from: String,
    to: String,
    /// The paths where the user had something of their own, which git does not touch.
    spared: BTreeSet<String>,
}

impl Mover {
    /// Waits for any other, and takes back what a killed one left halfway.
    pub(crate) fn take(project: &Project, git: &Git, cancel: &Cancel) -> Result<Self> {
        let dir = git_state_dir::dir(&project.root);
        let mover =
            Self { lock: Lock::acquire_unless(&dir.join("moving"), cancel)?, journal: dir.join("move.json") };
        if let Some(mut left) = records::read::<Move>(&mover.journal)? {
            left.checkout = project.root.join(&left.checkout);
            left.take_back(&git.inside(&left.checkout), true)?;
            fs::remove(&mover.journal)?;
        }
        Ok(mover)
    }

    /// Runs a git command that takes the checkout from HEAD to `to`. A signal waits for it.
    pub(crate) fn run(&self, git: &Git, args: &[&str], to: &str) -> Result<Output> {
        let from = git.run(&["rev-parse", "HEAD"])?;
        let mut spared = BTreeSet::new();
        for staged in [&["--cached"][..], &[]] {
            spared.extend(git.fields(&[&["diff", "-z", "--name-only", "--no-renames"], staged].concat())?);
        }
        let is_in_the_way =
            |path: &String| git.dir().join(path).symlink_metadata().is_ok_and(|there| !there.is_dir());
        let added = Delta::between(git, &from, to)?.0.into_iter().filter(|(_, [old, _])| old.is_missing());
        spared.extend(added.map(|(path, _)| path).filter(is_in_the_way));

        // From the root, since the project may be moved before the next try.
        let checkout = git.dir().strip_prefix(Project::find(git.dir()).root).unwrap_or(git.dir()).to_owned();
        let begun = Move { checkout, from, to: to.to_owned(), spared };
        records::write(&self.journal, &begun)?;
        let output = process::output_to_its_end(git.command(args), &self.lock)?;
        if !output.status.success() {
            begun.take_back(git, output.status.code().is_none())?;
        }
        fs::remove(&self.journal).map(|_| output)
    }
}

impl Move {
    /// A git that ended by itself has removed its locks, so any other is somebody else's.
    fn take_back(&self, git: &Git, was_killed: bool) -> Result<()> {
        if !git.dir().exists() {
            return Ok(());
        }
        if was_killed {
            let branch = format!("{}.lock", git.run(&["rev-parse", "--symbolic-full-name", "HEAD"])?);
            let held = git.remove_stale_locks(&[
                "index.lock",
                "HEAD.lock",
                "ORIG_HEAD.lock",
                "AUTO_MERGE.lock",
                "objects/maintenance.lock",
                &branch,
            ])?;
            // The journal stays with them, since only it says that they are not the user's.
            if let Some(lock) = held.first() {
                return Err(held_error(lock));
            }
        }
        if git.resolve("HEAD")?.as_ref() != Some(&self.from) {
            return Ok(());
        }
        let delta = Delta::between(git, &self.from, &self.to)?.only(|path| !self.spared.contains(path));
        let changed = |args: &[&str]| -> Result<Vec<String>> {
            Ok(git.fields(args)?.into_iter().filter(|path| delta.0.contains_key(path)).collect())
        };
        // The files first, since that makes room on a full disk.
        for path in written_by_git(git, &delta)? {
            let file = git.dir().join(path);
            fs::remove(&file)?;
            // Each fails, as it should, unless it is empty.
            let _ = file.ancestors().skip(1).try_for_each(std::fs::remove_dir);
        }
        git.run_on_paths(
            &["reset", "--quiet"],
            &changed(&["diff", "--cached", "-z", "--name-only", "--no-renames"])?,
        )?;
        let missing = changed(&["ls-files", "-z", "--deleted"])?;
        git.run_on_paths(&["restore", "--no-recurse-submodules"], &missing)
    }
}

/// The files that hold their new contents, or only the start of either side's. Any other is the user's work.
fn written_by_git<'a>(git: &Git, delta: &'a Delta) -> Result<Vec<&'a String>> {
    let (mut files, mut written) = (Vec::new(), Vec::new());
    for (path, sides) in &delta.0 {
        match git.dir().join(path).symlink_metadata() {
            Ok(there) if there.is_symlink() && !sides[1].is_missing() => written.push(path),
            Ok(there) if there.is_file() && !path.contains('\n') => files.push((path, sides)),
            _ => {}
        }
    }
    let names: String = files.iter().flat_map(|(path, _)| ["./", path, "\n"]).collect();
    let objects = git.run_with_input(&["hash-object", "--stdin-paths"], names.as_bytes())?;
    for ((path, [old, new]), object) in files.into_iter().zip(objects.lines()) {
        let is_torn = |side: &Entry| {
            let whole = git.output(&["cat-file", "--filters", &format!("--path={path}"), &side.object]);
            let there = std::fs::read(git.dir().join(path));
            matches!((whole, there), (Ok(whole), Ok(there)) if side.is_file() && whole.stdout.starts_with(&there))
        };
        if object == new.object || object != old.object && (is_torn(new) || is_torn(old)) {
            written.push(path);
        }
    }
    Ok(written)
}
