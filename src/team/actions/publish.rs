//! The jobs that run no agent and none of the project's code: only they can push.

use std::path::Path;

use super::RunnerJob;
use super::refs::{RESULTS, STATE};
use super::state::SharedState;
use crate::delivery::commits::{self, branch_ref};
use crate::delivery::{Base, Body, Github, Offer, Offered};
use crate::project::secrets::Secrets;
use crate::run::{Stop, StopReason};
use crate::sys::{CommitId, Error, ErrorKind, Result, fs, text};
use crate::team::store::Status;

impl RunnerJob<'_> {
    /// Tells the workflow its first wave.
    pub(crate) fn start(mut self) -> Result<()> {
        self.state.adopt(&self.refs, self.refs.list(RESULTS)?)?;
        self.announce(self.state.remote.ending.is_none())
    }

    /// Pushes what the wave's jobs left in `from`, and tells the workflow its next wave. Returns the team's end, if it has come.
    pub(crate) fn publish(mut self, from: &Path, is_last: bool) -> Result<Option<Stop>> {
        let parcels = self.refs.unpack(from, &|warning| self.notice(warning))?;
        let known = self.refs.list(RESULTS)?;
        for (name, commit) in parcels.iter().filter(|(name, _)| name != STATE) {
            let is_there = known.iter().find(|(known, _)| known == name).map(|(_, there)| there == commit);
            if !is_there.map_or_else(|| self.refs.push(name, commit, None), Ok)? {
                self.notice(format!("{name} has a result already, which is kept"));
            }
        }
        let (asked, resume) = (self.state.clone(), format!("`omghc team resume {}` goes on", self.team.name));
        match parcels.iter().find(|(name, _)| name == STATE) {
            Some((_, commit)) => self.advance(commit)?,
            None if self.state.remote.verified => {}
            None => {
                self.announce(false)?;
                return Ok(Some(
                    Stop::new(StopReason::Error, "the gather job left no state; the tasks' results are kept")
                        .with_hint(resume),
                ));
            }
        }
        self.state.adopt(&self.refs, self.refs.list(RESULTS)?)?;
        self.announce(self.state.remote.ending.is_none())?;
        if self.state.remote.verified {
            let delivered = self.deliver(&asked);
            self.record_delivery(delivered)?;
        }
        let unfinished = || {
            Stop::new(StopReason::MaxIterations, "the workflow has no more waves, and tasks are left")
                .with_hint(resume)
        };
        Ok(self.state.remote.ending.clone().or_else(|| is_last.then(unfinished)))
    }

    /// A state that was gathered from an older one than the remote's is a re-run's, and changes nothing.
    fn advance(&mut self, commit: &CommitId) -> Result<()> {
        let current = self.state.commit.clone().unwrap_or_default();
        let follows = commits::contains(&self.refs.git, commit, &current)?;
        let gathered = SharedState::read(&self.refs, commit.to_owned())?;
        if follows && self.refs.push(STATE, commit, Some(&current))? {
            self.state = gathered;
        } else {
            self.notice("the remote has a newer state, which is kept".to_owned());
            self.state = SharedState::fetch(&self.refs)?
                .ok_or_else(|| Error::not_found("the team is gone from the remote"))?;
        }
        Ok(())
    }

    /// A team whose work did not arrive must not look done.
    fn record_delivery(&mut self, delivered: Result<()>) -> Result<()> {
        let cause = delivered.as_ref().err().map(|error| text::one_line(&error.to_string(), 500));
        if self.state.remote.undelivered != cause {
            self.state.remote.undelivered = cause;
            self.refs.push(STATE, &self.state.to_commit(&self.refs)?, self.state.commit.as_deref())?;
        }
        delivered
            .map_err(|error| error.with_hint(format!("`omghc team resume {}` tries again", self.team.name)))
    }

    /// `asked` is the state from before this wave's agents had their say.
    fn deliver(&self, asked: &SharedState) -> Result<()> {
        let (branch, remote) = (self.team.branch(), &self.state.remote);
        let head = self.refs.git.run(&["ls-remote", "--symref", "origin", "HEAD"])?;
        if head.contains(&format!("ref: {}\t", branch_ref(&branch))) {
            return Err(Error::new(
                ErrorKind::Git,
                format!("{branch} is the default branch, to which a team never pushes"),
            ));
        }
        let tip = self
            .refs
            .git
            .find_commit(&remote.tip)?
            .ok_or_else(|| Error::not_found("the team's last commit is missing"))?;
        self.refs.push_with(&[], &format!("{tip}:{}", branch_ref(&branch)))?;
        match &asked.manifest.base {
            Some(base) if asked.remote.pull_request && base.commit != tip => self.offer(asked, base),
            _ => Ok(()),
        }
    }

    /// Opens the team's pull request, or brings it up to date.
    fn offer(&self, asked: &SharedState, base: &Base) -> Result<()> {
        let (branch, ending) = (self.team.branch(), self.state.remote.ending.as_ref());
        let is_done = ending.is_some_and(|ending| ending.reason == StopReason::Done);
        let issue = asked.manifest.issue.as_ref();
        let body = Body {
            issue,
            // Wrapped, a secret would no longer be recognized.
            task: &Secrets::of(self.context).redact(&asked.manifest.goal),
            later_requests: "",
            changes: &self.task_lines(),
            unfinished: (!is_done).then(|| ending.map_or("tasks are left", |ending| &ending.detail)),
            evidence: self.state.manifest.evidence.as_ref(),
            history: Vec::new(),
        };
        let untitled = format!("Work of team {}", self.team.name);
        let subject = issue.map_or(&asked.manifest.goal, |issue| &issue.title);
        let offer = Offer {
            github: &Github::open(self.context, "origin")?,
            maker: &branch,
            branch: &branch,
            fork_owner: None,
            base: asked.remote.base_branch.as_deref().or(base.branch.as_deref()),
            title: subject.lines().next().unwrap_or(&untitled),
            body: &body.markdown(&self.refs.git, Some(&base.commit))?,
            is_done,
        };
        let (Offered::Own(url) | Offered::Others(url)) = offer.make()?;
        self.notice(url);
        Ok(())
    }

    fn task_lines(&self) -> String {
        let line = |task: &crate::team::store::Task| {
            format!(
                "[{}] {} {}",
                if task.status == Status::Completed { 'x' } else { ' ' },
                task.id,
                text::one_line(&task.subject, 100)
            )
        };
        self.state.tasks.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// Only ids, which hold nothing but letters, digits, `-` and `_`, pass through the workflow's expressions.
    fn announce(&self, go: bool) -> Result<()> {
        let tasks = serde_json::json!(if go { self.state.next_wave() } else { Vec::new() });
        let outputs =
            format!("go={go}\ntasks={tasks}\nparallel={}\n", self.state.manifest.workers.len().max(1));
        let file = self
            .context
            .env
            .path_var("GITHUB_OUTPUT")
            .ok_or_else(|| Error::usage("GITHUB_OUTPUT is not set: this command is for the workflow"))?;
        fs::append(&file, &outputs)
    }
}
