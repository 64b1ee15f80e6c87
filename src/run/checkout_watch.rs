//! What a run stands on: its own files, and the branch of the checkout that it edits.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::{Origin, Record, RunKind};
use crate::config::Context;
use crate::sys::{Error, ErrorKind, Git, Project, Result, Watch};

#[derive(Debug)]
pub(super) struct CheckoutWatch {
    /// The project, and a file of the run's that nothing writes again.
    state: Option<(PathBuf, PathBuf)>,
    work: String,
    branch: Option<Branch>,
}

#[derive(Debug)]
struct Branch {
    git: Git,
    mark: String,
    /// Git's files that change with HEAD, in either of its formats.
    files: [PathBuf; 2],
    /// What those held at the last look, and the branch then.
    seen: Mutex<([Vec<u8>; 2], String)>,
}

impl CheckoutWatch {
    pub(super) fn of(context: &Context, record: &Record) -> Result<Self> {
        let root = &context.project.root;
        let is_in_project =
            record.origin == Origin::Project && record.folder.starts_with(context.project.state_dir());
        let checkout =
            record.edits.as_ref().and_then(|checkout| Some((checkout, Project::git_dir(checkout)?)));
        let branch = checkout.map(|(checkout, git_dir)| {
            let (git, files) = (
                Git::new(&context.env, checkout),
                ["HEAD", "reftable/tables.list"].map(|name| git_dir.join(name)),
            );
            let seen = (contents(&files), git.run(&["branch", "--show-current"])?).into();
            Ok::<_, Error>(Branch { git, mark: record.mark(), files, seen })
        });
        let work = match (record.kind(), &record.name, &record.edits) {
            (RunKind::Team, Some(team), None) => format!("the branches omghc-team/{team}/*"),
            _ => format!("the checkout and under {}", record.refs),
        };
        Ok(Self {
            state: is_in_project.then(|| (root.clone(), record.folder.join("lock"))),
            work,
            branch: branch.transpose()?,
        })
    }
}

impl Watch for CheckoutWatch {
    fn check(&self) -> Result<()> {
        // Any other error, such as too many open files, says nothing of the run's files.
        let is_gone = |file: &PathBuf| {
            file.symlink_metadata().is_err_and(|cause| matches!(cause.kind(), NotFound | NotADirectory))
        };
        let Some((root, _)) = self.state.as_ref().filter(|(_, file)| is_gone(file)) else {
            return self.branch.as_ref().map_or(Ok(()), Branch::check);
        };
        let (cause, hint) = if root.exists() {
            (
                "its files in .omghc/state were removed, as `git clean -x` and `git stash -a` do".to_owned(),
                "put back what else was removed, such as with `git stash pop`",
            )
        } else {
            (
                format!("the folder {} was moved or deleted", root.display()),
                "change to the project's new place",
            )
        };
        Err(Error::new(ErrorKind::Disturbed, format!("{cause}. The work so far is in {}", self.work))
            .with_hint(hint))
    }
}

impl Branch {
    /// A switch that the run's own agent makes is followed.
    fn check(&self) -> Result<()> {
        let (held, branch) = &mut *self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(held, contents(&self.files)) == *held {
            return Ok(());
        }
        let Ok(now) = self.git.run(&["branch", "--show-current"]) else { return Ok(()) };
        let is_foreign = || {
            self.git
                .run(&["reflog", "--max-count=1", "--format=%gs"])
                .is_ok_and(|last| !last.starts_with(&self.mark))
        };
        if now == *branch || !is_foreign() {
            *branch = now;
            return Ok(());
        }
        let [was, now] =
            [branch.as_str(), &now].map(|name| if name.is_empty() { "a detached HEAD" } else { name });
        Err(Error::new(ErrorKind::Disturbed, format!("the checkout was switched from {was} to {now}"))
            .with_hint(format!("switch back to {was}")))
    }
}

fn contents(files: &[PathBuf; 2]) -> [Vec<u8>; 2] {
    files.each_ref().map(|file| std::fs::read(file).unwrap_or_default())
}
