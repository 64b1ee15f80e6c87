//! A team that is fit to run, and the ways to set it going.

use std::path::PathBuf;

use super::actions::Dispatcher;
use super::lead::{self, Leader, Leadership, ReviewPlan};
use super::options::TeamOptions;
use super::store::{Manifest, Team};
use super::validate;
use crate::config::Context;
use crate::copilot::Copilot;
use crate::delivery::Committer;
use crate::project::secrets::Secrets;
use crate::run::{ActiveRun, Budget, Done, NewRun, RunEvent, Sink, Spent, Summary};
use crate::sandbox;
use crate::sys::{Error, Result, fs, text};
use crate::tasks::TaskList;

pub(crate) struct Prepared {
    /// In the directory where the team started.
    pub(crate) context: Context,
    pub(crate) team: Team,
    pub(crate) manifest: Manifest,
    pub(crate) warnings: Vec<String>,
    /// The list that a new team was given.
    pub(crate) list: Option<TaskList>,
    /// Nobody is asked about the plan.
    pub(crate) accepts_any_plan: bool,
    budget: Budget,
}

impl Prepared {
    pub(super) fn new(
        context: &Context,
        team: Team,
        mut manifest: Manifest,
        options: &TeamOptions,
    ) -> Result<Self> {
        let choice = options.terms.model.sandbox;
        if choice == Some(true) && manifest.actions.is_some() {
            return Err(Error::usage("--sandbox is for a team on this machine"));
        }
        let mut context = manifest.context(context);
        if manifest.actions.is_none() {
            let record = team.record(&context.project).ok().flatten();
            context = sandbox::unattended(&context, choice.or_else(|| record?.sandbox_choice(&context.env)));
        }
        let mut warnings = options.apply(&context, &mut manifest)?;
        warnings.extend(validate::validate_manifest(&team, &context, &mut manifest)?);
        if manifest.worktree_per_worker && manifest.actions.is_none() {
            Committer::new(&context)?.test_signer(&context.cancel)?;
        }
        Ok(Self {
            context,
            team,
            manifest,
            warnings,
            list: None,
            accepts_any_plan: false,
            budget: options.terms.budget.budget(),
        })
    }

    pub(crate) fn resume(context: &Context, team: Team, options: &TeamOptions) -> Result<Self> {
        validate::refuse_nesting(context)?;
        let manifest = validate::stored_manifest(&team, context)?;
        Self::new(context, team, manifest, options)
    }

    pub(crate) fn plan_review<'a>(&self, review: Option<ReviewPlan<'a>>) -> Option<ReviewPlan<'a>> {
        if self.accepts_any_plan { None } else { review }
    }

    /// Takes the lead on this machine.
    pub(crate) fn open<'a>(&'a self, sink: Sink<'a>) -> Result<Leader<'a>> {
        Copilot::find(&self.context)?;
        let leadership = Leadership::take(&self.team, &self.context)?;
        self.accept_reviewed()?;
        leadership.open(&self.context, self.manifest.clone(), self.budget, sink)
    }

    /// Plans here if need be, and hands the team to Actions. Gives a line for the user, or how the planning ended.
    pub(crate) fn dispatch(
        &self,
        review: Option<ReviewPlan>,
        sink: Sink,
    ) -> Result<Result<String, Box<Summary>>> {
        let (mut manifest, mut spent) = (self.manifest.clone(), Spent::default());
        let dispatcher = Dispatcher::check(&self.context, &self.team, &manifest)?;
        for message in dispatcher.warnings.clone() {
            sink(&RunEvent::Notice { message });
        }
        if let Some(checks) = manifest.options.as_ref().map(|options| options.contract.checks.clone()) {
            sink(&RunEvent::of_checks(&checks));
        }
        if manifest.needs_plan {
            let (summary, list) = self.plan(self.plan_review(review), sink)?;
            let Some(list) = list else { return Ok(Err(summary.into())) };
            manifest.take_in(&list);
            spent = summary.spent;
        }
        self.accept_reviewed()?;
        dispatcher.dispatch(manifest, self.budget, spent).map(Ok)
    }

    /// Writes the planner's list to a new file for editing, or says how the planning ended.
    pub(crate) fn write_plan(&self, sink: Sink) -> Result<Result<PathBuf, Box<Summary>>> {
        if !self.manifest.needs_plan {
            return Err(Error::usage("the input is a task list already, so there is nothing to plan"));
        }
        let (summary, list) = self.plan(None, sink)?;
        let Some(list) = list else { return Ok(Err(summary.into())) };
        let goal = Secrets::of(&self.context).redact(&list.goal);
        let name = format!("{}-{}.toml", text::slug(&goal, "tasks"), summary.run);
        let file = self.context.project.dir().join("plans").join(name);
        fs::write(&file, list.to_toml()).map(|()| Ok(file))
    }

    /// Has the goal split, and creates no team.
    fn plan(&self, review: Option<ReviewPlan>, sink: Sink) -> Result<(Summary, Option<TaskList>)> {
        let new = NewRun {
            mode: "team-plan".to_owned(),
            task: self.manifest.goal.clone(),
            budget: self.budget,
            ..NewRun::default()
        };
        let run = ActiveRun::start(&self.context, new, sink)?;
        // There is nothing to go on with: planning again is the same command.
        run.update(|record| record.dismissed = true)?;
        let model = self.manifest.options.as_ref().map(|options| options.model.clone()).unwrap_or_default();
        let list =
            lead::plan(&run, &self.manifest, &model).and_then(|plan| lead::reviewed(&run, plan, review));
        let planned = |list: TaskList| {
            Done::without_code(format!("the plan has {}", text::count(list.open().count(), "task")))
        };
        Ok((run.finish(list.clone().map(planned)), list.ok()))
    }

    fn accept_reviewed(&self) -> Result<()> {
        if self.team.exists()
            && self.manifest.options.as_ref().is_some_and(|options| options.contract.allows_test_changes())
        {
            self.team.accept_reviewed()?;
        }
        Ok(())
    }
}
