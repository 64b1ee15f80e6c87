//! Where the repository's hooks run: in a true copy that no agent has had.

use std::sync::Mutex;

use crate::run::ActiveRun;
use crate::sys::{Cancel, CommitId, Git, Result};
use crate::verify::{Checkout, Checks, Report};
use crate::workspace::{self, TrueCopy};

/// Runs a line in a copy.
pub(crate) type Shell<'a> = &'a dyn Fn(&str) -> Result<Report>;

pub(crate) trait HookCopy {
    /// Checks `commit` out, and does `work` there.
    fn at(&self, commit: &CommitId, work: &mut dyn FnMut(&Git, Shell) -> Result<()>) -> Result<()>;
}

/// A new copy each time.
pub(crate) struct FreshHookCopy<'a> {
    pub(crate) run: &'a ActiveRun<'a>,
    /// The copy is made fit for these, and a hook has as much time as one of them.
    pub(crate) checks: &'a Checks,
    /// A hook may go by its name. Empty for none.
    pub(crate) branch: &'a str,
    pub(crate) cancel: &'a Cancel,
}

impl HookCopy for FreshHookCopy<'_> {
    fn at(&self, commit: &CommitId, work: &mut dyn FnMut(&Git, Shell) -> Result<()>) -> Result<()> {
        let (run, checks) = (self.run, self.checks);
        let context = run.root_run().context;
        let mut checkout = run.check_target_with(Checkout::new(context, &run.folder.join("hooks")));
        checkout.cancel = self.cancel.clone();
        let room =
            workspace::copies_dir(&context.env, &context.project, &format!("hooks {}", run.record().refs))?;
        let git = checkout.git()?;
        let copy = TrueCopy::at(room, &git, self.cancel);
        let done = checkout.prepare_copy(&copy, checks, commit, &[]).and_then(|()| {
            let there = git.inside(&copy.dir);
            if !self.branch.is_empty() {
                there.run(&["checkout", "--quiet", "-B", self.branch])?;
            }
            let _turn = checkout.queue.map(Mutex::lock);
            work(&there, &|line| checks.at_root(line).run_in_copy(checkout.runner(), &copy))
        });
        copy.remove().and(done)
    }
}
