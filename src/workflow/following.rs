//! Takes in what happens on a run's pull request: its checks, its reviewers' comments and conflicts with its base.

use std::time::{Duration, Instant};

use super::attempt::JobRunner;
use super::branch_revisions::{self, Accepted, Merge, Pending};
use super::flow::Flow;
use crate::catalog::prompt;
use crate::delivery::{OpenPullRequest, PullRequestState, PullRequestStatus, commits};
use crate::run::accepted::{PENDING, WAITING_FOR_CHECKS};
use crate::run::{Done, Stop, StopReason};
use crate::sys::{CommitId, ErrorKind, Result, text, time};
use crate::workspace::Delta;

/// Set by a `continue` without words: one look at the pull request, and one revision at most.
pub(super) const LOOKS_ONCE: &str = "looks_once";

const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_mins(1);
/// The time that GitHub may take to show a push and to report its first check.
const TIME_TO_APPEAR: Duration = Duration::from_mins(5);
/// GitHub ends a job of its own after this long.
const LONGEST_WAIT: Duration = Duration::from_hours(6);
const MOST_RETRIES: u32 = 8;
const CONFLICT_BYTES: usize = 60 << 10;

/// For work that is on its branch: revises it as the user asks, and as the pull request does if that is wanted.
///
/// `pushed` is the commit that this process has just delivered.
pub(super) fn go_on(flow: &Flow, work: JobRunner, pushed: Option<CommitId>) -> Result<Done, Stop> {
    let run = flow.run;
    let follows = flow.job.delivery.follow && run.record().delivered.pull_request.is_some();
    // A revision that was under way is the one that a single look has led to.
    let mut looks = follows || run.load(LOOKS_ONCE)? == Some(true) && run.load::<Pending>(PENDING)?.is_none();
    let mut follower = Follower { flow, expected: pushed, tried: None };
    let mut outcome = None;
    loop {
        let before = run.record().delivered.commit;
        branch_revisions::catch_up(flow, work)?;
        if run.record().delivered.commit != before {
            follower.expected = run.record().delivered.commit;
        }
        if !looks {
            break;
        }
        outcome = follower.look()?;
        looks = follows && outcome.is_none();
    }
    let mut accepted = Accepted::of(flow)?;
    if let Some(outcome) = outcome {
        accepted.detail = format!("{}; {outcome}", accepted.detail);
    } else if run.load(LOOKS_ONCE)? == Some(true) {
        run.notice("the pull request's checks were not waited for again; `--follow` does that");
    }
    Ok(accepted.into_done())
}

struct Follower<'a> {
    flow: &'a Flow<'a>,
    /// The commit that the pull request should have. At first it is whichever it has.
    expected: Option<CommitId>,
    /// The commit whose failures an agent has been given.
    tried: Option<CommitId>,
}

impl Follower<'_> {
    /// Says how the pull request has ended well. `None` when there is something to revise.
    fn look(&mut self) -> Result<Option<String>, Stop> {
        let flow = self.flow;
        let branch = branch_revisions::branch(flow)?;
        let request = self.with_retries(|| branch.open_pull_request())?;
        let Some(status) = self.wait(&request)? else { return Ok(None) };
        match status.state {
            PullRequestState::Merged => return Ok(Some("the pull request is merged".to_owned())),
            PullRequestState::Closed => return Ok(Some("the pull request was closed".to_owned())),
            PullRequestState::Open if status.has_conflict => return self.merge_base(&status).map(|()| None),
            PullRequestState::Open => {}
        }
        flow.run.phase("reading the pull request")?;
        let mut findings = Vec::new();
        let mut causes = Vec::new();
        let mut left = Vec::new();
        for failure in self.with_retries(|| request.failures(&status))? {
            let is_tried = self.tried.as_ref() == Some(&status.head);
            let name = text::one_line(&failure.name, 80);
            if let Some(excuse) = failure.excuse.or(is_tried.then_some("the agent found nothing to change")) {
                left.push(format!("{name} ({excuse})"));
                continue;
            }
            causes.push(format!("the failed check {name}"));
            let log = text::fenced(&format!("{}\n\n{}", failure.name, failure.log));
            findings.push(format!("A check failed:\n\n{log}"));
        }
        let bots = &flow.run.context.settings.run.review_bots;
        let answered = Accepted::of(flow)?.answered;
        let comments = self.with_retries(|| request.comments(bots, &answered))?;
        if !comments.left_out.is_empty() {
            flow.run.notice(format!(
                "comments by {} are left out: only those of people with write access, and of the bots in run.review_bots, are taken",
                text::listed(&comments.left_out, 8)
            ));
        }
        for conversation in &comments.conversations {
            findings.push(format!("A reviewer commented:\n\n{}", text::fenced(&conversation.text)));
        }
        if findings.is_empty() {
            return verdict(&status, &left).map(Some);
        }
        if !left.is_empty() {
            flow.run.notice(format!("these failed checks are not sent to the agent: {}", left.join(", ")));
        }
        if !comments.conversations.is_empty() {
            causes.push(text::count(comments.conversations.len(), "review thread"));
        }
        flow.run.notice(format!("the work is revised for {}", causes.join(", ")));
        let brief = prompt!("workflow/pull-request", findings = findings.join("\n\n"));
        let mut pending = Pending::new(flow, self.pushed_tip()?, flow.run.secrets.redact(&brief))?;
        "Address the pull request's checks and comments".clone_into(&mut pending.revision.title);
        pending.protects_ci = true;
        pending.conversations = comments.conversations;

        self.tried = Some(status.head);
        pending.store(flow)?;
        Ok(None)
    }

    /// With `--follow` nobody is there to try again, so a short outage of GitHub must not end the run.
    fn with_retries<T>(&self, read: impl Fn() -> Result<T>) -> Result<T> {
        let retries = if self.flow.job.delivery.follow { MOST_RETRIES } else { 0 };
        let mut pause = FIRST_PAUSE;
        for _ in 0..retries {
            match read() {
                Ok(answer) => return Ok(answer),
                Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
                Err(error) => {
                    self.flow.run.notice(format!("trying again in {}: {error}", time::brief(pause)));
                }
            }
            self.flow.run.cancel.sleep(pause)?;
            pause = next_pause(pause);
        }
        read()
    }

    /// Until every check has ended, or waiting is of no use. `None` when the user has sent a message meanwhile.
    fn wait(&mut self, request: &OpenPullRequest) -> Result<Option<PullRequestStatus>, Stop> {
        let run = self.flow.run;
        run.phase(WAITING_FOR_CHECKS)?;
        let began = Instant::now();
        let mut pause = FIRST_PAUSE;
        let mut last_checks = None;
        loop {
            let status = self.with_retries(|| request.status())?;
            if status.state != PullRequestState::Open {
                return Ok(Some(status));
            }
            let is_early = began.elapsed() < TIME_TO_APPEAR;
            if self.is_current(&status, is_early)? {
                let may_get_checks = status.checks.is_empty() && is_early && self.flow.job.delivery.follow;
                // A quick check may end before a slow one is reported, so two looks must agree.
                let is_steady = last_checks.as_ref() == Some(&status.checks);
                if is_steady && (status.has_conflict || status.have_checks_ended() && !may_get_checks) {
                    return Ok(Some(status));
                }
                last_checks = Some(status.checks);
            }
            if began.elapsed() > LONGEST_WAIT {
                let detail =
                    format!("the pull request's checks have not ended in {}", time::brief(LONGEST_WAIT));
                return Err(Stop::new(StopReason::Timeout, detail));
            }
            run.cancel.sleep(pause)?;
            pause = next_pause(pause);
            if branch_revisions::new_words(self.flow)?.is_some() {
                return Ok(None);
            }
        }
    }

    /// Whether GitHub shows the last push yet. Stops the run if someone else has pushed.
    fn is_current(&mut self, status: &PullRequestStatus, is_early: bool) -> Result<bool, Stop> {
        let branch = branch_revisions::branch(self.flow)?;
        if self.expected.is_none() {
            self.expected = self.with_retries(|| branch.pushed())?;
        }
        if self.expected.as_ref() == Some(&status.head) {
            return Ok(true);
        }
        if is_early && self.with_retries(|| branch.pushed())? == self.expected {
            return Ok(false);
        }
        Err(self.pushed_by_another(branch.name))
    }

    fn pushed_by_another(&self, branch: &str) -> Stop {
        Stop::new(StopReason::Blocked, format!("someone else has pushed to {branch}"))
            .with_hint(format!("`omghc continue {}` goes on from their commit", self.flow.run.record().id))
    }

    /// The commit that a fix starts from. A fix must not publish what the user has not.
    fn pushed_tip(&self) -> Result<CommitId, Stop> {
        let branch = branch_revisions::branch(self.flow)?;
        let pushed = self.with_retries(|| branch.pushed())?;
        let pushed = pushed.filter(|pushed| Some(pushed) == self.expected.as_ref());
        let pushed = pushed.ok_or_else(|| self.pushed_by_another(branch.name))?;
        if !commits::contains(&commits::repository(self.flow.run.context)?, &pushed, &branch.local()?)? {
            let detail = format!("{} has commits of yours that are not pushed", branch.name);
            return Err(
                Stop::new(StopReason::Blocked, detail).with_hint("push them, then run `omghc continue`")
            );
        }
        Ok(pushed)
    }

    fn merge_base(&self, status: &PullRequestStatus) -> Result<(), Stop> {
        let flow = self.flow;
        let branch = branch_revisions::branch(flow)?;
        let git = commits::repository(flow.run.context)?;
        let (ours, base) = (self.pushed_tip()?, &status.base);
        let theirs = self.with_retries(|| branch.fetch_base(base))?;
        if commits::contains(&git, &ours, &theirs)? {
            let detail = format!("GitHub reports a conflict with {base}, although that is merged");
            return Err(Stop::new(StopReason::Blocked, detail));
        }
        let fork = git.run(&["merge-base", &ours, &theirs])?;
        let grafted = Delta::between(&git, &fork, &theirs)?.graft(&git, &fork, &ours)?;
        let mut conflicts = String::new();
        if !grafted.conflicts.is_empty() {
            let mut args = vec!["--literal-pathspecs", "diff-tree", "-p", &fork, &theirs, "--"];
            args.extend(grafted.conflicts.iter().map(String::as_str));
            let diff = text::fenced(&text::abridge(&git.run(&args)?, CONFLICT_BYTES));
            let files = grafted.conflicts.join(", ");
            conflicts = prompt!("workflow/merge-conflicts", files = files, base = base, diff = diff);
        }
        let brief = prompt!("workflow/merge-base", base = base, conflicts = conflicts);
        let start = commits::carrier(&git, &grafted.tree, &ours)?;
        let mut pending = Pending::new(flow, start, flow.run.secrets.redact(&brief))?;
        pending.revision.title = format!("Merge branch '{base}' into {}", branch.name);
        pending.revision.only_if_failing = grafted.conflicts.is_empty();
        pending.protects_ci = true;
        pending.merge = Some(Merge { ours, theirs });
        Ok(pending.store(flow)?)
    }
}

fn next_pause(pause: Duration) -> Duration {
    LONGEST_PAUSE.min(pause + pause / 2)
}

/// For a pull request in which nothing is left for an agent. `left` are the checks that have failed.
fn verdict(status: &PullRequestStatus, left: &[String]) -> Result<String, Stop> {
    if !left.is_empty() {
        let detail = format!("the work is delivered, but its pull request fails {}", left.join(", "));
        return Err(Stop::new(StopReason::ChecksFailed, detail)
            .with_hint("fix those on GitHub, then run `omghc continue`"));
    }
    if !status.has_passed_check() {
        let detail = "the work is delivered, but no check of its pull request has reported a result";
        return Err(Stop::new(StopReason::Blocked, detail)
            .with_hint("start or approve its checks on GitHub, then run `omghc continue`"));
    }
    Ok("the pull request's checks pass".to_owned())
}
