//! From what a person or a program asks for to a job that can start.

use super::job::{Choice, Job};
use super::options::Options;
use super::race_options::Race;
use super::table::WorkflowSpec;
use crate::catalog::{Catalog, prompt};
use crate::config::{Context, ModelRequest, Permissions};
use crate::copilot::Copilot;
use crate::delivery::{Delivery, DeliveryOptions, commits};
use crate::project::secrets::Secrets;
use crate::run::{ActiveRun, Budget, NewRun, Record, RunOptions, Sink};
use crate::session::ask::Attached;
use crate::session::{self};
use crate::sys::{Error, Result, text};
use crate::verify::Contract;

#[derive(Debug, Default)]
pub(crate) struct Request {
    pub(crate) task: String,
    /// Those that only this workflow has. `None` is their defaults.
    pub(crate) options: Option<Box<dyn Options>>,
    pub(crate) terms: RunOptions,
    pub(crate) rounds: RoundOptions,
    pub(crate) delivery: DeliveryOptions,
    pub(crate) race: Race,
    pub(crate) role: Option<String>,
    pub(crate) eco: bool,
    pub(crate) session: Option<String>,
    pub(crate) here: bool,
    pub(crate) attached: Attached,
    /// What a Copilot session was held to.
    pub(crate) inherited: Option<Contract>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct RoundOptions {
    /// Each round gets a clean context and a progress file.
    pub(crate) fresh: bool,
    /// The agent works with parallel subagents.
    pub(crate) ultrawork: bool,
}

/// Nothing of it is stored or spent yet.
pub(crate) struct Prepared {
    pub(crate) job: Job,
    pub(crate) run: NewRun,
}

impl Request {
    /// Refuses what can't work, and fills in the defaults.
    pub(crate) fn prepare(self, context: &Context, spec: &WorkflowSpec) -> Result<Prepared> {
        if let Some(branch) = &self.delivery.branch {
            refuse_finished_branch(context, branch)?;
        }
        if self.delivery.follow && !self.delivery.pr {
            return Err(Error::usage("only a pull request can be followed").with_hint("add `--pr`"));
        }
        let delivery = Delivery {
            follow: self.delivery.follow,
            ..Delivery::prepare(context, &self.delivery, &self.task)?
        };
        let contract = match self.inherited {
            Some(mut contract) => contract.amend(context, &self.terms.checks).map(|_| contract)?,
            None => Contract::new(context, spec.purpose, &self.terms.checks)?,
        };
        let mut job = Job {
            workflow: Choice { name: spec.name.to_owned(), own: serde_json::Map::new() },
            model: ModelRequest {
                eco: self.eco,
                escalates: spec.edits && context.settings.run.escalate,
                ..ModelRequest::default()
            },
            role: self.role,
            session: session::name(context, self.session.as_deref(), self.here)?,
            permissions: context.settings.permissions,
            contract,

            fresh: self.rounds.fresh,
            ultrawork: self.rounds.ultrawork,
            background: self.attached.text,
            attachments: self.attached.attachments,
            readable: self.attached.readable,
            delivery,
            race: self.race.checked()?,
            revision: None,
        };
        self.terms.model.lay_over(&mut job.model);
        let (mode, mut task) = (spec.name, self.task.trim().to_owned());
        if let Some(issue) = &job.delivery.issue {
            (task, job.background) =
                (issue.task(&task), text::paragraphs(&[&job.background, &issue.as_data()]));
        }
        let options = self.options.unwrap_or_else(spec.default_options);
        options.apply(context, &mut job, &mut task)?;
        if task.is_empty() {
            let from_input = (!job.background.is_empty()).then_some("Do what the input below asks.");
            let missing = || {
                Error::usage(format!("{mode} needs a task"))
                    .with_hint(format!("for example: omghc {mode} \"add a --verbose flag\""))
            };
            spec.default_task.or(from_input).ok_or_else(missing)?.clone_into(&mut task);
        }
        refuse_unfit(context, spec, &job)?;
        let rounds = Budget {
            max_iterations: Some(
                spec.rounds
                    .unwrap_or(context.settings.run.max_iterations)
                    .saturating_mul(job.race.attempts()),
            ),
            ..Budget::default()
        };
        let budget = self.terms.budget.budget().or(rounds).or_default_credits(context);
        if budget.max_iterations < Some(job.race.attempts()) && job.race.attempts() > 1 {
            return Err(Error::usage(
                "--max-iterations counts the rounds of all attempts together, so it must allow one for each",
            ));
        }
        let edits = spec.edits && !job.delivery.commits;
        Ok(Prepared { job, run: NewRun { mode: mode.to_owned(), task, budget, edits, ..NewRun::default() } })
    }
}

/// Whoever names the branch of a finished run most likely wants to revise its work.
fn refuse_finished_branch(context: &Context, branch: &str) -> Result<()> {
    let is_there = commits::repository(context)?
        .find_commit(&commits::branch_ref(branch))
        .is_ok_and(|tip| tip.is_some());
    if !is_there {
        return Ok(());
    }
    let made_it = |run: &Record| run.is_done() && run.delivered.branch.as_deref() == Some(branch);
    match Record::list(&context.project)?.flatten().find(made_it) {
        Some(run) => Err(Error::usage(format!("there is already a branch {branch}, from {}", run.title()))
            .with_hint(format!("name a new one; {}", run.revise_hint()))),
        None => Ok(()),
    }
}

fn refuse_unfit(context: &Context, spec: &WorkflowSpec, job: &Job) -> Result<()> {
    let mode = spec.name;
    if let Some(role) = &job.role
        && Catalog::open(context).role(role, &mut drop)?.entry.read_only
        && !spec.takes_readers
    {
        return Err(Error::usage(format!("{mode} edits files, but the role {role} is read-only"))
            .with_hint("leave --role out, or name one that writes, such as `executor`"));
    }
    if spec.edits && job.permissions == Permissions::ReadOnly {
        return Err(Error::usage(format!("{mode} edits files, but the permissions are read-only"))
            .with_hint("see `omghc config get permissions`"));
    }
    if !spec.edits && (job.delivery.commits || job.works_in_copies() || job.model.escalates) {
        return Err(Error::usage(format!(
            "{mode} changes no code, so it has nothing to commit, race or escalate"
        )));
    }
    if job.works_in_copies() {
        commits::repository(context)?;
    }
    if let Some(branch) = &job.delivery.branch {
        let wants_it =
            |run: &Record| run.state.get(Job::KEY).is_some_and(|job| job["delivery"]["branch"] == *branch);
        if let Some(other) = Record::live(&context.project)?.into_iter().find(wants_it) {
            return Err(Error::usage(format!("{} is already working on the branch {branch}", other.id))
                .with_hint("name another"));
        }
    }
    if spec.needs_check && job.contract.checks.is_empty() {
        return Err(Error::usage(format!("{mode} needs a check, and none was detected"))
            .with_hint("name one with `--verify CMD`"));
    }
    Ok(())
}

impl Prepared {
    /// Records the run, without doing any of it yet.
    pub(crate) fn start<'a>(&self, context: &'a Context, sink: Sink<'a>) -> Result<ActiveRun<'a>> {
        Copilot::find(context)?;
        let mut job = self.job.clone();
        if let Some(conversation) = session::recent_conversation(context, &job.session)? {
            let recalled = prompt!("workflow/recalled", exchanges = text::fenced(&conversation));
            job.background = format!("{}\n\n{recalled}", job.background);
        }
        job.background = Secrets::of(context).redact_certain(&job.background);
        let job = serde_json::to_value(job)
            .map_err(|cause| Error::usage(format!("the run can't be stored: {cause}")))?;
        let mut new = self.run.clone();
        new.state.insert(Job::KEY.to_owned(), job);
        ActiveRun::start(context, new, sink)
    }
}
