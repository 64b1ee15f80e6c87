//! A run's snapshots as commits under `refs/omghc/`. HEAD, the index and the stash are never touched.

use std::path::PathBuf;

use super::Record;
use super::backups::Backups;
use super::overwrites::Overwrites;
use crate::config::Context;
use crate::sys::{CommitId, Error, ErrorKind, Git, Result, TreeId, fs, text};
use crate::workspace::Snapshots;

/// The tree when the run last stopped.
pub(super) const END: &str = "end";
pub(super) const HELD: &str = "held-";
/// The tree at the last commit that the run made.
const COMMITTED: &str = "committed";
pub(super) const UNDO: &str = "undo-";

#[derive(Debug, Clone)]
pub(crate) struct Checkpoints {
    pub(crate) snapshots: Snapshots,
    pub(super) run: String,
    pub(super) refs: String,
    pub(super) folder: PathBuf,
    pub(super) mark: String,
    pub(super) backups: Backups,
}

impl Checkpoints {
    pub(crate) fn of(context: &Context, record: &Record) -> Self {
        let checkout =
            record.edits.as_ref().filter(|checkout| checkout.exists()).unwrap_or(&context.project.checkout);
        Self {
            snapshots: Snapshots::new(&context.env, checkout, &record.folder),
            run: record.id.clone(),
            refs: record.refs.clone(),
            folder: record.folder.clone(),
            mark: record.mark(),
            backups: Backups::of(&context.project.root, &record.refs),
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

    pub(super) fn overwrites(&self) -> Result<Overwrites<'_>> {
        Ok(Overwrites { git: self.git()?, snapshots: &self.snapshots, backups: &self.backups })
    }

    /// Keeps the tree as it is after `round`, where 0 is before the run, and gives its snapshot.
    pub(crate) fn save_round(&self, round: u32) -> Result<TreeId> {
        self.save(&round.to_string())
    }

    /// A run that is done will never be resumed, and needs only what `diff` and `undo` do.
    pub(super) fn release_held(&self) -> Result<()> {
        self.forget(&format!("{HELD}[0-9a-f]"))
    }

    /// Removes the locks that a killed git has left on the run's refs. Only the run's own process writes those.
    pub(super) fn unlock(&self) -> Result<()> {
        let Some(git) = &self.snapshots.git else { return Ok(()) };
        let folder = git.dir().join(git.run(&["rev-parse", "--git-path", &self.refs])?);
        for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
            if entry.path().extension().is_some_and(|ending| ending == "lock") {
                fs::remove(entry.path())?;
            }
        }
        Ok(())
    }

    /// Deletes those whose names start with `prefix`.
    pub(super) fn forget(&self, prefix: &str) -> Result<()> {
        let Some(git) = &self.snapshots.git else { return Ok(()) };
        let deletions =
            git.run(&["for-each-ref", "--format=delete %(refname)", &format!("{}/{prefix}*", self.refs)])?;
        if deletions.is_empty() {
            return Ok(());
        }
        git.run_with_input(&["update-ref", "--stdin"], (deletions + "\n").as_bytes()).map(drop)
    }

    pub(super) fn save(&self, name: &str) -> Result<TreeId> {
        let tree = self.snapshots.take()?;
        self.name(name, &tree).map(|()| tree)
    }

    /// For a snapshot that the run stores, which `git gc` would otherwise collect before a late resume.
    pub(crate) fn hold(&self, snapshot: TreeId) -> Result<TreeId> {
        let name = format!("{HELD}{}", text::head(&snapshot, 12));
        if self.are_kept() && self.find(&name)?.is_none() {
            self.name(&name, &snapshot)?;
        }
        Ok(snapshot)
    }

    pub(super) fn name(&self, name: &str, tree: &str) -> Result<()> {
        let Some(git) = &self.snapshots.git else { return Ok(()) };
        git.run(&["update-ref", &format!("{}/{name}", self.refs), &self.commit(name, tree)?]).map(drop)
    }

    fn commit(&self, name: &str, tree: &str) -> Result<String> {
        let message = format!("{}: checkpoint {name}", self.run);
        self.git()?.clone().signed_by_omghc().run(&["commit-tree", "--no-gpg-sign", "-m", &message, tree])
    }

    pub(crate) fn round(&self, round: u32) -> Result<CommitId> {
        self.find(&round.to_string())?.ok_or_else(|| {
            Error::not_found(format!("{} has no checkpoint for round {round}", self.run))
                .with_hint("`omghc logs` shows its rounds")
        })
    }

    pub(crate) fn start_tree(&self) -> Result<TreeId> {
        self.git()?.tree_of(&self.round(0)?)
    }

    /// What the run's next commit starts from.
    pub(crate) fn last_committed(&self) -> Result<TreeId> {
        self.git()?.tree_of(&self.find(COMMITTED)?.map_or_else(|| self.round(0), Ok)?)
    }

    pub(crate) fn note_committed(&self, tree: &str) -> Result<()> {
        self.name(COMMITTED, tree)
    }

    /// Keeps a commit for as long as the run is kept.
    pub(crate) fn keep_commit(&self, name: &str, commit: &CommitId) -> Result<()> {
        self.git()?.run(&["update-ref", &format!("{}/commits/{name}", self.refs), commit]).map(drop)
    }

    /// Copies those of an attempt into the user's repository, where they outlast its copy.
    pub(crate) fn bring_home(&self, users: &Git) -> Result<()> {
        crate::workspace::send_refs(self.git()?, users, &self.refs)
    }

    /// The reverse, for a new copy in place of one that is gone. Its files become those at the attempt's last stop.
    pub(crate) fn bring_back(&self, users: &Git) -> Result<()> {
        crate::workspace::point_refs(users, self.git()?, &self.refs)?;
        self.snapshots.exclude_ignored()?;
        let (Some(end), now) = (self.find(END)?, self.snapshots.take()?) else { return Ok(()) };
        self.restore(&end, self.snapshots.changed(&now, &end)?).map(drop)
    }

    /// The last checkpoint before `round`. Planning rounds have none.
    pub(crate) fn before_round(&self, round: u32) -> Result<CommitId> {
        let earlier =
            self.names()?.into_iter().filter_map(|name| name.parse().ok()).filter(|kept| *kept < round);
        self.round(earlier.max().unwrap_or(0))
    }

    /// The tree when the run stopped. For one that is going or was killed, the tree as it is now.
    pub(crate) fn end(&self) -> Result<TreeId> {
        if let Some(end) = self.find(END)? {
            return self.git()?.tree_of(&end);
        }
        // The run may be using its own index.
        let store = tempfile::tempdir().map_err(|cause| Error::new(ErrorKind::Io, cause))?;
        self.snapshots.with_store(store.path()).take()
    }

    pub(super) fn find(&self, name: &str) -> Result<Option<CommitId>> {
        self.git()?.find_commit(&format!("{}/{name}", self.refs))
    }

    pub(super) fn names(&self) -> Result<Vec<String>> {
        let refs = self.git()?.run(&[
            "for-each-ref",
            "--format=%(refname:lstrip=-1)",
            &format!("{}/*", self.refs),
        ])?;
        Ok(refs.lines().filter(|name| !name.starts_with(HELD)).map(str::to_owned).collect())
    }
}
