//! What a list stores: its tasks, and where each stands.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::config::Context;
use crate::run::accepted::WAITING_FOR_CHECKS;
use crate::run::{ActiveRun, Record, RunOptions, Spent, Stop, StopReason};
use crate::sys::{CommitId, Error, Result};
use crate::workflow::Job;

/// The key of a task's id in its run's state.
pub(super) const TASK_ID: &str = "list_task";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) workflow: String,
    pub(super) jobs: usize,
    pub(super) until: Option<Timestamp>,
    pub(super) tasks: Vec<Task>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Task {
    pub(super) id: String,
    pub(super) subject: String,
    /// What its run is asked to do.
    pub(super) text: String,
    pub(super) depends_on: Vec<String>,
    /// Its own checks, besides the job's.
    pub(super) verify: Vec<String>,
    pub(super) job: Job,
    /// `None` until it has a run.
    pub(super) standing: Option<Standing>,
    /// Why it could not start or go on.
    #[serde(skip)]
    pub(super) obstacle: Option<String>,
}

/// A task's run as it was last seen. It outlasts the run's record, so that `omghc prune` has no task done twice.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Standing {
    pub(super) run: String,
    pub(super) stop: Option<Stop>,
    pub(super) strength: Option<String>,
    pub(super) spent: Spent,
    pub(super) branch: Option<String>,
    pub(super) commit: Option<CommitId>,
    pub(super) pull_request: Option<String>,
    #[serde(skip)]
    pub(super) is_live: bool,
    /// It takes none of the list's jobs then, and others can build on its work.
    #[serde(skip)]
    pub(super) waits_for_checks: bool,
}

impl Standing {
    pub(super) fn of(record: &Record) -> Self {
        let is_live = record.is_live();
        Self {
            run: record.id.clone(),
            stop: record.stop.clone(),
            strength: record.strength.clone(),
            spent: record.spent,
            branch: record.delivered.branch.clone(),
            commit: record.delivered.commit.clone(),
            pull_request: record.delivered.pull_request.clone(),
            is_live,
            waits_for_checks: is_live && record.phase == WAITING_FOR_CHECKS,
        }
    }
}

impl Task {
    pub(super) fn stop_reason(&self) -> Option<StopReason> {
        Some(self.standing.as_ref()?.stop.as_ref()?.reason)
    }

    pub(super) fn is_done(&self) -> bool {
        self.stop_reason() == Some(StopReason::Done)
    }

    pub(super) fn has_asked(&self) -> bool {
        matches!(self.stop_reason(), Some(StopReason::Blocked | StopReason::NeedsInput))
    }

    pub(super) fn is_live(&self) -> bool {
        self.standing.as_ref().is_some_and(|standing| standing.is_live)
    }

    pub(super) fn waits_for_checks(&self) -> bool {
        self.standing.as_ref().is_some_and(|standing| standing.waits_for_checks)
    }

    /// Its run's record, if it has one still.
    pub(super) fn record(&self, list: &ActiveRun) -> Result<Option<Record>> {
        let Some(standing) = &self.standing else { return Ok(None) };
        Record::read(&list.folder.with_file_name(&standing.run))
    }
}

impl Plan {
    pub(super) const KEY: &str = "plan";

    /// The tasks' own records say which have begun, since a kill may have come before the list stored that.
    pub(super) fn load(list: &ActiveRun) -> Result<Self> {
        let missing = || Error::corrupt(&list.folder.join("run.json"), "it has no tasks");
        let mut plan: Self = list.load(Self::KEY)?.ok_or_else(missing)?;
        let id = list.record().id;
        for record in Record::list(&list.context.project)?.flatten() {
            if record.list_id() != Some(&id) {
                continue;
            }
            let task_id = record.load::<String>(TASK_ID)?;
            if let Some(task) = plan.tasks.iter_mut().find(|task| Some(&task.id) == task_id.as_ref()) {
                task.standing = Some(Standing::of(&record));
            }
        }
        Ok(plan)
    }

    /// Also makes the list's totals those of its tasks.
    pub(super) fn save(&self, list: &ActiveRun) -> Result<()> {
        let spent = self.spent();
        list.update(|record| {
            record.state.insert(Self::KEY.to_owned(), serde_json::json!(self));
            record.spent.iterations = spent.iterations;
            record.spent.usage = spent.usage;
        })
    }

    pub(super) fn spent(&self) -> Spent {
        let mut total = Spent::default();
        for standing in self.tasks.iter().filter_map(|task| task.standing.as_ref()) {
            total.iterations += standing.spent.iterations;
            total.usage += standing.spent.usage;
        }
        total
    }

    pub(super) fn dependencies<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Task> {
        self.tasks.iter().filter(|other| task.depends_on.contains(&other.id))
    }

    /// The dependencies whose work is not there yet.
    pub(super) fn awaited<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Task> {
        self.dependencies(task).filter(|other| !other.is_done() && !other.waits_for_checks())
    }
}

/// Gives the checks and the model that a resume of a list names to each of its unfinished tasks.
pub(in crate::control) fn amend(list: &ActiveRun, terms: &RunOptions) -> Result<()> {
    let mut plan = Plan::load(list)?;
    for task in plan.tasks.iter_mut().filter(|task| !task.is_done() && !task.is_live()) {
        amend_job(list.context, &mut task.job, terms)?;
        let Some(record) = task.record(list)? else { continue };
        let _stopped = record.lock_stopped()?;
        if let Some(mut job) = record.load::<Job>(Job::KEY)? {
            amend_job(list.context, &mut job, terms)?;
            if !terms.checks.verify.is_empty() {
                job.contract = job.contract.with_own_checks(list.context, &task.verify);
            }
            record.save_stopped(Job::KEY, &job)?;
        }
    }
    plan.save(list)
}

fn amend_job(context: &Context, job: &mut Job, terms: &RunOptions) -> Result<()> {
    job.contract.amend(context, &terms.checks)?;
    job.contract.allow_old_failures |= context.settings.run.allow_old_failures;
    terms.model.lay_over(&mut job.model);
    Ok(())
}
