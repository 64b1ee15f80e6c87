//! `--branch` and `--pr`: a run's commits go on a branch of their own, which only ever moves forward.

use super::{Committer, Proposal, PullRequest, commits};
use crate::run::{ActiveRun, Checkpoints, Done, Stop, StopReason};
use crate::sys::{CommitId, Error, Git, Result, text};

pub(crate) struct NewBranch<'a> {
    pub(crate) run: &'a ActiveRun<'a>,
    pub(crate) name: &'a str,
    pub(crate) pull_request: Option<&'a PullRequest>,
}

impl NewBranch<'_> {
    /// Takes the work of a run that ends so, finished or not, to the branch and the pull request. `None` for no commit.
    pub(crate) fn deliver(&self, work: Option<Proposal>, ending: Result<Done, Stop>) -> Result<Done, Stop> {
        let (run, name) = (self.run, self.name);
        if run.overtime().check().is_err() {
            let id = run.record().id;
            run.notice(format!(
                "nothing more goes to {name} until the run is resumed; `omghc diff {id}` shows the work"
            ));
            return ending.and(Err(Error::interrupted().into()));
        }
        let Some(work) = work else {
            if ending.is_ok() {
                run.notice(format!("nothing was changed, so there is no branch {name}"));
            }
            return ending;
        };
        let tip = match self.advance(work.commit) {
            Ok(tip) => tip,
            Err(stop) if ending.is_ok() => return Err(stop),
            Err(stop) => {
                run.notice(stop.detail);
                return ending;
            }
        };
        match self.pull_request {
            Some(request) => request.deliver(run, &Proposal { commit: &tip, ..work }, ending),
            None => ending,
        }
    }

    /// Returns the branch's commit.
    fn advance(&self, work: &CommitId) -> Result<CommitId, Stop> {
        let (run, name) = (self.run, self.name);
        let git = commits::repository(run.context)?;
        let tip = self.following_earlier_work(&git, work)?;
        Checkpoints::of(run.context, &run.record()).keep_commit("branch", &tip)?;

        let branch = commits::branch_ref(name);
        let now = git.find_commit(&branch)?;
        if !now.as_ref().map_or(Ok(false), |now| commits::contains(&git, now, &tip))? {
            if let Some(obstacle) = now.as_ref().map_or(Ok(None), |now| self.obstacle(&git, now, &tip))? {
                let commit = text::head(&tip, 12);
                let detail =
                    format!("{name} {obstacle}, so it was not moved, and the work is in the commit {commit}");
                return Err(Stop::new(StopReason::NotMerged, detail)
                    .with_hint(format!("merge it with `git merge {commit}` on {name}")));
            }
            git.remove_stale_locks(&[&format!("{branch}.lock")])?;
            git.run(&["update-ref", "-m", &run.record().mark(), &branch, &tip, &now.unwrap_or_default()])?;
        }
        run.update(|record| {
            record.delivered.branch = Some(name.to_owned());
            record.delivered.commit = Some(tip.clone());
        })?;
        Ok(tip)
    }

    /// Another attempt's unfinished work may have been pushed, so `work` goes on top of it.
    fn following_earlier_work(&self, git: &Git, work: &CommitId) -> Result<CommitId> {
        let Some(earlier) = self.run.record().delivered.commit else { return Ok(work.to_owned()) };
        if git.tree_of(&earlier)? == git.tree_of(work)? {
            return Ok(earlier);
        }
        if commits::contains(git, work, &earlier)? {
            return Ok(work.to_owned());
        }
        let message = commits::message_of(git, work)?;
        Committer::new(self.run.context)?.sign(work, &[&earlier], &message, &self.run.overtime())
    }

    /// Why the branch can't move from `now` to `tip`.
    fn obstacle(&self, git: &Git, now: &CommitId, tip: &CommitId) -> Result<Option<&'static str>> {
        let checkouts = ["for-each-ref", "--format=%(worktreepath)", &commits::branch_ref(self.name)];
        Ok(if self.run.record().delivered.commit.is_none() {
            Some("was made by someone else meanwhile")
        } else if !commits::contains(git, tip, now)? {
            Some("has commits that the run did not make")
        } else if !git.run(&checkouts)?.is_empty() {
            Some("is checked out")
        } else {
            None
        })
    }
}
