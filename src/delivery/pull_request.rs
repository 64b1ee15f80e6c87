//! Pushing a run's branch, and opening its one pull request.

use serde::{Deserialize, Serialize};

use super::hook_copy::FreshHookCopy;
use super::{Github, Issue, hooks};
use crate::config::Context;
use crate::run::{ActiveRun, Done, RunReport, Stop, StopReason};
use crate::sys::{Cancel, CommitId, Error, ErrorKind, Git, Result, process, text};
use crate::verify::Checks;

/// GitHub takes 65,536 characters.
const BODY_BYTES: usize = 60_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PullRequest {
    pub(super) remote: String,
    pub(crate) branch: String,
    /// `None` for the default branch.
    base: Option<String>,
}

/// What a pull request offers.
pub(crate) struct Proposal<'a> {
    pub(crate) commit: &'a CommitId,
    pub(crate) title: &'a str,
    pub(crate) issue: Option<&'a Issue>,
    pub(crate) checks: &'a Checks,
}

impl PullRequest {
    /// For work that builds on another run's pushed branch.
    pub(crate) fn set_base(&mut self, branch: String) {
        self.base = Some(branch);
    }

    /// Refuses a `gh`, a login, a remote or a name with which it could not be opened.
    pub(super) fn prepare(context: &Context, branch: &str) -> Result<Self> {
        let git = Git::new(&context.env, &context.project.checkout);
        let current = git.run(&["branch", "--show-current"])?;
        let mut request =
            Self { remote: Github::remote_of(&git, Some(&current)), branch: branch.to_owned(), base: None };
        Github::open(context, &request.remote)?.require_write_access("pushing a branch")?;
        let heads = request.remote_heads(&git, &context.cancel)?;
        let has = |branch: &str| heads.lines().any(|line| line.ends_with(&format!("\trefs/heads/{branch}")));
        if has(branch) {
            return Err(Error::usage(format!("{} already has a branch {branch}", request.remote))
                .with_hint("name a new one"));
        }
        if heads.is_empty() {
            return Err(Error::usage(format!(
                "{} has no branch to open a pull request against",
                request.remote
            ))
            .with_hint("push yours first"));
        }
        request.base = has(&current).then_some(current);
        request.push(&git, &git.head()?, &["--dry-run"], &context.cancel).map(|()| request)
    }

    /// Refuses the default branch, which may have changed since the start.
    fn remote_heads(&self, git: &Git, cancel: &Cancel) -> Result<String> {
        let heads =
            reach(git, &["ls-remote", "--symref", "--", &self.remote, "HEAD", "refs/heads/*"], cancel)?;
        if heads.contains(&format!("ref: refs/heads/{}\tHEAD", self.branch)) {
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
            &[&["push", "--quiet", "--no-follow-tags", "--no-verify"], flags, &["--", &self.remote, &target]]
                .concat(),
            cancel,
        )
        .map(drop)
    }

    /// Says which commits of the user's it would publish along with the work on top of `start`.
    pub(crate) fn notice_unpushed(&self, run: &ActiveRun, start: &str) {
        let git = Git::new(&run.context.env, &run.context.project.checkout);
        let count = git.run(&["rev-list", "--count", start, "--not", &format!("--remotes={}", self.remote)]);
        if let Some(count @ 1..) = count.ok().and_then(|count| count.parse().ok()) {
            run.notice(format!(
                "the pull request will also hold {} of yours that {} lacks",
                text::count(count, "commit"),
                self.remote
            ));
        }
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
            format!("the work is done and committed, but its pull request is not: {}", stop.detail),
        ))
    }

    fn publish(&self, run: &ActiveRun, work: &Proposal, ending: &Result<Done, Stop>) -> Result<()> {
        let Proposal { commit, title, issue, checks } = *work;
        let (context, cancel) = (run.context, run.overtime());
        let (git, github) =
            (Git::new(&context.env, &context.project.checkout), Github::open(context, &self.remote)?);
        run.phase("opening the pull request")?;
        let heads = self.remote_heads(&git, &cancel)?;
        let old = heads.lines().find_map(|line| line.strip_suffix(&format!("\trefs/heads/{}", self.branch)));
        if old != Some(commit) {
            let copy = FreshHookCopy { run, checks, branch: &self.branch, cancel: &cancel };
            hooks::pass_push(&copy, &git, &self.remote, commit, old)?;
            if context.env.which("git-lfs").is_some()
                && git.succeeds(&["grep", "--quiet", "filter=lfs", commit, "--", "*.gitattributes"])?
            {
                reach(&git, &["lfs", "push", &self.remote, commit], &cancel)?;
            }
            self.push(&git, commit, &[], &cancel)?;
        }
        let report = RunReport::at_end(&run.record(), ending)?.markdown_within(BODY_BYTES);
        let body =
            text::paragraphs(&[&issue.map(Issue::link).unwrap_or_default(), &text::printable(&report)]);
        // A kill may have come before its URL was stored.
        let known = run
            .record()
            .delivered
            .pull_request
            .map_or_else(|| github.pull_request_of(&self.branch), |url| Ok(Some(url)))?;
        let open =
            || github.open_pull_request(&self.branch, self.base.as_deref(), title, &body, ending.is_err());
        let url = known.clone().map_or_else(open, Ok)?;
        run.update(|record| record.delivered.pull_request = Some(url.clone()))?;
        if known.is_some() {
            github.run(&["pr", "edit", &url, "--body-file", "-"], &body)?;
            if ending.is_ok() {
                github.run(&["pr", "ready", &url], "")?;
            }
        }
        Ok(())
    }
}

/// With no terminal, so that a question about a password is an error.
fn reach(git: &Git, args: &[&str], cancel: &Cancel) -> Result<String> {
    let output = process::output_unattended(git.command(args), cancel)?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    Err(Error::new(
        ErrorKind::Git,
        format!(
            "`git {}` failed: {}",
            args[0],
            text::tail(String::from_utf8_lossy(&output.stderr).trim(), 2000)
        ),
    ))
}
