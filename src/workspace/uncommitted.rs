//! Carries the user's uncommitted edits through a move of HEAD, also in the files that the move changes.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::grafting::Delta;
use crate::sys::{Git, IoContext, Result, TreeId, git_path};

/// What the user has that HEAD lacks, by path.
pub(super) struct Uncommitted {
    staged: BTreeSet<String>,
    /// With the staged ones, and with what git does not look at where the move writes.
    pub(super) all: BTreeSet<String>,
    flags: IndexFlags,
}

/// The entries of the index for which git does not read the file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct IndexFlags {
    skip_worktree: Vec<String>,
    assume_unchanged: Vec<String>,
}

/// The edits, merged with the move.
pub(super) struct Merged {
    /// Has the merged files.
    pub(super) tree: TreeId,
    pub(super) index: IndexChange,
}

/// What becomes of the user's index. Each state is a tree.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct IndexChange {
    before: TreeId,
    after: TreeId,
    /// The paths that both the user and the move change.
    pub(super) shared: Vec<String>,
    staged: Vec<String>,
    flags: IndexFlags,
}

impl Uncommitted {
    pub(super) fn find(git: &Git, change: &Delta) -> Result<Self> {
        let staged =
            BTreeSet::from_iter(git.fields(&["diff", "--cached", "-z", "--name-only", "--no-renames"])?);
        let mut all = staged.clone();
        all.extend(git.fields(&["diff", "-z", "--name-only", "--no-renames"])?);

        let is_on_disk = |path: &str| git.path(path).symlink_metadata().is_ok_and(|there| !there.is_dir());
        // Where the file system ignores case, a file that is renamed so is found under its new name already.
        let real = |path: &str| dunce::canonicalize(git.path(path)).ok();
        let deleted = change.0.iter().filter(|(_, [_, new])| new.is_missing());
        let deleted: HashMap<_, _> = deleted.map(|(path, _)| (path.to_lowercase(), path)).collect();
        let is_respelled =
            |path: &str| deleted.get(&path.to_lowercase()).is_some_and(|old| real(old) == real(path));
        for (path, [old, _]) in &change.0 {
            if old.is_missing() && is_on_disk(path) && !is_respelled(path) {
                all.insert(path.clone());
            }
        }
        let mut flags = IndexFlags::default();
        for entry in git.fields(&["ls-files", "-z", "-v"])? {
            let (tag, path) = entry.split_at(2);
            if tag == "H " || !change.0.contains_key(path) || !is_on_disk(path) {
                continue;
            }
            if tag.eq_ignore_ascii_case("S ") {
                flags.skip_worktree.push(path.to_owned());
            }
            if tag.starts_with(char::is_lowercase) {
                flags.assume_unchanged.push(path.to_owned());
            }
            all.insert(path.to_owned());
        }
        Ok(Self { staged, all, flags })
    }

    /// `change` begins at the commit `from`. Gives the paths in conflict, if there are any, and `None` if git needs no help.
    pub(super) fn merge(
        &self,
        git: &Git,
        from: &str,
        change: &Delta,
    ) -> Result<Result<Option<Merged>, Vec<String>>> {
        let mut shared = change.clone().only(|path| self.all.contains(path));
        shared.0.retain(|_, sides| !sides.iter().any(super::grafting::Entry::is_submodule));
        if shared.is_empty() && self.staged.is_empty() {
            return Ok(Ok(None));
        }
        let paths: Vec<_> = shared.paths().cloned().collect();
        let files = shared.graft(git, from, &tree_with_files(git, from, &paths)?)?;
        let before = git.write_tree()?;
        let index = change.graft(git, from, &before)?;
        let conflicts: BTreeSet<_> = files.conflicts.into_iter().chain(index.conflicts).collect();
        if !conflicts.is_empty() {
            return Ok(Err(conflicts.into_iter().collect()));
        }
        let index = IndexChange {
            before,
            after: index.tree,
            shared: paths,
            staged: self.staged.iter().cloned().collect(),
            flags: self.flags.clone(),
        };
        Ok(Ok(Some(Merged { tree: files.tree, index })))
    }
}

/// Whether tracked files differ from HEAD, or may do so where git is told not to look.
pub(crate) fn has_edits(git: &Git) -> Result<bool> {
    if !git.run(&["status", "--porcelain", "--untracked-files=no", "--", ":(exclude).omghc"])?.is_empty() {
        return Ok(true);
    }
    let is_overlooked = |entry: &String| !entry.starts_with("H ") && git.path(&entry[2..]).exists();
    Ok(git.fields(&["ls-files", "-z", "-v"])?.iter().any(is_overlooked))
}

/// The tree of `commit`, with `paths` as they are in the checkout.
fn tree_with_files(git: &Git, commit: &str, paths: &[String]) -> Result<TreeId> {
    let scratch = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
    let git = git.with_scratch_index(scratch.path().join("index"));
    git.run(&["read-tree", commit])?;
    git.update_index(&["--add", "--remove", "--replace"], paths)?;
    git.write_scratch_tree()
}

impl IndexChange {
    /// Git leaves a file alone when the index already has the new commit's version of it.
    pub(super) fn begin(&self, git: &Git, commit: &str) -> Result<()> {
        git.run_on_paths(&["reset", "--quiet", commit], &self.shared)
    }

    pub(super) fn finish(&self, git: &Git) -> Result<()> {
        self.set(git, &self.after)
    }

    pub(super) fn take_back(&self, git: &Git) -> Result<()> {
        self.set(git, &self.before)
    }

    fn set(&self, git: &Git, tree: &str) -> Result<()> {
        git.run_on_paths(&["reset", "--quiet", tree], &[&self.shared[..], &self.staged].concat())?;
        let IndexFlags { skip_worktree, assume_unchanged } = &self.flags;
        for (flag, paths) in [("--skip-worktree", skip_worktree), ("--assume-unchanged", assume_unchanged)] {
            for path in paths {
                // It fails for a file that the move has deleted.
                git.output(&[
                    "update-index".as_ref(),
                    flag.as_ref(),
                    "--".as_ref(),
                    git_path::to_path(path).as_os_str(),
                ])?;
            }
        }
        Ok(())
    }
}
