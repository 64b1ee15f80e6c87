//! Making a team's manifest fit to run, before anything is stored or spent.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;

use super::git::{Repo, full};
use super::list::TaskList;
use super::staffing::{self, Staffing};
use super::store::{Manifest, Options, Phase, Team};
use crate::catalog::Catalog;
use crate::config::Context;
use crate::copilot::Driver;
use crate::run::{Budget, Done, NewRun, Run, Sink, Summary};
use crate::sys::{Error, Git, Project, Result, fs, text};
use crate::verify::{Amendment, Contract, Purpose};

/// What a new team is to do.
pub(crate) enum Work {
    /// For the planner to split.
    Goal(String),
    List(TaskList),
}

/// A worker's text may name `$team`, and its shell can run omghc.
pub(crate) fn refuse_nesting(context: &Context) -> Result<()> {
    if context.env.var("OMGHC_WORKER").is_some()
        || matches!(Driver::above(&context.env), Some((Driver::Team, _)))
    {
        return Err(
            Error::usage("a team's worker cannot start another team").with_hint("do the task directly")
        );
    }
    Ok(())
}

impl Team {
    /// `ROLE-YYYY-MM-DDTHH-MM-SS`, with a number after it if that is taken.
    pub(crate) fn unnamed(project: &Project, staffing: &Staffing) -> Result<Self> {
        let stem = format!(
            "{}-{}",
            text::slug(staffing.first_role(), "team"),
            Timestamp::now().strftime("%Y-%m-%dT%H-%M-%S")
        );
        let mut team = Self::named(project, &stem)?;
        let mut number = 1;
        while team.exists() || team.is_running() {
            number += 1;
            team = Self::named(project, &format!("{stem}-{number}"))?;
        }
        Ok(team)
    }

    /// The latest team that has work left and no leader.
    pub(crate) fn unfinished(project: &Project) -> Result<Option<Self>> {
        for team in Self::all(project)?.into_iter().rev().filter(|team| !team.is_running()) {
            if !team.is_finished()? {
                return Ok(Some(team));
            }
        }
        Ok(None)
    }

    /// Whether a leader would have nothing to do.
    pub(crate) fn is_finished(&self) -> Result<bool> {
        let is_delivered =
            |manifest: Manifest| manifest.actions.is_none_or(|remote| remote.undelivered.is_none());
        let is_done = self.phase()?.current_phase == Phase::Done;
        let is_over = self.manifest()?.is_none_or(|manifest| is_done && is_delivered(manifest));
        Ok(is_over && self.tasks()?.all(|task| task.is_ok_and(|task| task.status.is_terminal())))
    }

    /// Whether it has been started or given a task.
    pub(crate) fn is_taken(&self) -> Result<bool> {
        Ok(self.manifest()?.is_some() || !self.task_ids()?.is_empty())
    }

    pub(crate) fn new_manifest(&self, context: &Context, work: Work) -> Result<Manifest> {
        if self.is_taken()? {
            let name = &self.name;
            return Err(Error::usage(format!("there is a team {name} already"))
                .with_hint(format!("`omghc team resume {name}` goes on with it, `omghc team add` gives it a task and `omghc team clean {name}` removes it")));
        }
        let mut manifest = Manifest::new(context, self);
        match work {
            Work::Goal(goal) => (manifest.goal, manifest.needs_plan) = (goal, true),
            Work::List(list) => {
                list.check_roles(&Catalog::open(context))?;
                (manifest.goal, manifest.incoming) = (list.goal, list.tasks);
            }
        }
        Ok(manifest)
    }

    /// The stored one, or a new one for a list that was made through `team api`.
    pub(crate) fn stored_manifest(&self, context: &Context) -> Result<Manifest> {
        match self.manifest()? {
            Some(manifest) => Ok(manifest),
            None if self.is_taken()? => Ok(Manifest::new(context, self)),
            None => Err(Error::not_found(format!("team {} has no tasks", self.name))
                .with_hint("give it one with `omghc team add`")),
        }
    }

    /// Fills in what the manifest lacks and refuses what can't work. Returns warnings.
    pub(crate) fn prepare(&self, context: &Context, manifest: &mut Manifest) -> Result<Vec<String>> {
        if manifest.workers.is_empty() {
            Staffing::default().apply(manifest);
        }
        let catalog = Catalog::open(context);
        let roles: BTreeSet<_> = manifest.workers.iter().map(|member| manifest.role_of(member)).collect();
        roles.into_iter().try_for_each(|role| catalog.role(role, &mut drop).map(drop))?;
        if manifest.options.is_none() {
            manifest.options =
                Some(Options::new(context, Contract::new(context, Purpose::Test, &Amendment::default())?));
        }
        let mut warnings = Vec::new();
        if manifest.actions.is_none() {
            warnings.extend(staffing::memory_warning(manifest.workers.len()));
        }
        if manifest.base.is_none() && manifest.worktree_per_worker {
            manifest.base = if context.project.is_git { Repo::base(context)? } else { None };
            manifest.worktree_per_worker = manifest.base.is_some();
            if manifest.base.is_none() {
                warnings
                    .push("there is no commit to start from, so the workers share this directory".to_owned());
            } else {
                self.refuse_leftover_branch(context)?;
            }
        }
        if manifest.worktree_per_worker && Repo::has_uncommitted_changes(context)? {
            warnings.push(
                "workers don't see your uncommitted changes: they start from the last commit".to_owned(),
            );
        }
        if !manifest.worktree_per_worker && manifest.options.as_ref().is_some_and(|options| options.no_merge)
        {
            return Err(Error::usage("--no-merge needs copies, and this team works in your directory"));
        }
        Ok(warnings)
    }

    /// An earlier team's work must not pass for this one's.
    fn refuse_leftover_branch(&self, context: &Context) -> Result<()> {
        let git = Git::new(&context.env, &context.project.checkout);
        if git.resolve(&full(&self.branch()))?.is_none() {
            return Ok(());
        }
        Err(Error::usage(format!("the branch {} is left from an earlier team", self.branch()))
            .with_hint("choose another name with `--team`"))
    }
}

/// Has the goal split, and creates no team.
pub(crate) fn plan_alone(
    context: &Context,
    manifest: &Manifest,
    budget: Budget,
    sink: Sink,
) -> Result<(Summary, Option<TaskList>)> {
    let new =
        NewRun { mode: "team-plan".to_owned(), task: manifest.goal.clone(), budget, ..NewRun::default() };
    let run = Run::start(context, new, sink)?;
    // There is nothing to go on with: planning again is the same command.
    run.update(|record| record.dismissed = true)?;
    let model = manifest.options.as_ref().map(|options| options.model.clone()).unwrap_or_default();
    let list = super::lead::plan(&run, manifest, &model);
    let summary =
        run.finish(list.clone().map(|list| {
            Done::without_code(format!("the plan has {}", text::count(list.tasks.len(), "task")))
        }));
    Ok((summary, list.ok()))
}

/// Writes a list to a new file for editing. `run` made it.
pub(crate) fn write_plan(project: &Project, list: &TaskList, run: &str) -> Result<PathBuf> {
    let file = project.dir().join("plans").join(format!("{}-{run}.toml", text::slug(&list.goal, "tasks")));
    fs::write(&file, list.to_toml()).map(|()| file)
}
