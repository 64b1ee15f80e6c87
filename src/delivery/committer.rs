//! Makes every commit that reaches the user's history, by their repository's rules.

use super::hook_copy::HookCopy;
use super::hooks::{self, Refusal};
use super::{commits, leaks};
use crate::config::Context;
use crate::project::secrets::Secrets;
use crate::sys::{Cancel, CommitId, Error, ErrorKind, Git, Result};
use crate::workspace::{self, Delta};

const UNLOCK_HINT: &str = "unlock your key in its agent first";

/// The user's repository has the say on hooks and signing, and not a copy that an agent has had.
pub(crate) struct Committer {
    git: Git,
    signs: bool,
    secrets: Secrets,
    /// The commit hooks that run.
    pub(crate) hooks: Vec<&'static str>,
}

/// One commit that is to be made.
pub(crate) struct NewCommit<'a> {
    /// It may be named by a commit that has it.
    pub(crate) tree: &'a str,
    pub(crate) parent: &'a CommitId,
    pub(crate) message: &'a str,
}

impl Committer {
    /// In the user's name, or in omghc's where git knows none.
    pub(crate) fn new(context: &Context) -> Result<Self> {
        let mut git = Git::new(&context.env, &context.project.checkout).synced();
        if !git.succeeds(&["var", "GIT_COMMITTER_IDENT"])? {
            git = git.signed_by_omghc();
        }
        Ok(Self {
            signs: git.run(&["config", "--type=bool", "--default=false", "commit.gpgSign"])? == "true",
            hooks: hooks::installed(&context.env, &git)?,
            secrets: Secrets::of(context),
            git,
        })
    }

    pub(crate) fn skipping_hooks_if(mut self, skips: bool) -> Self {
        if skips {
            self.hooks.clear();
        }
        self
    }

    /// Fails if git is set to sign, and can't do so unattended.
    pub(crate) fn test_signer(&self, cancel: &Cancel) -> Result<()> {
        if !self.signs {
            return Ok(());
        }
        match self.sign("HEAD", &[], "A test of signing", cancel) {
            Err(error) if error.kind() == ErrorKind::Undelivered => {
                Err(Error::usage(&error).with_hint(UNLOCK_HINT))
            }
            signed => signed.map(drop),
        }
    }

    /// Through the hooks, which run in `copy` and may change the files and the message.
    pub(crate) fn commit(
        &self,
        new: &NewCommit,
        copy: &dyn HookCopy,
        cancel: &Cancel,
    ) -> Result<Result<CommitId, Refusal>> {
        if let Some(complaint) = leaks::complaint(&self.git, &self.secrets, new.parent, new.tree)? {
            return Ok(Err(Refusal::Files(complaint)));
        }
        let message = self.secrets.redact(new.message);
        if self.hooks.is_empty() {
            return self.sign(new.tree, &[new.parent], &message, cancel).map(Ok);
        }
        let mut work = commits::carrier(&self.git, new.tree, new.parent)?;
        let mut passed = Ok(String::new());
        copy.at(&work.clone(), &mut |there, shell| {
            passed = hooks::pass(there, new.parent, &message, shell)?;
            work = there.head()?;
            workspace::fetch(&self.git, there.dir(), &work)
        })?;
        let message = match passed {
            Ok(message) => message,
            Err(refusal) => return Ok(Err(refusal)),
        };
        // A hook may stage more than the work had.
        if let Some(complaint) = leaks::complaint(&self.git, &self.secrets, new.parent, &work)? {
            return Ok(Err(Refusal::Files(complaint)));
        }
        self.sign(&work, &[new.parent], &message, cancel).map(Ok)
    }

    /// A worker's own commits since `base` as one, which is fit to be pushed. `None` if it would add a secret.
    pub(crate) fn squash(&self, base: &CommitId, work: &CommitId) -> Result<Option<CommitId>> {
        if commits::contains(&self.git, base, work)? {
            return Ok(Some(work.clone()));
        }
        let parent = CommitId::new(self.git.run(&["merge-base", base, work])?);
        if leaks::complaint(&self.git, &self.secrets, &parent, work)?.is_some() {
            return Ok(None);
        }
        commits::carrier(&self.git, work, &parent).map(Some)
    }

    /// With no hooks, for files that have been through them. It is signed if git is set to, or not made at all.
    pub(crate) fn sign(
        &self,
        tree: &str,
        parents: &[&CommitId],
        message: &str,
        cancel: &Cancel,
    ) -> Result<CommitId> {
        if !self.signs {
            return self.git.commit_tree(tree, parents, message);
        }
        commits::create_signed(&self.git, tree, parents, message, cancel)?.map_err(|cause| {
            Error::new(
                ErrorKind::Undelivered,
                format!("git is set to sign, and can't do so unattended: {cause}"),
            )
            .with_hint(UNLOCK_HINT)
        })
    }

    /// Makes the commits from `base` to `tip` again on top of `onto`. Gives the last, or the files in conflict.
    pub(crate) fn rebase(
        &self,
        base: &CommitId,
        tip: &CommitId,
        onto: &CommitId,
        cancel: &Cancel,
    ) -> Result<Result<CommitId, Vec<String>>> {
        if base == onto {
            return Ok(Ok(tip.to_owned()));
        }
        let mut last = onto.to_owned();
        for commit in self.git.run(&["rev-list", "--reverse", &format!("{base}..{tip}"), "--"])?.lines() {
            let parent = format!("{commit}^");
            let grafted = Delta::between(&self.git, &parent, commit)?.graft(&self.git, &parent, &last)?;
            if !grafted.conflicts.is_empty() {
                return Ok(Err(grafted.conflicts));
            }
            if grafted.tree != self.git.tree_of(&last)? {
                last =
                    self.sign(&grafted.tree, &[&last], &commits::message_of(&self.git, commit)?, cancel)?;
            }
        }
        Ok(Ok(last))
    }
}
