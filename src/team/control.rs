//! Steering a team from outside its leader.

use std::process::Command;

use super::store::{Phase, Remote, Status, Task, Team};
use crate::catalog::Catalog;
use crate::config::Context;
use crate::delivery::Base;
use crate::delivery::commits::branch_ref;
use crate::run::Checkpoints;
use crate::sys::{Error, Git, Lock, Result};
use crate::verify::review::Approval;

impl Team {
    pub(crate) fn add(&self, context: &Context, task: Task) -> Result<Task> {
        if let Some(role) = &task.role {
            Catalog::open(context).role(role, &mut drop)?;
        }
        self.lock_tasks()?.create(task)
    }

    /// Sends mail to one worker or to all, and returns who will read it.
    pub(crate) fn tell(&self, worker: Option<&str>, text: &str) -> Result<Vec<String>> {
        let manifest = self.manifest()?.unwrap_or_default();
        if manifest.actions.is_some() {
            return Err(Error::usage(format!(
                "team {} runs on Actions, so it can't receive messages",
                self.name
            ))
            .with_hint("give it a task with `omghc team add`"));
        }
        let members = manifest.workers.into_iter().map(|member| member.name);
        let mut names: Vec<_> = members.collect();
        for identity in self.roster().identities()? {
            if !names.contains(&identity.name) {
                names.push(identity.name);
            }
        }
        names.retain(|name| worker.is_none_or(|worker| worker == name));
        if names.is_empty() {
            return Err(Error::not_found(format!(
                "team {} has no {}",
                self.name,
                worker.unwrap_or("workers")
            )));
        }
        names.into_iter().map(|name| self.mail().send("user", &name, text).map(|_| name)).collect()
    }

    /// Gives tasks their attempts back: the named ones, or else every failed one. Returns their ids.
    pub(crate) fn retry(&self, ids: &[String]) -> Result<Vec<String>> {
        self.reopen(
            ids,
            |task| task.status == Status::Failed && (!task.fixes_checks || task.blocked_at.is_some()),
            false,
        )
    }

    /// Lets the work that the guard refused be merged as it is.
    pub(crate) fn accept_reviewed(&self) -> Result<Vec<String>> {
        self.reopen(&[], |task| task.status == Status::Failed && task.needs_review, true)
    }

    fn reopen(&self, ids: &[String], wanted: fn(&Task) -> bool, as_it_is: bool) -> Result<Vec<String>> {
        let list = self.lock_tasks()?;
        let mut tasks: Vec<_> = if ids.is_empty() {
            self.tasks()?.flatten().filter(wanted).collect()
        } else {
            ids.iter().map(|id| self.existing_task(id)).collect::<Result<_>>()?
        };
        if let Some(task) = tasks.iter().find(|task| task.status == Status::Completed) {
            return Err(Error::usage(format!("task {} is completed", task.id))
                .with_hint("ask for more with `omghc team add`"));
        }
        for task in &mut tasks {
            task.release();
            task.built_commit.take_if(|_| task.needs_review && !as_it_is);
            task.approval = (as_it_is && task.built_commit.is_some()).then(Approval::by_person);
            task.refusal = None;
            (task.attempts, task.needs_review) = (0, false);
            task.blocked_at = None;
            task.retries += 1;
            list.save(task)?;
        }
        Ok(tasks.into_iter().map(|task| task.id).collect())
    }

    /// Stops the leader and every process of the team, and says whether it was running.
    pub(crate) fn shutdown(&self, context: &Context) -> Result<bool> {
        if let Some(remote) = self.remote()? {
            return super::actions::cancel(context, self, &remote);
        }
        let was_running = self.is_running();
        // A workflow that has got past its team is left alone.
        if let Some(record) = self.record(&context.project)?.filter(|record| was_running || !record.is_live())
        {
            record.cancel(&context.cancel)?;
        }
        context.project.runtime_dir("state")?;
        let _lead = Lock::acquire_unless(&self.leader_lock(), &context.cancel)?;
        if ![Phase::Done, Phase::Failed, Phase::Shutdown].contains(&self.phase()?.current_phase) {
            self.enter(Phase::Shutdown, "cancelled")?;
        }
        Ok(was_running)
    }

    /// The `git diff` of the team's merged work, or of one task's, merged or not.
    pub(crate) fn diff(&self, context: &Context, task: Option<&str>, flags: &[&str]) -> Result<Command> {
        let git = Git::new(&context.env, &context.project.checkout);
        let manifest = self.manifest()?.unwrap_or_default();
        let task = task.map(|id| self.existing_task(id)).transpose()?;
        let range = match (manifest.base, self.record(&context.project)?) {
            (Some(base), _) => self.range(&git, base, manifest.actions, task)?,
            (None, Some(record)) if task.is_none() => {
                let checkpoints = Checkpoints::of(context, &record);
                format!("{}..{}", checkpoints.round(0)?, checkpoints.end()?)
            }
            _ => {
                return Err(Error::not_found(format!(
                    "team {} has no commits: it works in your directory or has not started",
                    self.name
                )));
            }
        };
        Ok(diff_command(&git, &range, flags))
    }

    pub(super) fn range(
        &self,
        git: &Git,
        base: Base,
        remote: Option<Remote>,
        task: Option<Task>,
    ) -> Result<String> {
        let local_tip = git.find_commit(&branch_ref(&self.branch()))?.or(base.landed);
        let tip =
            remote.as_ref().map(|remote| remote.tip.clone()).or(local_tip).unwrap_or(base.commit.clone());
        Ok(match task {
            None => format!("{}..{tip}", base.commit),
            Some(Task { status: Status::Completed, merged_commit: Some(commit), .. }) => {
                format!("{commit}^..{commit}")
            }
            Some(task) => {
                let branch = remote
                    .map_or(git.find_commit(&branch_ref(&self.task_branch(&task.id)))?, |mut remote| {
                        remote.work.remove(&task.id)
                    });
                format!("{tip}...{}", branch.or(task.built_commit).as_ref().unwrap_or(&tip))
            }
        })
    }
}

/// Whatever the user's settings, `git apply` must take it.
pub(super) fn diff_command(git: &Git, range: &str, flags: &[&str]) -> Command {
    let plain = [
        "diff",
        "--no-ext-diff",
        "--no-color",
        "--no-textconv",
        "--no-relative",
        "--submodule=short",
        "--src-prefix=a/",
        "--dst-prefix=b/",
    ];
    git.command(&[&plain[..], flags, &["--end-of-options", range, "--"]].concat())
}
