//! A run's branch after its first delivery, when others may have added to it, here or on the remote.

use super::open_pull_request::OpenPullRequest;
use super::remote_heads::reach;
use super::{Committer, Github, PullRequest, commits};
use crate::run::{ActiveRun, Checkpoints, Stop, StopReason};
use crate::sys::{CommitId, Error, Git, Result, text};
use crate::workspace::Delta;

pub(crate) struct RevisedBranch<'a> {
    pub(crate) run: &'a ActiveRun<'a>,
    pub(crate) name: &'a str,
    pub(crate) pull_request: Option<&'a PullRequest>,
}

impl RevisedBranch<'_> {
    fn git(&self) -> Result<Git> {
        commits::repository(self.run.context)
    }

    pub(crate) fn open_pull_request(&self) -> Result<OpenPullRequest> {
        match (self.pull_request, self.run.record().delivered.pull_request) {
            (Some(request), Some(url)) => {
                OpenPullRequest::at(Github::open(self.run.context, &request.remote)?, &url)
            }
            _ => Err(Error::not_found(format!("{} has no pull request", self.name))),
        }
    }

    pub(crate) fn local(&self) -> Result<CommitId> {
        let found = self.git()?.find_commit(&commits::branch_ref(self.name))?;
        found.ok_or_else(|| Error::not_found(format!("the branch {} is gone", self.name)))
    }

    /// The remote's commit, which is fetched. `None` if the branch is not there.
    pub(crate) fn pushed(&self) -> Result<Option<CommitId>> {
        let Some(remote) = self.pull_request.map(PullRequest::push_remote) else { return Ok(None) };
        let own_url = self.git()?.run(&["config", &format!("remote.{remote}.pushurl")]).ok();
        self.fetch(own_url.as_deref().unwrap_or(remote), self.name, "pushed")
    }

    pub(crate) fn fetch_base(&self, base: &str) -> Result<CommitId> {
        let found =
            self.pull_request.map_or(Ok(None), |request| self.fetch(&request.remote, base, "pull-base"))?;
        found.ok_or_else(|| Error::not_found(format!("the pull request's base {base} is gone")))
    }

    /// Into a ref of the run's own, so that the user's remote-tracking branches stay as they are.
    fn fetch(&self, remote: &str, branch: &str, kept_as: &str) -> Result<Option<CommitId>> {
        let (git, cancel, source) = (self.git()?, &self.run.cancel, commits::branch_ref(branch));
        let heads = reach(&git, &["ls-remote", "--", remote, &source], cancel)?;
        if !heads.lines().any(|line| line.ends_with(&format!("\t{source}"))) {
            return Ok(None);
        }
        let target = format!("{}/commits/{kept_as}", self.run.record().refs);
        let flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="];
        let refspec = format!("+{source}:{target}");
        reach(&git, &[&["fetch"], &flags[..], &["--", remote, &refspec]].concat(), cancel)?;
        git.find_commit(&target)
    }

    /// A commit with all that the branch has, here and on the remote.
    pub(crate) fn newest(&self) -> Result<CommitId, Stop> {
        let local = self.local()?;
        match self.pushed()? {
            Some(pushed) => self.merge(&local, &pushed),
            None => Ok(local),
        }
    }

    /// `work`, with whatever was added to the branch while it was made.
    pub(crate) fn with_newest(&self, work: &CommitId) -> Result<CommitId, Stop> {
        self.merge(&self.newest()?, work)
    }

    fn merge(&self, ours: &CommitId, theirs: &CommitId) -> Result<CommitId, Stop> {
        let (git, name) = (self.git()?, self.name);
        if commits::contains(&git, ours, theirs)? {
            return Ok(ours.clone());
        }
        if commits::contains(&git, theirs, ours)? {
            return Ok(theirs.clone());
        }
        let fork = git.run(&["merge-base", ours, theirs])?;
        let grafted = Delta::between(&git, &fork, theirs)?.graft(&git, &fork, ours)?;
        if !grafted.conflicts.is_empty() {
            let commit = text::head(theirs, 12);
            let detail =
                format!("{name} and the commit {commit} conflict in {}", text::listed(&grafted.conflicts, 8));
            return Err(Stop::new(StopReason::NotMerged, detail)
                .with_hint(format!("run `git merge {commit}` on {name}, then `omghc continue`")));
        }
        let message = format!("Merge the newer commits of {name}\n");
        Ok(Committer::new(self.run.context)?.sign(
            &grafted.tree,
            &[ours, theirs],
            &message,
            &self.run.cancel,
        )?)
    }

    /// Fast-forwards the branch. Where it is checked out, git moves the files too, and overwrites no edit.
    pub(crate) fn advance(&self, tip: &CommitId) -> Result<(), Stop> {
        let (run, name, git) = (self.run, self.name, self.git()?);
        Checkpoints::of(run.context, &run.record()).keep_commit("branch", tip)?;
        let (branch, now) = (commits::branch_ref(name), self.local()?);
        let refusal = |cause: &str| {
            let detail = format!(
                "{name} was not moved, and the revision is in the commit {}: {cause}",
                text::head(tip, 12)
            );
            Stop::new(StopReason::NotMerged, detail)
        };
        if !commits::contains(&git, tip, &now)? {
            return Err(refusal("it got a new commit during the last check"));
        }
        let checkout = git.run(&["for-each-ref", "--format=%(worktreepath)", &branch])?;
        if checkout.is_empty() {
            git.run(&["update-ref", "-m", &run.record().mark(), &branch, tip, &now])?;
        } else {
            let merge = ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", tip];
            git.inside(&checkout).run(&merge).map_err(|error| refusal(&error.to_string()))?;
        }
        Ok(run.update(|record| record.delivered.commit = Some(tip.clone()))?)
    }
}
