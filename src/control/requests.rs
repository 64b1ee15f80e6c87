//! What a program can ask for.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::launch::Launch;
use super::list::{ListOptions, ListSource};
use super::running::Running;
use crate::config::Context;
use crate::delivery::DeliveryOptions;
use crate::run::RunOptions;
use crate::sandbox;
use crate::sys::{Error, Result};
use crate::team::{self, NoTerminal, TaskSource, TeamOptions};
use crate::workflow::{self, Pick, Race, WORKFLOWS, WorkflowSpec};

/// The checks, the budget and the model of a run. Whatever is not named comes from the settings, as with the flags.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Terms(RunOptions);

impl Terms {
    /// Adds a command that must pass, in place of the detected ones.
    pub fn verify(mut self, command: impl Into<String>) -> Self {
        self.0.checks.verify.push(command.into());
        self
    }

    /// Adds a `.gitignore` pattern of files that must stay unchanged.
    pub fn protect(mut self, glob: impl Into<String>) -> Self {
        self.0.checks.protect.push(glob.into());
        self
    }

    /// Sets the time that one check may take.
    pub fn check_timeout(mut self, limit: Duration) -> Self {
        self.0.checks.check_timeout = Some(limit);
        self
    }

    /// Accepts changes to the tests, the checks and protected files.
    pub fn allow_test_changes(mut self) -> Self {
        self.0.checks.allow_test_changes = true;
        self
    }

    /// Finishes although tests that failed at the start still do.
    pub fn allow_old_failures(mut self) -> Self {
        self.0.checks.allow_old_failures = true;
        self
    }

    /// Has a fresh read-only reviewer approve the work, or not, whatever the setting `run.review` says.
    pub fn review(mut self, is_on: bool) -> Self {
        self.0.checks.review = is_on;
        self.0.checks.no_review = !is_on;
        self
    }

    /// Limits the rounds, or a team's turns, over all resumes.
    pub fn max_iterations(mut self, rounds: u32) -> Self {
        self.0.budget.max_iterations = Some(rounds);
        self
    }

    /// Limits the time at work, over all resumes.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.0.budget.timeout = Some(limit);
        self
    }

    /// Limits the AI credits, over all resumes.
    pub fn max_credits(mut self, credits: f64) -> Self {
        self.0.budget.max_credits = Some(credits);
        self
    }

    /// Uses one model for every role.
    pub fn model(mut self, id: impl Into<String>) -> Self {
        self.0.model.model = Some(id.into());
        self
    }

    /// Starts on the lightest tier, and moves up when the work makes no progress.
    pub fn escalate(mut self) -> Self {
        self.0.model.escalate = true;
        self
    }

    /// Confines the agent and the checks to the project.
    pub fn sandbox(mut self) -> Self {
        self.0.model.sandbox = Some(true);
        self
    }

    /// Gives the agent and the checks all the user's rights. By default they are confined.
    pub fn no_sandbox(mut self) -> Self {
        self.0.model.sandbox = Some(false);
        self
    }

    pub(super) fn options(&self) -> Result<&RunOptions> {
        if self.0.budget.max_credits.is_some_and(|credits| !credits.is_finite() || credits <= 0.0) {
            return Err(Error::usage("max_credits must be a number above 0"));
        }
        if self.0.checks.verify.iter().any(|command| command.trim().is_empty()) {
            return Err(Error::usage("a check's command is empty"));
        }
        Ok(&self.0)
    }
}

/// A workflow such as `ralph`, `tdd` or `plan`, in the context's directory.
#[derive(Debug, Clone)]
#[must_use]
pub struct Workflow {
    name: String,
    task: String,
    delivery: DeliveryOptions,
    race: Race,
    list: ListOptions,
}

impl Workflow {
    /// `name` is that of its command.
    pub fn new(name: impl Into<String>, task: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            task: task.into(),
            delivery: DeliveryOptions::default(),
            race: Race::default(),
            list: ListOptions::default(),
        }
    }

    /// Commits the run's changes, and none of the user's.
    pub fn commit(mut self) -> Self {
        self.delivery.commit = true;
        self
    }

    /// Works in a true copy, and leaves the commits on this new branch.
    pub fn branch(mut self, name: impl Into<String>) -> Self {
        self.delivery.branch = Some(name.into());
        self
    }

    /// Pushes that branch, or one that omghc names, and opens a pull request with `gh`.
    pub fn pull_request(mut self) -> Self {
        self.delivery.pr = true;
        self
    }

    /// Waits for the pull request's checks, and fixes their failures and reviewers' comments until they pass.
    pub fn follow(mut self) -> Self {
        self.delivery.follow = true;
        self
    }

    /// Skips the repository's commit hooks, in a run that commits.
    pub fn no_commit_hooks(mut self) -> Self {
        self.delivery.no_commit_hooks = true;
        self
    }

    /// Takes the task from the GitHub issue with this number or URL. The workflow's own task may then be empty.
    pub fn issue(mut self, number_or_url: impl Into<String>) -> Self {
        self.delivery.issue = Some(number_or_url.into());
        self
    }

    /// Gives each task in this file a run and a branch of its own. The workflow's own task adds to each, and may be empty.
    ///
    /// The credits and the time of the [`Terms`] cover all tasks together.
    pub fn each(mut self, file: impl Into<PathBuf>) -> Self {
        self.list.source = Some(ListSource::File(file.into()));
        self
    }

    /// As [`Self::each`], for the open GitHub issues that have this label and no pull request from omghc.
    pub fn label(mut self, name: impl Into<String>) -> Self {
        self.list.source = Some(ListSource::Label(name.into()));
        self
    }

    /// Runs this many tasks of a list at once, instead of one.
    pub fn jobs(mut self, count: usize) -> Self {
        self.list.jobs = Some(count);
        self
    }

    /// Stops a list at this time.
    pub fn until(mut self, time: SystemTime) -> Self {
        let limit = if time > SystemTime::now() { jiff::Timestamp::MAX } else { jiff::Timestamp::MIN };
        self.list.until = Some(time.try_into().unwrap_or(limit));
        self
    }

    /// Makes this many attempts at once, each in a true copy. The first that is accepted wins.
    pub fn race(mut self, attempts: u32) -> Self {
        self.race.attempts = Some(attempts);
        self
    }

    /// Gives a race's attempts these models, in turn.
    pub fn models(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.race.models = ids.into_iter().map(Into::into).collect();
        self
    }

    /// Lets every attempt of a race finish, and a reviewer choose among the accepted.
    pub fn pick_best(mut self) -> Self {
        self.race.pick = Pick::Best;
        self
    }

    /// An error means that no run was recorded and no model was called.
    pub fn start(&self, context: &Context, terms: &Terms) -> Result<Running> {
        let spec = WorkflowSpec::find(&self.name).ok_or_else(|| {
            let names: Vec<_> = WORKFLOWS.iter().map(|spec| spec.name).collect();
            Error::usage(format!("there is no workflow {:?}", self.name))
                .with_hint(format!("use one of: {}", names.join(", ")))
        })?;
        let mut request = workflow::Request {
            task: self.task.clone(),
            terms: terms.options()?.clone(),
            delivery: self.delivery.clone(),
            race: self.race.clone(),
            ..workflow::Request::default()
        };
        let context = sandbox::unattended(&context.with_own_switch(), terms.0.model.sandbox);
        if let Some(list) = self.list.prepare(&context, spec, &mut request)? {
            return Running::start(Launch::List(context, list.into()));
        }
        let prepared = request.prepare(&context, spec)?;
        Running::start(Launch::New(context, prepared.into(), None))
    }
}

/// Parallel workers in true copies, whose checked work lands on the current branch.
#[derive(Debug, Clone)]
#[must_use]
pub struct Team {
    workers: String,
    goal: String,
    task_list: Option<String>,
    branch: Option<String>,
    pull_request: bool,
    no_commit_hooks: bool,
    issue: Option<String>,
}

impl Team {
    /// A planner splits `goal`. `workers` is written as `3:executor` or `2:executor,1:writer`.
    pub fn new(workers: impl Into<String>, goal: impl Into<String>) -> Self {
        Self {
            workers: workers.into(),
            goal: goal.into(),
            task_list: None,
            branch: None,
            pull_request: false,
            no_commit_hooks: false,
            issue: None,
        }
    }

    /// With no planner. `list` is the text of a task list, in any form that `--tasks` takes.
    pub fn with_tasks(workers: impl Into<String>, list: impl Into<String>) -> Self {
        Self { task_list: Some(list.into()), ..Self::new(workers, "") }
    }

    /// Leaves the current branch alone, and puts the work on this new one.
    pub fn branch(mut self, name: impl Into<String>) -> Self {
        self.branch = Some(name.into());
        self
    }

    /// Skips the repository's commit hooks.
    pub fn no_commit_hooks(mut self) -> Self {
        self.no_commit_hooks = true;
        self
    }

    /// Leaves the current branch alone, and opens a pull request with `gh`.
    pub fn pull_request(mut self) -> Self {
        self.pull_request = true;
        self
    }

    /// Takes the goal from the GitHub issue with this number or URL. The team's own goal may then be empty.
    pub fn issue(mut self, number_or_url: impl Into<String>) -> Self {
        self.issue = Some(number_or_url.into());
        self
    }

    /// An error means that no run was recorded and no model was called.
    pub fn start(&self, context: &Context, terms: &Terms) -> Result<Running> {
        let mut options = TeamOptions::from(terms.options()?.clone());
        options.no_commit_hooks = self.no_commit_hooks;
        let request = team::Request {
            staffing: Some(self.workers.parse()?),
            goal: self.goal.clone(),
            tasks: self.task_list.clone().map(|text| TaskSource::Text { origin: "the task list", text }),
            branch: self.branch.clone(),
            pr: self.pull_request,
            issue: self.issue.clone(),
            is_new: true,
            options,
            ..team::Request::default()
        };
        let Some(prepared) = request.prepare(&context.with_own_switch(), &NoTerminal)? else {
            return Err(Error::usage("every task is ticked or skipped, so there is nothing to do"));
        };
        Running::start(Launch::Team(prepared.into()))
    }
}
