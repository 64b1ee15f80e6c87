//! Fills a new copy with a commit's files and the installed packages, starting from an idle copy's where there is one.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::cloning::{Tree, clone_file};
use super::kept_packages::Installation;
use super::pool::{Label, Pool, Slot};
use super::pristine::{self, Pristine};
use super::redirects::Redirects;
use super::untracked::{changed_at, is_installation};
use crate::sys::{Cancel, Git, IoContext, Result, fs, git_path, text};

/// The starts of the settings that change what git writes into a file, or which files it writes.
const CHECKOUT_SETTINGS: [&str; 9] = [
    "core.autocrlf",
    "core.eol",
    "core.symlinks",
    "core.filemode",
    "core.ignorecase",
    "core.ignorestat",
    "core.precomposeunicode",
    "core.sparsecheckout",
    "index.sparse",
];
/// The index must stand alone, and hold nothing but what is true of any checkout of these files.
const PLAIN_INDEX: [(&str, &str); 3] =
    [("core.splitIndex", "false"), ("core.untrackedCache", "false"), ("core.fsmonitor", "false")];

pub(super) struct FirstCheckout {
    /// How much older than in a new copy its files may be.
    pub(super) age: Duration,
    slot: Slot,
    label: Label,
    pristine: Pristine,
    /// For each of the label's installations.
    packages: Vec<Pristine>,
}

impl FirstCheckout {
    /// `git` is in a new repository in `room`, which has no files yet.
    pub(super) fn make(git: &Git, room: &Path, project: &Path, commit: &str) -> Result<Self> {
        let git = &git.clone().with_settings(&PLAIN_INDEX);
        let pool = Pool::of_room(room);
        let slot = pool.slot_of(room);
        let variables = git.run(&["var", "-l"])?;
        let settings = settings_digest(git, &variables);
        let now = SystemTime::now();

        let (mut first_checkout, mut kept) = (now, Pristine::default());
        if let Some(idle) = pool.claim(room, project, &settings)? {
            slot.remove_label()?;
            if let Some(fit) = fit_files(git, &slot, commit) {
                move_in(git.dir(), &slot)?;
                kept = fit;
                // The file system's clock may lag behind.
                first_checkout = idle.first_checkout - Duration::from_secs(1);
            } else {
                slot.remove()?;
            }
        }
        git.run(&["checkout", "--quiet", "--force", "--detach", commit, "--"])?;

        let index = git.dir().join(".git/index");
        fs::create_parent(&slot.index())?;
        clone_file(&index, &slot.index(), None).or_cannot("copy", &index)?;
        let pristine = match unlike_users_commit(git, project, commit) {
            Some(unlike) => {
                let mut pristine = kept.record(git.dir(), &pristine::stamp)?;
                for path in unlike.iter().chain(&filtered_files(git, &variables)?) {
                    pristine.leave_out(git.dir(), &git_path::to_path(path), &pristine::stamp);
                }
                pristine
            }
            None => Pristine::default(),
        };
        let label = Label {
            project: project.to_owned(),
            settings,
            first_checkout,
            dir: git.dir().to_owned(),
            installations: Vec::new(),
            bytes: 0,
            used_at: now,
        };
        let age = now.duration_since(first_checkout).unwrap_or_default();
        Ok(Self { age, slot, label, pristine, packages: Vec::new() })
    }

    /// Clones files of the user's into the copy. Installed packages start from the idle copy's.
    pub(super) fn add_clone(&mut self, tree: Tree, redirects: &Redirects, cancel: &Cancel) -> Result<()> {
        let (source, tree) = (tree.root().to_owned(), tree.backdated(self.age));
        let clone = redirects.path(&source);
        if !is_installation(&source) || source.is_symlink() || clone.symlink_metadata().is_ok() {
            return tree.clone_to(&clone, redirects, cancel);
        }
        let index = self.slot.index();
        let cloned_after = changed_at(&index.metadata().or_cannot("read", &index)?);
        let installation = Installation { source, clone, cloned_after };
        let kept = installation.move_in(&self.slot.packages()).unwrap_or_default();
        tree.clone_to(&installation.clone, redirects, cancel)?;
        // The user's may have gone meanwhile.
        if let Ok(pristine) = installation.record(kept) {
            self.packages.push(pristine);
            self.label.installations.push(installation);
        }
        Ok(())
    }

    /// Lets a later copy start from these files. Call it when the copy is ready, before anybody works there.
    pub(super) fn allow_reuse(&self) -> Result<()> {
        self.pristine.save(&self.slot.stamps())?;
        // What is left there is of installations that the user no longer has.
        fs::remove_dir_by_force(&self.slot.packages())?;
        for (installation, pristine) in self.label.installations.iter().zip(&self.packages) {
            installation.save(pristine, &self.slot.packages())?;
        }
        self.slot.write_label(&self.label)
    }
}

/// `variables` is what `git var -l` prints.
fn settings_digest(git: &Git, variables: &str) -> String {
    let mut settings = Vec::new();
    let mut files = vec![git.dir().join(".git/info/attributes"), git.dir().join(".git/info/sparse-checkout")];
    for line in variables.lines() {
        match line.split_once('=') {
            Some(("GIT_ATTR_SYSTEM" | "GIT_ATTR_GLOBAL", file)) => files.push(file.into()),
            _ if CHECKOUT_SETTINGS.iter().any(|key| line.starts_with(key)) => settings.push(line.to_owned()),
            _ => {}
        }
    }
    settings.extend(files.iter().map(|file| text::digest(std::fs::read(file).unwrap_or_default())));
    text::digest(settings.join("\n"))
}

/// Git leaves a file as it is when only its attributes have changed.
fn fit_files(git: &Git, slot: &Slot, commit: &str) -> Option<Pristine> {
    let compare = ["diff-index", "--cached", "--quiet", commit, "--", "*.gitattributes"];
    let has_same_attributes =
        slot.index().exists() && git.clone().with_index(slot.index()).succeeds(&compare).unwrap_or(false);
    if !has_same_attributes {
        return None;
    }
    // Again, since a process may have outlived the last run there.
    Pristine::scrub(&slot.files(), &slot.stamps(), &pristine::stamp).ok()
}

/// The repository moves to the files and both move back, since a file that is moved counts as changed.
fn move_in(dir: &Path, slot: &Slot) -> Result<()> {
    let attempt = || {
        std::fs::rename(slot.index(), dir.join(".git/index"))?;
        std::fs::rename(dir.join(".git"), slot.files().join(".git"))?;
        std::fs::remove_dir(dir)?;
        std::fs::rename(slot.files(), dir)
    };
    attempt().or_cannot("move", slot.files())
}

/// They may hold an agent's work or the user's untracked files. `None` where that can't be told.
fn unlike_users_commit(git: &Git, project: &Path, commit: &str) -> Option<Vec<String>> {
    let head = git.inside(project).resolve("HEAD").ok()??;
    git.fields(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", &head, commit]).ok()
}

/// A filter may have decrypted them, and may give something else next time.
fn filtered_files(git: &Git, variables: &str) -> Result<Vec<String>> {
    if !variables.lines().any(|line| line.starts_with("filter.")) {
        return Ok(Vec::new());
    }
    git.fields(&["ls-files", "-z", "--", ":(exclude,attr:!filter)"])
}
