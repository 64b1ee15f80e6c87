//! Pushing a run's branch, and opening its one pull request.

use serde::{Deserialize, Serialize};

use super::hook_copy::FreshHookCopy;
use super::remote_heads::{RemoteHeads, names_clash, reach};
use super::{Body, Github, Issue, Offer, Offered, Route, hooks};
use crate::config::Context;
use crate::run::{ActiveRun, Done, RunReport, Stop, StopReason};
use crate::sys::{Cancel, CommitId, Error, Git, Result};
use crate::verify::Checks;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PullRequest {
    /// The remote that has the pull request.
    pub(super) remote: String,
    pub(crate) branch: String,
    /// `None` for the default branch.
    base: Option<String>,
    /// The remote that has the branch, if that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    push_remote: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fork_owner: Option<String>,
    /// The user's latest commit that the base had at the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) start: Option<CommitId>,
    /// Names the user's commits that `start` lacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) start_notice: Option<String>,
}

/// What a pull request offers.
pub(crate) struct Proposal<'a> {
    pub(crate) commit: &'a CommitId,
    pub(crate) title: &'a str,
    pub(crate) issue: Option<&'a Issue>,
    pub(crate) checks: &'a Checks,
}

impl PullRequest {
    /// For work that starts at `start`, on top of another run's pushed branch. A fork's branch can't be a base.
    pub(crate) fn build_on(&mut self, branch: String, start: CommitId) {
        if self.fork_owner.is_none() {
            self.base = Some(branch);
            self.start = Some(start);
        }
    }

    /// Refuses a `gh`, a login, a remote or a name with which it could not be opened.
    pub(super) fn prepare(context: &Context, branch: &str) -> Result<Self> {
        let git = Git::new(&context.env, &context.project.checkout);
        let Route { target, push_remote, fork_owner, base, start, notice } = Route::find(context)?;
        let request = Self {
            push_remote: Some(push_remote).filter(|remote| *remote != target),
            remote: target,
            branch: branch.to_owned(),
            base,
            fork_owner,
            start: Some(start.clone()),
            start_notice: notice,
        };
        let heads = request.remote_heads(&git, &context.cancel)?;
        if let Some(other) = heads.commits.keys().find(|other| names_clash(other, branch)) {
            return Err(Error::usage(format!("{} already has a branch {other}", request.push_remote()))
                .with_hint("name a new one"));
        }
        request.push(&git, &start, &["--dry-run"], &context.cancel).map(|()| request)
    }

    /// The remote that has the branch.
    pub(crate) fn push_remote(&self) -> &str {
        self.push_remote.as_deref().unwrap_or(&self.remote)
    }

    /// Refuses the default branch, which may have changed since the start.
    fn remote_heads(&self, git: &Git, cancel: &Cancel) -> Result<RemoteHeads> {
        let heads = RemoteHeads::for_push(git, self.push_remote(), cancel)?;
        if heads.default.as_ref() == Some(&self.branch) {
            return Err(Error::usage(format!(
                "{} is the default branch, to which omghc never pushes",
                self.branch
            ))
            .with_hint("name a new one"));
        }
        Ok(heads)
    }

    /// Without the hook, which would run among the user's files.
    fn push(&self, git: &Git, commit: &CommitId, flags: &[&str], cancel: &Cancel) -> Result<()> {
        let target = format!("{commit}:refs/heads/{}", self.branch);
        reach(
            git,
            &[
                &["push", "--quiet", "--no-follow-tags", "--no-verify"],
                flags,
                &["--", self.push_remote(), &target],
            ]
            .concat(),
            cancel,
        )
        .map(drop)
    }

    /// Pushes the work, and opens the pull request or brings it up to date. A failure leaves the run resumable.
    pub(crate) fn deliver(
        &self,
        run: &ActiveRun,
        work: &Proposal,
        ending: Result<Done, Stop>,
    ) -> Result<Done, Stop> {
        let Err(error) = self.publish(run, work, &ending) else { return ending };
        if ending.is_err() {
            run.notice(format!("no draft of a pull request was delivered: {error}"));
            return ending;
        }
        let stop = Stop::from(error);
        let reason = if stop.reason == StopReason::Interrupted { stop.reason } else { StopReason::NotMerged };
        Err(Stop::new(
            reason,
            format!("the work is done and committed, but the pull request step failed: {}", stop.detail),
        ))
    }

    fn publish(&self, run: &ActiveRun, work: &Proposal, ending: &Result<Done, Stop>) -> Result<()> {
        let Proposal { commit, title, checks, .. } = *work;
        let (context, cancel) = (run.context, run.overtime());
        let (git, github) =
            (Git::new(&context.env, &context.project.checkout), Github::open(context, &self.remote)?);
        let record = run.record();
        let known = record.delivered.pull_request.as_deref();
        run.phase(if known.is_some() { "updating the pull request" } else { "opening the pull request" })?;
        if let Some(url) = known
            && let Some(end) = github.end_of(url)?
        {
            run.notice(format!(
                "{url} is {end}, so nothing more was pushed. The work is on the branch {0}: to offer it again, run `git push {1} {0}` and open a new pull request",
                self.branch,
                self.push_remote()
            ));
            return Ok(());
        }
        let heads = self.remote_heads(&git, &cancel)?;
        let old = heads.commits.get(&self.branch).map(String::as_str);
        if old != Some(commit) {
            let copy = FreshHookCopy { run, checks, branch: &self.branch, cancel: &cancel };
            hooks::pass_push(&copy, &git, self.push_remote(), commit, old)?;
            if context.env.which("git-lfs").is_some()
                && git.succeeds(&["grep", "--quiet", "filter=lfs", commit, "--", "*.gitattributes"])?
            {
                reach(&git, &["lfs", "push", self.push_remote(), commit], &cancel)?;
            }
            self.push(&git, commit, &[], &cancel)?;
        }
        let offer = Offer {
            github: &github,
            maker: &record.refs,
            branch: &self.branch,
            fork_owner: self.fork_owner.as_deref(),
            base: self.base.as_deref(),
            title,
            body: &self.body(run, &git, work, ending)?,
            is_done: ending.is_ok(),
        };
        if let Some(url) = known {
            return offer.update(url);
        }
        match offer.make()? {
            Offered::Own(url) => run.update(|record| record.delivered.pull_request = Some(url.clone()))?,
            Offered::Others(url) => {
                run.notice(format!(
                    "the work is pushed to {url}, which this run did not open and leaves as it is"
                ));
            }
        }
        Ok(())
    }

    fn body(
        &self,
        run: &ActiveRun,
        git: &Git,
        work: &Proposal,
        ending: &Result<Done, Stop>,
    ) -> Result<String> {
        let report = RunReport::at_end(&run.record(), ending)?;
        let since = self.start.as_ref().map_or("--max-count=1".to_owned(), |start| format!("^{start}"));
        let flags = ["--reverse", "--first-parent", "--no-merges", "--no-show-signature", "--format=%B"];
        let changes = git.run(&[&["log"], &flags[..], &[&since, work.commit, "--"]].concat())?;
        let body = Body {
            issue: work.issue,
            task: report.task(),
            // Wrapped, a secret would no longer be recognized.
            later_requests: &run.secrets.redact(&run.record().told()?.join("\n\n")),
            changes: &changes,
            unfinished: ending.as_ref().err().map(|stop| stop.detail.as_str()),
            evidence: report.evidence(),
            history: report.history_and_cost(),
        };
        body.markdown(git, self.start.as_deref())
    }
}
