//! Changing a user's checkout, to another commit or only in its files: wholly, or not at all.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde::{Deserialize, Serialize};

use super::file_swap::{FileSwap, remove_empty_parents};
use super::grafting::{Delta, Entry};
use super::snapshots::seed_index;
use super::uncommitted::{IndexChange, Uncommitted};
use crate::sys::git_locks::held_error;
use crate::sys::{
    Cancel, CommitId, Git, IoContext, Lock, Project, Result, fs, git_path, git_state_dir, process, records,
    text,
};

/// The right to move a project's branches and checkouts.
pub(crate) struct Mover {
    lock: Lock,
    journal: PathBuf,
}

/// Stored for as long as a move may be halfway.
#[derive(Serialize, Deserialize)]
struct Move {
    checkout: PathBuf,
    from: CommitId,
    /// The same as `from` where only files change.
    to: CommitId,
    /// The paths where the user had something of their own, which git does not touch.
    #[serde(rename = "spared")]
    users_paths: BTreeSet<String>,
    /// The files that omghc writes, and not git.
    #[serde(default)]
    files: FileSwap,
    #[serde(default)]
    index: Option<IndexChange>,
}

impl Mover {
    /// Waits for any other, and settles what a killed one left halfway.
    pub(crate) fn take(project: &Project, git: &Git, cancel: &Cancel) -> Result<Self> {
        let dir = git_state_dir::dir(&project.root);
        let mover =
            Self { lock: Lock::acquire_unless(&dir.join("moving"), cancel)?, journal: dir.join("move.json") };
        if let Some(left) = records::read::<Move>(&mover.journal)? {
            let git = git.inside(project.root.join(&left.checkout));
            if git.dir().exists() {
                remove_stale_locks(&git)?;
                left.settle(&git, &mover.staging(&git))?;
            }
            mover.end(&git)?;
        }
        Ok(mover)
    }

    /// Runs a git command that takes the checkout from HEAD to `to`, or says why it did not. A signal waits for it.
    ///
    /// Uncommitted edits stay as they were, staged or not.
    pub(crate) fn move_head(&self, git: &Git, args: &[&str], to: &CommitId) -> Result<Result<(), String>> {
        let from = git.head()?;
        let change = Delta::between(git, &from, to)?;
        fs::refuse_held_files(change.paths().map(|path| git.path(path)))?;
        // Git locks an index even to read it so. Before the journal is there, a kill would leave that lock for good.
        let scratch = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
        let index = scratch.path().join("index");
        seed_index(git, &index)?;
        let reader = git.clone().with_index(index);
        let uncommitted = Uncommitted::find(&reader, &change)?;
        let merged = match uncommitted.merge(&reader, &from, &change)? {
            Ok(merged) => merged,
            Err(paths) => {
                let paths = text::listed(&paths, 8);
                return Ok(Err(format!("it would overwrite your uncommitted changes in {paths}")));
            }
        };
        let mut step = Move::new(git, from, to.to_owned());
        step.users_paths = uncommitted.all;
        if let Some(merged) = merged {
            step.files = self.stage(git, &merged.tree, &merged.index.shared)?;
            step.index = Some(merged.index);
        }

        records::write(&self.journal, &step)?;
        let output = self.run_git(git, args, &step);
        // A git that ended by itself has removed its locks, so any other is somebody else's.
        if output.as_ref().is_ok_and(|output| output.status.code().is_none()) {
            remove_stale_locks(git)?;
        }
        step.settle(git, &self.staging(git))?;
        self.end(git)?;
        let output = output?;
        Ok(if output.status.success() { Ok(()) } else { Err(gits_reason(&output)) })
    }

    /// Makes `paths` as they are in `tree`. HEAD and the index stay.
    pub(crate) fn write_files(&self, git: &Git, tree: &str, paths: &[String]) -> Result<()> {
        fs::refuse_held_files(paths.iter().map(|path| git.path(path)))?;
        let head = git.head()?;
        let mut step = Move::new(git, head.clone(), head);
        step.files = self.stage(git, tree, paths)?;
        records::write(&self.journal, &step)?;
        let written = step.files.apply(git, &self.staging(git));
        if written.is_err() {
            step.files.take_back(git, &self.staging(git))?;
        }
        self.end(git).and(written)
    }

    fn run_git(&self, git: &Git, args: &[&str], step: &Move) -> Result<Output> {
        step.files.apply(git, &self.staging(git))?;
        if let Some(index) = &step.index {
            index.begin(git, &step.to)?;
        }
        // `git reset --keep` takes a file for edited if only its time has changed.
        git.output(&["update-index", "-q", "--refresh"])?;
        process::output_to_its_end(git.with_hooks().command(args), &self.lock)
    }

    fn stage(&self, git: &Git, tree: &str, paths: &[String]) -> Result<FileSwap> {
        let staging = self.staging(git);
        FileSwap::prepare(git, &staging, tree, paths)
            .or_else(|error| fs::remove_dir_by_force(&staging).and(Err(error)))
    }

    /// A rename needs one file system, and a linked worktree may be on another than its repository.
    fn staging(&self, git: &Git) -> PathBuf {
        if git.dir().join(".git").is_dir() {
            self.journal.with_file_name("move-files")
        } else {
            git.dir().join(".omghc-move-files")
        }
    }

    fn end(&self, git: &Git) -> Result<()> {
        fs::remove(&self.journal)?;
        fs::remove_dir_by_force(&self.staging(git))
    }
}

impl Move {
    fn new(git: &Git, from: CommitId, to: CommitId) -> Self {
        // From the root, since the project may be moved before the next try.
        let checkout = git.dir().strip_prefix(Project::find(git.dir()).root).unwrap_or(git.dir()).to_owned();
        Self { checkout, from, to, users_paths: BTreeSet::new(), files: FileSwap::default(), index: None }
    }

    /// Finishes the move if HEAD has moved, and takes it back if HEAD has not.
    fn settle(&self, git: &Git, staging: &Path) -> Result<()> {
        let head = git.find_commit("HEAD")?.unwrap_or_default();
        if head == self.from {
            self.files.take_back(git, staging)?;
            self.take_back_gits_part(git)?;
            self.index.as_ref().map_or(Ok(()), |index| index.take_back(git))
        } else if head == self.to {
            self.index.as_ref().map_or(Ok(()), |index| index.finish(git))
        } else {
            Ok(())
        }
    }

    fn take_back_gits_part(&self, git: &Git) -> Result<()> {
        let delta = Delta::between(git, &self.from, &self.to)?.only(|path| !self.users_paths.contains(path));
        let changed = |args: &[&str]| -> Result<Vec<String>> {
            Ok(git.fields(args)?.into_iter().filter(|path| delta.0.contains_key(path)).collect())
        };
        // The files first, since that makes room on a full disk.
        for path in written_by_git(git, &delta)? {
            let file = git.path(path);
            fs::remove(&file)?;
            remove_empty_parents(&file);
        }
        git.run_on_paths(
            &["reset", "--quiet"],
            &changed(&["diff", "--cached", "-z", "--name-only", "--no-renames"])?,
        )?;
        let missing = changed(&["ls-files", "-z", "--deleted"])?;
        git.run_on_paths(&["restore", "--no-recurse-submodules"], &missing)
    }
}

/// Fails while a running git may own one. The journal then stays, since only it says that they are not the user's.
fn remove_stale_locks(git: &Git) -> Result<()> {
    let branch = format!("{}.lock", git.run(&["rev-parse", "--symbolic-full-name", "HEAD"])?);
    let locks =
        ["index.lock", "HEAD.lock", "ORIG_HEAD.lock", "AUTO_MERGE.lock", "objects/maintenance.lock", &branch];
    git.remove_stale_locks(&locks)?.first().map_or(Ok(()), |lock| Err(held_error(lock)))
}

/// Git's complaint on one line, without its advice.
pub(crate) fn gits_reason(output: &Output) -> String {
    let said = String::from_utf8_lossy(&output.stderr);
    let is_advice = |line: &&str| ["hint:", "Please", "Aborting"].iter().any(|start| line.starts_with(start));
    let lines: Vec<_> = said
        .lines()
        .filter(|line| !is_advice(line))
        .map(|line| line.trim().trim_start_matches("error: ").trim_start_matches("fatal: "))
        .collect();
    if lines.is_empty() { format!("git ended with {}", output.status) } else { lines.join(" ") }
}

/// The files that hold their new contents, or only the start of either side's. Any other is the user's work.
fn written_by_git<'a>(git: &Git, delta: &'a Delta) -> Result<Vec<&'a String>> {
    let (mut files, mut written) = (Vec::new(), Vec::new());
    for (path, sides) in &delta.0 {
        match git.path(path).symlink_metadata() {
            Ok(there) if there.is_symlink() && !sides[1].is_missing() => written.push(path),
            Ok(there) if there.is_file() && !path.contains('\n') => files.push((path, sides)),
            _ => {}
        }
    }
    let names: String = files.iter().flat_map(|(path, _)| ["./", path, "\n"]).collect();
    let objects = git.run_with_input(&["hash-object", "--stdin-paths"], &git_path::encode(&names))?;
    for ((path, [old, new]), object) in files.into_iter().zip(objects.lines()) {
        let is_torn = |side: &Entry| {
            let whole = git.output(&["cat-file", "--filters", &format!("--path={path}"), &side.object]);
            let there = std::fs::read(git.path(path));
            matches!((whole, there), (Ok(whole), Ok(there)) if side.is_file() && whole.stdout.starts_with(&there))
        };
        if object == new.object || object != old.object && (is_torn(new) || is_torn(old)) {
            written.push(path);
        }
    }
    Ok(written)
}
