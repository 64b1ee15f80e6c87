//! Where the judge finds the work and runs the checks.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use super::copy_settings::CopySettings;
use super::{Checks, Report, Runner};
use crate::config::Context;
use crate::sys::{Cancel, Git, IoContext, Result, TreeId, fs, git_path, text};
use crate::workspace::{self, Snapshots, TrueCopy};

pub(crate) trait CheckTarget {
    fn context(&self) -> &Context;

    fn snapshots(&self) -> &Snapshots;

    /// A folder for the judge's own files.
    fn store(&self) -> &Path;

    /// The snapshot of the work as it is now.
    fn tree(&self) -> Result<TreeId>;

    /// Keeps a snapshot from git's garbage collection, where the target can.
    fn hold(&self, tree: TreeId) -> Result<TreeId> {
        Ok(tree)
    }

    fn run(&self, checks: &Checks) -> Result<Report>;

    /// Runs them on another tree, in a true copy that lacks the ignored files in `without`.
    fn run_on(&self, checks: &Checks, tree: &TreeId, without: &[String]) -> Result<Report>;

    /// What last changed within `time` and no snapshot holds.
    fn unseen_changes(&self, _time: &Range<SystemTime>) -> Result<Unseen> {
        Ok(Unseen::default())
    }

    /// By the file system's clock, which is the one that files' times can be compared with.
    fn now(&self) -> Result<SystemTime> {
        let file = self.store().join("clock");
        fs::write(&file, "")?;
        file.metadata().and_then(|file| file.modified()).or_cannot("read", &file)
    }
}

#[derive(Default)]
pub(crate) struct Unseen {
    pub(super) ignored: Vec<String>,
    /// Files of installed packages that no installer wrote.
    pub(super) packages: Vec<PathBuf>,
}

type Watcher<'a> = Box<dyn Fn(&str, Option<&str>) + 'a>;
type Holder<'a> = Box<dyn Fn(TreeId) -> Result<TreeId> + 'a>;

/// The checkout of a context, in which an agent works.
pub(crate) struct Checkout<'a> {
    context: &'a Context,
    snapshots: Snapshots,
    store: PathBuf,
    pub(crate) owner: Option<String>,
    pub(crate) cancel: Cancel,
    pub(crate) on_progress: Watcher<'a>,
    pub(crate) holder: Holder<'a>,
    /// Held while the checks run, by targets that must take turns.
    pub(crate) queue: Option<&'a Mutex<()>>,
}

impl<'a> Checkout<'a> {
    pub(crate) fn new(context: &'a Context, store: &Path) -> Self {
        Self {
            context,
            snapshots: Snapshots::new(&context.env, &context.project.checkout, store),
            store: store.to_owned(),
            owner: None,
            cancel: context.cancel.clone(),
            on_progress: Box::new(|_, _| {}),
            holder: Box::new(Ok),
            queue: None,
        }
    }

    pub(super) fn context(&self) -> &'a Context {
        self.context
    }

    pub(crate) fn runner(&self) -> Runner<'_> {
        Runner {
            env: &self.context.env,
            owner: self.owner.as_deref(),
            cancel: &self.cancel,
            on_progress: &*self.on_progress,
        }
    }

    /// For omghc's own commands, in omghc's name.
    pub(crate) fn git(&self) -> Result<Git> {
        let env = workspace::ignoring_build_output(&self.context.env, &self.store)?;
        Ok(Git::new(&env, &self.context.project.checkout).signed_by_omghc())
    }

    fn run_here(&self, checks: &Checks) -> Result<Report> {
        if let (Some(Err(_)), Some(command)) = (self.queue.map(Mutex::try_lock), checks.commands.first()) {
            (self.on_progress)(command, Some("waiting for its turn"));
        }
        let _turn = self.queue.map(Mutex::lock);
        Ok(checks.run(self.runner(), &self.context.project.checkout)?.requiring_tests(checks))
    }

    /// Makes `copy` at `commit`, fit to run `checks`, but without the ignored files in `without`.
    pub(crate) fn prepare_copy(
        &self,
        copy: &TrueCopy,
        checks: &Checks,
        commit: &str,
        without: &[String],
    ) -> Result<()> {
        let settings = CopySettings::of(self.context);
        settings.create(self.context, copy, checks, commit)?;
        without.iter().try_for_each(|path| fs::remove(&copy.dir.join(git_path::to_path(path))).map(drop))?;
        settings.set_up(copy, checks, self.runner())
    }
}

impl CheckTarget for Checkout<'_> {
    fn context(&self) -> &Context {
        self.context
    }

    fn snapshots(&self) -> &Snapshots {
        &self.snapshots
    }

    fn store(&self) -> &Path {
        &self.store
    }

    fn tree(&self) -> Result<TreeId> {
        self.snapshots.take()
    }

    fn hold(&self, tree: TreeId) -> Result<TreeId> {
        (self.holder)(tree)
    }

    fn run(&self, checks: &Checks) -> Result<Report> {
        // A build could change the user's files, so it runs in a copy of them.
        let writes = |command: &str| checks.origins.get(command).is_some_and(|origin| origin.writes_files);
        let builds = checks.only(writes);
        if builds.is_empty() || self.context.project.is_copy() {
            return self.run_here(checks);
        }
        let built = self.run_on(&builds, &self.tree()?, &[])?;
        checks.run_unknown(|command| built.get(command).cloned(), |others| self.run_here(others))
    }

    fn run_on(&self, checks: &Checks, tree: &TreeId, without: &[String]) -> Result<Report> {
        let git = self.git()?;
        let head = git.find_commit("HEAD")?;
        let commit = git.commit_tree(tree, head.as_ref().as_slice(), "The work, for the checks")?;
        // Named after the store, so that the next one replaces what a kill has left.
        let owner = format!("judge {}", text::digest(self.store.as_os_str().as_encoded_bytes()));
        let copy = TrueCopy::at(
            workspace::copies_dir(&self.context.env, &self.context.project, &owner)?,
            &git,
            &self.cancel,
        );
        let report = self.prepare_copy(&copy, checks, &commit, without).and_then(|()| {
            let _turn = self.queue.map(Mutex::lock);
            checks.run_in_copy(self.runner(), &copy)
        });
        Ok(copy.remove().and(report)?.requiring_tests(checks))
    }

    fn unseen_changes(&self, time: &Range<SystemTime>) -> Result<Unseen> {
        if self.snapshots.git.is_none() {
            return Ok(Unseen::default());
        }
        let git = self.git()?;
        // By the snapshot's index, since the user's may lack files that the snapshot has.
        let git = git.with_index(self.store.join("index"));
        let ignored = workspace::ignored(&git)?;
        let mut packages = workspace::edited_packages(&self.context.env, &git, &ignored, time)?;
        let project = &self.context.project;
        for file in &mut packages {
            *file = file.strip_prefix(&project.checkout).unwrap_or(file).to_owned();
        }
        if project.is_copy() {
            // An edit that was taken back has left only a newer time.
            packages.retain(|file| {
                file.is_absolute()
                    || !fs::is_same_file_content(&project.checkout.join(file), &project.root.join(file))
            });
        }
        let paths = [ignored, self.snapshots.excluded()?.paths()].concat();
        Ok(Unseen { ignored: workspace::changed_within(&git, &paths, time.clone())?, packages })
    }
}
