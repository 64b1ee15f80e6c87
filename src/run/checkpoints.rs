//! A run's snapshots as commits under `refs/omghc/`. HEAD, the index and the stash are never touched.

use std::collections::BTreeSet;

use super::{Record, Snapshots, live};
use crate::config::Context;
use crate::sys::{Error, ErrorKind, Git, Lock, Result};

/// The tree when the run last stopped.
const END: &str = "end";
const UNDO: &str = "undo-";

#[derive(Debug, Clone)]
pub(crate) struct Checkpoints {
    pub(crate) snapshots: Snapshots,
    run: String,
    refs: String,
}

impl Checkpoints {
    pub(crate) fn of(context: &Context, record: &Record) -> Self {
        let checkout =
            record.edits.as_ref().filter(|checkout| checkout.exists()).unwrap_or(&context.project.checkout);
        Self {
            snapshots: Snapshots::new(&context.env, checkout, &record.folder),
            run: record.id.clone(),
            refs: record.refs.clone(),
        }
    }

    pub(crate) fn are_kept(&self) -> bool {
        self.snapshots.git.is_some()
    }

    pub(crate) fn git(&self) -> Result<&Git> {
        self.snapshots.git.as_ref().ok_or_else(|| {
            Error::new(ErrorKind::Git, format!("{} ran outside git, so it has no checkpoints", self.run))
        })
    }

    /// Keeps the tree as it is after `round`, where 0 is before the run, and gives its snapshot.
    pub(crate) fn save_round(&self, round: u32) -> Result<String> {
        self.save(&round.to_string())
    }

    pub(crate) fn save_end(&self) -> Result<String> {
        self.save(END)
    }

    /// A run that goes on again has no end yet.
    pub(crate) fn forget_end(&self) -> Result<()> {
        let delete = |git: &Git| git.run(&["update-ref", "-d", &format!("{}/{END}", self.refs)]).map(drop);
        self.snapshots.git.as_ref().map_or(Ok(()), delete)
    }

    fn save(&self, name: &str) -> Result<String> {
        let tree = self.snapshots.take()?;
        if let Some(git) = self.snapshots.git.clone().map(Git::signed_by_omghc) {
            let commit = git.run(&[
                "commit-tree",
                "--no-gpg-sign",
                "-m",
                &format!("{}: checkpoint {name}", self.run),
                &tree,
            ])?;
            git.run(&["update-ref", &format!("{}/{name}", self.refs), &commit])?;
        }
        Ok(tree)
    }

    pub(crate) fn round(&self, round: u32) -> Result<String> {
        self.find(&round.to_string())?.ok_or_else(|| {
            Error::not_found(format!("{} has no checkpoint for round {round}", self.run))
                .with_hint("`omghc logs` shows its rounds")
        })
    }

    /// The last checkpoint before `round`. Planning rounds have none.
    pub(crate) fn before_round(&self, round: u32) -> Result<String> {
        let earlier =
            self.names()?.into_iter().filter_map(|name| name.parse().ok()).filter(|kept| *kept < round);
        self.round(earlier.max().unwrap_or(0))
    }

    /// The tree when the run stopped. For one that is going or was killed, the tree as it is now.
    pub(crate) fn end(&self, context: &Context) -> Result<String> {
        if let Some(end) = self.find(END)? {
            return Ok(end);
        }
        // The run may be using its own index.
        let store = tempfile::tempdir().map_err(|cause| Error::new(ErrorKind::Io, cause))?;
        Snapshots::new(&context.env, self.git()?.dir(), store.path()).take()
    }

    fn find(&self, name: &str) -> Result<Option<String>> {
        self.git()?.resolve(&format!("{}/{name}", self.refs))
    }

    fn names(&self) -> Result<Vec<String>> {
        let refs = self.git()?.run(&["for-each-ref", "--format=%(refname:lstrip=-1)", &self.refs])?;
        Ok(refs.lines().map(str::to_owned).collect())
    }

    /// Puts the files that the run changed back as they were after `round`, or with `None` as they were before
    /// the last undo. What they held is kept first. Gives the paths that were restored.
    pub(crate) fn undo(&self, context: &Context, round: Option<u32>) -> Result<Vec<String>> {
        let _editing: Lock = live::lock_checkout(&context.project, self.git()?.dir())?;
        let start = self.round(0)?;
        if self.find(END)?.is_none() {
            self.save_end()?;
        }
        let (undos, rounds): (Vec<_>, Vec<_>) =
            self.names()?.into_iter().partition(|name| name.starts_with(UNDO));
        let target = match round {
            Some(round) => self.round(round)?,
            None => self
                .find(&format!("{UNDO}{}", undos.len()))?
                .ok_or_else(|| Error::not_found(format!("{} has not been undone", self.run)))?,
        };
        let mut touched = BTreeSet::new();
        for name in rounds {
            touched.extend(self.snapshots.changed(&start, &format!("{}/{name}", self.refs))?);
        }
        let mut paths = self.snapshots.changed(&target, &self.snapshots.take()?)?;
        paths.retain(|path| touched.contains(path));
        if !paths.is_empty() {
            self.save(&format!("{UNDO}{}", undos.len() + 1))?;
            self.restore(&target, &paths)?;
        }
        Ok(paths)
    }

    /// Makes `paths` as they are in `source`. The last snapshot must be of the tree as it is now.
    pub(crate) fn restore(&self, source: &str, paths: &[String]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let literal: String = paths.iter().flat_map(|path| [":(literal)", path, "\0"]).collect();
        let source = format!("--source={source}");
        let restore =
            ["restore", &source, "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"];
        self.git()?.run_with_input(&restore, literal.as_bytes()).map(drop)
    }
}
