//! A checkout as it was before a call's first edit. The hook takes it, so that a call that only reads pays nothing.
//!
//! Its git objects stay in a temporary folder until it is known that something has changed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Snapshots;
use crate::sys::{Env, Git, Lock, Result, TreeId, fs};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FirstEdit {
    pub(crate) checkout: PathBuf,
    /// The temporary folder.
    pub(crate) store: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Before {
    pub(crate) tree: TreeId,
    /// The Copilot session whose tool was about to run.
    pub(crate) session: String,
}

impl FirstEdit {
    /// Tells the hook of it, as JSON.
    pub(crate) const VARIABLE: &str = "OMGHC_FIRST_EDIT";

    pub(crate) fn of(env: &Env) -> Option<Self> {
        serde_json::from_str(env.var(Self::VARIABLE)?).ok()
    }

    /// For the hook, before each tool that may write. Only the first call does anything.
    pub(crate) fn snapshot_once(&self, env: &Env, session: String) -> Result<()> {
        // A program that the agent left running may start a call after this one has ended.
        if !self.store.exists() {
            return Ok(());
        }
        let _others_wait = Lock::acquire(&self.store.join("lock"))?;
        // If the first was cut short, its tool has run, and a second would take that tool's work for the user's.
        if self.has_begun() {
            return Ok(());
        }
        fs::create_dir(&self.store.join("objects"))?;
        let snapshots = self.snapshots(env)?;
        snapshots.exclude_ignored()?;
        fs::write_json(&self.store.join("before.json"), &Before { tree: snapshots.take()?, session })
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.store.join("objects").exists()
    }

    pub(crate) fn before(&self) -> Result<Option<Before>> {
        fs::read_json(&self.store.join("before.json"))
    }

    /// They write nothing into the repository.
    pub(crate) fn snapshots(&self, env: &Env) -> Result<Snapshots> {
        let objects = Git::new(env, &self.checkout).run(&[
            "rev-parse",
            "--path-format=absolute",
            "--git-path",
            "objects",
        ])?;
        let own_objects = self.store.join("objects");
        fs::write(&own_objects.join("info/alternates"), format!("{objects}\n"))?;
        let env = env.clone().with_var("GIT_OBJECT_DIRECTORY", own_objects);
        Ok(Snapshots::new(&env, &self.checkout, &self.store))
    }

    /// Gives the repository the objects of `tree`, and the snapshots in `store` the list of what was ignored.
    pub(crate) fn keep(&self, env: &Env, tree: &TreeId, store: &Path) -> Result<()> {
        let users = Git::new(env, &self.checkout);
        let own = users.clone().with_var("GIT_OBJECT_DIRECTORY", self.store.join("objects"));
        let pack = own.stdout(
            &["pack-objects", "--quiet", "--revs", "--local", "--stdout"],
            format!("{tree}\n").as_bytes(),
        )?;
        users.synced().run_with_input(&["unpack-objects", "-q"], &pack)?;
        let excluded = fs::read_verbatim(&self.store.join("excluded.json"))?;
        excluded.map_or(Ok(()), |excluded| fs::write(&store.join("excluded.json"), excluded))
    }
}
