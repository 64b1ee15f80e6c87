//! The two commits that `BASE..TIP` names.

use std::path::Path;

use crate::config::Context;
use crate::delivery::commits;
use crate::sys::{CommitId, Error, Git, Result, TreeId, text};
use crate::workspace::Snapshots;

pub(super) struct Revisions {
    pub(super) git: Git,
    pub(super) snapshots: Snapshots,
    /// Where the tip's history parts from the named base, so that the base's later commits are no part of the work.
    pub(super) base: CommitId,
    /// With the uncommitted changes, unless a tip was named.
    pub(super) tip: CommitId,
    /// The last of the user's own commits.
    last_commit: CommitId,
    pub(super) title: String,
}

impl Revisions {
    /// `store` is a folder for the snapshot of the uncommitted changes.
    pub(super) fn find(context: &Context, range: Option<&str>, store: &Path) -> Result<Self> {
        let git = Git::new(&context.env, &context.project.checkout);
        if !context.project.is_git {
            return Err(Error::usage(
                "omghc judge compares commits, and this folder is not in a git repository",
            ));
        }
        let range = range.unwrap_or("HEAD");
        let (base, tip) = match range.split_once("...").or(range.split_once("..")) {
            Some((base, tip)) => (base, Some(tip)),
            None => (range, None),
        };
        let last_commit = commit(&git, tip.unwrap_or_default())?;
        let fork = git.output(&["merge-base", &commit(&git, base)?, &last_commit])?;
        if !fork.status.success() {
            return Err(Error::usage(format!("the two ends of {range} have no history in common"))
                .with_hint("if the clone is shallow, run `git fetch --unshallow`"));
        }
        let base = CommitId::new(String::from_utf8_lossy(&fork.stdout).trim());
        let snapshots = Snapshots::new(&context.env, &context.project.checkout, store);
        let (tip, end) = match tip {
            Some(_) => (last_commit.clone(), text::head(&last_commit, 7)),
            None => (commits::carrier(&git, &snapshots.take()?, &last_commit)?, "your files"),
        };
        let title = format!("{} to {end}", text::head(&base, 7));
        Ok(Self { git, snapshots, base, tip, last_commit, title })
    }

    pub(super) fn base_tree(&self) -> Result<TreeId> {
        self.git.tree_of(&self.base)
    }

    /// Oldest first.
    pub(super) fn messages(&self) -> Result<String> {
        let range = format!("{}..{}", self.base, self.last_commit);
        self.git.run(&["log", "--no-show-signature", "--no-merges", "--reverse", "--format=%B", &range, "--"])
    }

    /// Whether the work changes a file that is not just the user's own untracked one.
    pub(super) fn change_tracked_file(&self, path: &str) -> Result<bool> {
        let version = |commit: &str| self.git.resolve(&format!("{commit}:{path}"));
        let (at_base, is_committed) = (version(&self.base)?, version(&self.last_commit)?.is_some());
        Ok(at_base != version(&self.tip)? && (at_base.is_some() || is_committed))
    }
}

/// An empty name is HEAD, as it is for git.
fn commit(git: &Git, name: &str) -> Result<CommitId> {
    let name = if name.is_empty() { "HEAD" } else { name };
    git.find_commit(name)?.ok_or_else(|| {
        Error::usage(format!("there is no commit {name:?}")).with_hint(
            "name a branch or a commit, as in `omghc judge main..feature`; give a task with `--task`",
        )
    })
}
