//! What git ignored when a run began. No snapshot or commit gets it, whatever becomes of `.gitignore` or the index.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::sys::{CommitId, Git, Globs, IoContext, Result, both, fs, git_path, process, records};

/// Files and folders, from the checkout's root.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Excluded(BTreeSet<String>);

impl Excluded {
    /// Stores in `file` what is ignored now.
    pub(super) fn record(git: &Git, file: &Path) -> Result<()> {
        records::write(file, &Self::ignored_now(git)?)
    }

    /// For a copy that has just been prepared. Nothing untracked there is the agent's work, ignored or not.
    pub(crate) fn record_in_copy(git: &Git) -> Result<()> {
        let (ignored, untracked) = both(
            || Self::ignored_now(git),
            || git.fields(&["ls-files", "-z", "--others", "--exclude-standard"]),
        );
        let mut excluded = ignored?;
        excluded.extend(untracked?);

        // So the agent's `git add -A` and omghc's `git clean` pass them over, with any `.gitignore`.
        let list = git.dir().join(".git/info/exclude");
        let mut patterns = std::fs::read(&list).unwrap_or_default();
        for path in excluded.0.iter().filter(|path| !path.contains('\n')) {
            patterns.extend(git_path::encode(&format!("\n{}", Globs::literal(path))));
        }
        patterns.push(b'\n');
        fs::write(&list, patterns)?;
        records::write(&Self::file_in_copy(git.dir()), &excluded)
    }

    pub(crate) fn ignored_now(git: &Git) -> Result<Self> {
        let mut listed =
            git.fields(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        listed.retain(|path| !path.starts_with(".omghc/"));
        listed.sort();
        let mut excluded = Self::default();
        for (at, path) in listed.iter().enumerate() {
            // A folder that only happens to hold nothing else is listed too, before its contents.
            let is_open =
                path.ends_with('/') && listed.get(at + 1).is_some_and(|next| next.starts_with(path));
            if !is_open {
                excluded.extend([path.clone()]);
            }
        }
        Ok(excluded)
    }

    /// `None` where no run has recorded any.
    pub(super) fn read(file: &Path) -> Result<Option<Self>> {
        // `git clean -x` may have taken it.
        Ok(records::read(file)?.or_else(|| records::backup(file)))
    }

    pub(super) fn file_in_copy(copy: &Path) -> PathBuf {
        copy.join(".git/omghc-excluded.json")
    }

    /// Empty for any other checkout.
    pub(crate) fn of_copy(git: &Git) -> Result<Self> {
        Ok(Self::read(&Self::file_in_copy(git.dir()))?.unwrap_or_default())
    }

    pub(crate) fn extend(&mut self, paths: impl IntoIterator<Item = String>) {
        self.0.extend(paths.into_iter().map(|path| path.trim_end_matches('/').to_owned()));
    }

    pub(crate) fn paths(&self) -> Vec<String> {
        self.0.iter().cloned().collect()
    }

    /// Those that `git add -A` would take by now.
    pub(crate) fn no_longer_ignored(&self, git: &Git) -> Result<Vec<String>> {
        let untracked = git.fields(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let holds_untracked = |entry: &&String| {
            let folder = format!("{entry}/");
            let after = untracked.get(untracked.partition_point(|path| *path < folder));
            untracked.binary_search(entry).is_ok() || after.is_some_and(|path| path.starts_with(&folder))
        };
        Ok(self.0.iter().filter(holds_untracked).cloned().collect())
    }

    /// Whether it has `path` or a folder above it.
    pub(crate) fn covers(&self, path: &str) -> bool {
        self.0.contains(path) || path.match_indices('/').any(|(end, _)| self.0.contains(&path[..end]))
    }

    pub(super) fn remove_from_index(&self, git: &Git) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut paths = git.fields(&["ls-files", "-z"])?;
        paths.retain(|path| self.covers(path));
        git.update_index(&["--force-remove"], &paths)
    }

    /// `tip`, with the excluded files taken out of each commit that was made in the copy.
    pub(crate) fn remove_from_commits(&self, copy: &Git, tip: &CommitId) -> Result<CommitId> {
        self.remove_from_range(copy, tip, &[tip, "--not", "--alternate-refs", "--"])
    }

    /// The same for the commits that `git rev-list` gives for `own_commits`.
    pub(crate) fn remove_from_range(
        &self,
        copy: &Git,
        tip: &CommitId,
        own_commits: &[&str],
    ) -> Result<CommitId> {
        if self.0.is_empty() {
            return Ok(tip.clone());
        }

        // With `-c`, a merge adds nothing that one side had. The user may have begun to track a file.
        let log = ["log", "--format=", "--no-show-signature", "--root", "-c"];
        let added_files = ["-z", "--name-only", "--no-renames", "--diff-filter=A"];
        let mut added = copy.fields(&[&log[..], &added_files, own_commits].concat())?;
        added.retain(|path| self.covers(path));
        if added.is_empty() {
            return Ok(tip.clone());
        }

        let scratch = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
        let git = copy.with_scratch_index(scratch.path().join("index"));
        let mut rewritten = HashMap::new();
        let oldest_first =
            git.run(&[&["rev-list", "--topo-order", "--reverse"][..], own_commits].concat())?;
        for commit in oldest_first.lines() {
            git.run(&["read-tree", commit])?;
            git.update_index(&["--force-remove"], &added)?;
            let tree = git.write_tree()?;
            let new = rewrite_commit(&git, commit, &tree, &rewritten)?;
            rewritten.insert(commit, new);
        }
        Ok(rewritten.remove(&**tip).map_or_else(|| tip.clone(), CommitId::new))
    }
}

/// The same commit with another tree, on the rewritten parents. A signature would no longer hold, so it is dropped.
fn rewrite_commit(git: &Git, commit: &str, tree: &str, rewritten: &HashMap<&str, String>) -> Result<String> {
    let object = process::output(git.command(&["cat-file", "commit", commit]), &[])?.stdout;
    let object = git_path::decode(&object);
    let (headers, message) = object.split_once("\n\n").unwrap_or((&object, ""));
    let mut lines = vec![format!("tree {tree}")];
    for header in headers.lines() {
        match header.split_once(' ') {
            Some(("parent", old)) => {
                lines.push(format!("parent {}", rewritten.get(old).map_or(old, String::as_str)));
            }
            Some(("author" | "committer" | "encoding", _)) => lines.push(header.to_owned()),
            _ => {}
        }
    }
    let object = git_path::encode(&format!("{}\n\n{message}", lines.join("\n")));
    git.run_with_input(&["hash-object", "-t", "commit", "-w", "--stdin"], &object)
}
