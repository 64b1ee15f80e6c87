//! Accepted work that is ready to be delivered, and its last check where no agent has been.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::users_branch::Base;
use crate::run::{ActiveRun, Stop, StopReason};
use crate::sys::{CommitId, Git, Result, text};
use crate::verify::{Checkout, CommitCopy, Contract};
use crate::workspace::{self, TrueCopy, dependencies};

const FRESH_COPY: &str = "a fresh copy";

/// The commits from `base` to `tip`, which are in the user's repository.
pub(crate) struct Candidate<'a> {
    pub(crate) run: &'a ActiveRun<'a>,
    pub(crate) base: &'a Base,
    pub(crate) tip: CommitId,
    /// The branch or ref that keeps them, as the user would type it.
    pub(crate) kept_as: String,
    /// What the work was accepted under.
    pub(crate) contract: &'a Contract,
    /// The judge's folder, with the results that it knows.
    pub(crate) store: PathBuf,
    /// A copy that has packages which the work needs, and the user may not have installed.
    pub(crate) installed_in: Option<&'a TrueCopy>,
    /// What the user can do about checks that fail.
    pub(crate) fix_hint: String,
}

/// The last check has passed.
#[derive(Default)]
pub(crate) struct Checked {
    /// The ignored files that it wrote.
    pub(crate) outputs: BTreeSet<String>,
}

impl Candidate<'_> {
    pub(super) fn git(&self) -> Git {
        Git::new(&self.run.context.env, &self.run.context.project.checkout)
    }

    /// For work that goes to another branch than the user's.
    pub(crate) fn check(&self) -> Result<Checked, Stop> {
        let checked = self.check_in_fresh_copy("the work goes to another branch than yours")?;
        self.name_new_dependencies(&self.base.commit)?;
        Ok(checked)
    }

    pub(super) fn check_in_fresh_copy(&self, why: &str) -> Result<Checked, Stop> {
        if self.contract.checks.is_empty() {
            return Ok(Checked::default());
        }
        self.run.notice(format!("the last check runs in {FRESH_COPY}, because {why}"));
        let context = self.run.context;
        let room = workspace::copies_dir(
            &context.env,
            &context.project,
            &format!("last check {}", self.run.record().refs),
        )?;
        let checkout = self.run.check_target_with(Checkout::new(context, &self.store));
        let target = CommitCopy::create(checkout, room, &self.base.commit, &self.tip, &self.contract.checks)?;
        let checked = self.check_in(&target);
        target.remove()?;
        checked
    }

    fn check_in(&self, target: &CommitCopy) -> Result<Checked, Stop> {
        if let Some(other) = self.installed_in {
            target.copy.borrow_installations(other)?;
        }
        let began = SystemTime::now();
        match self.contract.fault(target)? {
            Some(complaint) => Err(self.refused(FRESH_COPY, &complaint)?),
            None => Ok(self.checked(&target.copy.dir, began)?),
        }
    }

    /// What is wrong with the checks in a checkout of the user's.
    pub(super) fn fault_in(&self, checkout: &Path) -> Result<Option<String>> {
        let mut there = self.run.context.clone();
        checkout.clone_into(&mut there.project.checkout);
        self.contract.fault(&self.run.check_target_with(Checkout::new(&there, &self.store)))
    }

    /// For work that is in a checkout already. Gives what is wrong with the checks there, if they fail.
    pub(crate) fn check_in_checkout(&self, checkout: &Path) -> Result<Result<Checked, String>> {
        let began = SystemTime::now();
        match self.fault_in(checkout)? {
            Some(fault) => Ok(Err(fault)),
            None => self.checked(checkout, began).map(Ok),
        }
    }

    pub(super) fn checked(&self, dir: &Path, began: SystemTime) -> Result<Checked> {
        // The file system's clock may lag behind by a tick.
        let since = began - std::time::Duration::from_millis(20);
        let git = Git::new(&workspace::ignoring_build_output(&self.run.context.env, &self.store)?, dir);
        Ok(Checked { outputs: workspace::ignored_since(&git, &[], since..)?.into_iter().collect() })
    }

    /// The files that name dependencies and differ from the commit `before`, and the command that installs those.
    pub(super) fn install_command(&self, before: &str) -> Result<Option<(String, String)>> {
        let files = dependencies::changed(&self.git(), before, &self.tip)?;
        if files.is_empty() {
            return Ok(None);
        }
        let command = dependencies::install_command(&self.run.context.project.checkout, &files);
        Ok(Some((text::one_line(&files.join(", "), 200), command)))
    }

    pub(super) fn name_new_dependencies(&self, before: &str) -> Result<()> {
        if let Some((files, command)) = self.install_command(before)? {
            self.run.notice(format!("the work changes {files}: `{command}` installs any new dependency"));
        }
        Ok(())
    }

    pub(super) fn refused(&self, place: &str, complaint: &str) -> Result<Stop> {
        let (title, kept_as) = (self.base.title(), &self.kept_as);
        let detail = format!("{title} is as it was, and the work is on {kept_as}: in {place}, {complaint}");
        let users_ref = self.base.branch.as_deref().map_or("HEAD".to_owned(), super::commits::branch_ref);
        let before = self.git().find_commit(&users_ref)?.unwrap_or_else(|| self.base.commit.clone());
        Ok(match self.install_command(&before)? {
            Some((files, command)) if self.installed_in.is_none() => Stop::new(
                StopReason::ChecksFailed,
                format!("{detail}\nThe work changes {files}, so it may need dependencies that you have not installed."),
            )
            .with_hint(format!("merge it and install them with `git merge {kept_as} && {command}`")),
            _ => Stop::new(StopReason::ChecksFailed, detail).with_hint(&self.fix_hint),
        })
    }

    pub(crate) fn not_merged(&self, reason: &str) -> Stop {
        self.not_merged_until(reason, &format!("git merge {}", self.kept_as))
    }

    /// `command` takes the work.
    pub(crate) fn not_merged_until(&self, reason: &str, command: &str) -> Stop {
        let title = self.base.title();
        Stop::new(
            StopReason::NotMerged,
            format!("{title} was not moved, and the work is on {}: {reason}", self.kept_as),
        )
        .with_hint(format!("when you are ready, merge it with `{command}` on {title}"))
    }
}
