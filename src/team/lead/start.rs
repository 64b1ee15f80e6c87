//! From a stored team, new or stopped anywhere, to one whose workers can begin.

use super::crew::Crew;
use super::plan_review::{ReviewPlan, reviewed};
use super::planner;
use crate::delivery::Base;
use crate::run::{Checkpoints, Stop};
use crate::sys::{CommitId, Error, ErrorKind, Result};
use crate::team::git::Repo;
use crate::team::store::{Identity, Phase};
use crate::workspace::dependencies;

/// The run's key for the tree before a team that works in place changed it. A workflow around the team has set it.
pub(super) const FIRST_SNAPSHOT: &str = "start";

/// What keeps the user's branch from taking the team's work.
pub(super) enum Obstacle {
    /// Their newer commits conflict with it in these files.
    Conflict(String),
    /// They have amended or dropped the commit that the team started from, which a merge would bring back.
    Rewritten,
}

impl Crew<'_> {
    pub(in crate::team) fn start(&self, review: Option<ReviewPlan>) -> Result<(), Stop> {
        self.update(|_| {})?;
        self.restore_missing_tasks()?;
        self.run.show_checks(&self.options.contract.checks);
        self.enrol()?;
        self.run
            .context
            .about_ladder(&self.options.model)
            .into_iter()
            .for_each(|about| self.run.notice(about));
        if let Some(repo) = &self.repo {
            self.run.show_copy_setup(&self.options.copies);
            if !self.committer().hooks.is_empty() {
                self.run.notice(format!(
                    "each task's commit goes through your {} hook; --no-commit-hooks skips that",
                    self.committer().hooks.join(" and ")
                ));
            }
            self.lock_users_branch()?.take_back_unconfirmed(self.run, self)?;
            self.open_branch(repo)?;
        } else {
            let checkpoints = Checkpoints::of(self.run.context, &self.run.record());
            self.run.step(FIRST_SNAPSHOT, || Ok(checkpoints.hold(checkpoints.snapshots.take()?)?))?;
        }
        self.check_baseline()?;
        self.plan(review)
    }

    pub(in crate::team) fn plan(&self, review: Option<ReviewPlan>) -> Result<(), Stop> {
        let manifest = self.manifest().clone();
        if !manifest.needs_plan {
            return Ok(());
        }
        self.enter(Phase::Plan, "planning")?;
        let mut planned = manifest.clone();
        let plan = planner::plan(self.run, &manifest, &self.options.model)?;
        planned.take_in(&reviewed(self.run, plan, review)?);
        let mut tasks = planned.incoming;
        if !self.team.task_ids()?.is_empty() {
            // Tasks that were added meanwhile have taken the first numbers.
            for id in tasks.iter_mut().flat_map(|task| task.depends_on.iter_mut().chain([&mut task.id])) {
                id.insert_str(0, "plan-");
            }
        }
        Ok(self.update(|manifest| (manifest.incoming, manifest.needs_plan) = (tasks, false))?)
    }

    pub(super) fn restore_missing_tasks(&self) -> Result<()> {
        self.run.cancel.check()?;
        for id in self.team.lock_tasks()?.restore_missing()? {
            self.run.notice(format!("the file of task {id} was missing, and is rebuilt from its backup"));
        }
        Ok(())
    }

    fn enrol(&self) -> Result<()> {
        for (index, seat) in (0..).zip(&self.seats) {
            self.team.roster().write_identity(&Identity {
                name: seat.name.clone(),
                index,
                role: seat.role.clone(),
                team_name: self.team.name.clone(),
                pid: Some(std::process::id()),
                cli: Some("copilot".to_owned()),
                ..Identity::default()
            })?;
        }
        Ok(())
    }

    fn open_branch(&self, repo: &Repo) -> Result<(), Stop> {
        repo.unlock_branches()?;
        for worker_copy in repo.worker_copies()? {
            worker_copy.recover()?.into_iter().for_each(|notice| self.run.notice(notice));
        }
        let existing = repo.tip()?;
        let tip = match &existing {
            Some(tip) => tip.clone(),
            None => self.create_branch(repo)?,
        };
        self.set_tip(&tip);
        self.adopt_evidence(repo)?;
        if existing.is_some() {
            // The user may have committed what a failed task lacked. A conflict is reported at the end.
            let _ = self.catch_up()?;
        }
        Ok(())
    }

    fn create_branch(&self, repo: &Repo) -> Result<CommitId> {
        let mut base = self.base()?;
        if let Some(landed) = base.landed.take() {
            // A finished team was given more tasks.
            base.commit = repo.users_commit(&base)?.unwrap_or(landed);
            self.update(|manifest| (manifest.base, manifest.started_green) = (Some(base.clone()), None))?;
        } else {
            self.refuse_lost_work(repo, &base)?;
        }
        repo.move_tip(None, &base.commit).map(|()| base.commit)
    }

    /// Going on without the branch would report tasks as merged whose work is nowhere.
    fn refuse_lost_work(&self, repo: &Repo, base: &Base) -> Result<()> {
        for task in self.team.tasks()? {
            if let Some(commit) = task?.merged_commit
                && !repo.contains(&base.commit, &commit)?
            {
                let branch = self.team.branch();
                return Err(Error::new(ErrorKind::Git, format!("the team's branch {branch} is gone"))
                    .with_hint(format!("restore it with `git branch {branch} COMMIT`: `omghc team status` shows the tasks' commits")));
            }
        }
        Ok(())
    }

    pub(super) fn base(&self) -> Result<Base> {
        self.manifest()
            .base
            .clone()
            .ok_or_else(|| Error::corrupt(&self.team.dir.join("team.json"), "it has no base"))
    }

    /// Merges what the user has committed since into the team's branch, or says why their branch can't take the work.
    pub(super) fn catch_up(&self) -> Result<Result<(), Obstacle>, Stop> {
        let Some(repo) = &self.repo else { return Ok(Ok(())) };
        let base = self.base()?;
        let Some(users) = repo.users_commit(&base)?.filter(|_| !self.options.no_merge) else {
            return Ok(Ok(()));
        };
        if !repo.contains(&users, &base.commit)? {
            return Ok(Err(Obstacle::Rewritten));
        }
        Ok(self.take_in(&users)?.map_err(Obstacle::Conflict))
    }

    /// Merges other people's commit into the team's branch, or names the files in conflict.
    pub(in crate::team) fn take_in(&self, commit: &CommitId) -> Result<Result<(), String>, Stop> {
        let (Some(repo), tip) = (&self.repo, self.tip()) else { return Ok(Ok(())) };
        if repo.contains(&tip, commit)? {
            return Ok(Ok(()));
        }
        let Some(check_copy) = self.check_copy()? else { return Ok(Ok(())) };
        let mut merged = match check_copy.catch_up(&tip, commit)? {
            Ok(merged) => merged,
            Err(files) => return Ok(Err(files)),
        };
        if merged != *commit {
            let message = format!("Merge the work of team {}\n", self.team.name);
            merged = self.committer().sign(&merged, &[commit, &tip], &message, &self.run.cancel)?;
        }
        repo.move_tip(Some(&tip), &merged)?;
        self.set_tip(&merged);
        // The check copy may lack what those commits need, which the user has installed.
        if check_copy.installed_for()?.is_none()
            && !dependencies::changed(&repo.git, &tip, &merged)?.is_empty()
        {
            check_copy.remove()?;
        }
        Ok(Ok(()))
    }
}
