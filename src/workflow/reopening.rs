//! How a run that is done goes on. One with a branch is taken up again, and any other gets a new run.

use serde_json::json;

use super::branch_revisions::{Accepted, Pending};
use super::following::LOOKS_ONCE;
use super::in_copies::BASE;
use super::job::{Choice, Job, Revision};
use super::race_options::Race;
use super::request::Prepared;
use super::revision::whole_task;
use super::table::WorkflowSpec;
use crate::config::Context;
use crate::delivery::{Delivery, commits};
use crate::run::accepted::{ACCEPTED, PENDING};
use crate::run::{ActiveRun, Budget, NewRun, Record, RunOptions};
use crate::session;
use crate::sys::{CommitId, Error, Result};
use crate::team::Team;

/// The limits that the run had when it was first done.
const FIRST_BUDGET: &str = "first_budget";

/// What a person asks of a run when they continue it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sequel {
    pub(crate) words: Option<String>,
    pub(crate) follow: bool,
}

impl Sequel {
    /// Refuses what can't work for `record`.
    pub(crate) fn check(&self, context: &Context, record: &Record) -> Result<()> {
        if record.is_ask() {
            return Err(Error::usage(format!("{} holds the edits of a `__` call", record.id))
                .with_hint("go on with `__`, or name another run"));
        }
        let job = record.load::<Job>(Job::KEY)?;
        let will_open_one = job.as_ref().is_some_and(|job| job.delivery.pull_request.is_some());
        if self.follow && !will_open_one && !(record.is_done() && record.delivered.pull_request.is_some()) {
            return Err(Error::usage(format!("{} has no pull request to follow", record.title()))
                .with_hint("leave `--follow` out"));
        }
        if !record.is_done() {
            return Ok(());
        }
        if self.words.is_none() && record.delivered.pull_request.is_none() {
            return Err(
                Error::usage(format!("{} is already done", record.title())).with_hint(record.revise_hint())
            );
        }
        if job.is_some_and(|job| WorkflowSpec::find(&job.workflow.name).is_none_or(|spec| !spec.edits)) {
            return Err(Error::usage(format!("{} changed no code, so it can't be revised", record.id))
                .with_hint("start a new run"));
        }
        if let Some(branch) = &record.delivered.branch
            && commits::repository(context)?.find_commit(&commits::branch_ref(branch))?.is_none()
        {
            return Err(Error::usage(format!("the branch {branch} of {} is gone", record.title()))
                .with_hint("start a new run"));
        }
        Ok(())
    }

    /// Stores it in `run`. `earlier` is that run as it had stopped, or the finished run that it goes on from.
    pub(crate) fn store(&self, run: &ActiveRun, earlier: &Record, terms: &RunOptions) -> Result<()> {
        let is_same_run = run.record().id == earlier.id;
        let is_reopened = earlier.is_done() && earlier.delivered.branch.is_some();
        if is_reopened {
            let accepted = match run.load::<Accepted>(ACCEPTED)? {
                Some(accepted) => accepted,
                None => accepted_work(run, earlier)?,
            };
            run.update(|record| {
                record.delivered = earlier.delivered.clone();
                record.state.insert(ACCEPTED.to_owned(), json!(accepted));
                record.state.insert(LOOKS_ONCE.to_owned(), json!(self.words.is_none()));
                record.state.entry(FIRST_BUDGET).or_insert(json!(earlier.budget));
            })?;
        }
        if self.follow
            && let Some(mut job) = run.load::<Job>(Job::KEY)?
        {
            job.delivery.follow = true;
            run.save(Job::KEY, &job)?;
        }
        if terms.checks.allow_test_changes
            && let Some(mut pending) = run.load::<Pending>(PENDING)?
        {
            pending.protects_ci = false;
            run.save(PENDING, &pending)?;
        }
        match &self.words {
            Some(words) if is_same_run || is_reopened => run.record().tell(words),
            _ => Ok(()),
        }
    }

    /// A new loop for `earlier`, which is a finished team or has no branch.
    pub(crate) fn prepare(
        &self,
        context: &Context,
        earlier: &Record,
        terms: &RunOptions,
    ) -> Result<Prepared> {
        let mut job = match earlier.load::<Job>(Job::KEY)? {
            Some(job) => job,
            None => teams_job(context, earlier)?,
        };
        job.contract.amend(context, &terms.checks)?;
        terms.model.lay_over(&mut job.model);
        job.delivery.in_copy = job.delivery.commits;
        let task = match &self.words {
            Some(words) if earlier.delivered.branch.is_none() => {
                let author = earlier.leading_attempt()?.unwrap_or_else(|| earlier.clone());
                let revision =
                    Revision::new(&context.env, whole_task(earlier)?, words.clone(), Some(&author));
                job = revision.into_job(&job);
                words.clone()
            }
            _ => earlier.task.clone(),
        };
        let rounds =
            Budget { max_iterations: Some(context.settings.run.max_iterations), ..Budget::default() };
        let budget = terms.budget.budget().or(earlier.budget).or(rounds);
        let edits = !job.delivery.commits;
        Ok(Prepared {
            job,
            run: NewRun { mode: "ralph".to_owned(), task, budget, edits, ..NewRun::default() },
        })
    }
}

/// The limits for a run that is taken up after it was done: as much again as it had at first.
pub(crate) fn renewed_budget(record: &Record) -> Result<Budget> {
    let first = record.load(FIRST_BUDGET)?.unwrap_or(record.budget);
    let spent = record.spent;
    Ok(Budget {
        max_iterations: first.max_iterations.map(|rounds| rounds.saturating_add(spent.iterations)),
        timeout_seconds: first.timeout_seconds.map(|seconds| seconds + spent.seconds),
        max_credits: first.max_credits.map(|credits| (credits + spent.usage.credits).ceil()),
    })
}

fn accepted_work(run: &ActiveRun, earlier: &Record) -> Result<Accepted> {
    let since = match earlier.load::<CommitId>(BASE)? {
        Some(base) => Some(base),
        None => Team::find(&run.context.project, earlier.name.as_deref())?
            .manifest()?
            .and_then(|manifest| manifest.base)
            .map(|base| base.commit),
    };
    Ok(Accepted {
        detail: earlier.stop.as_ref().map(|stop| stop.detail.clone()).unwrap_or_default(),
        evidence: earlier.ending()?.and_then(|summary| summary.evidence),
        since: since.ok_or_else(|| Error::corrupt(&earlier.folder, "it names no commit to start from"))?,
        author: earlier.leader,
        heard: run.record().told()?.len(),
        answered: Vec::new(),
    })
}

fn teams_job(context: &Context, record: &Record) -> Result<Job> {
    let unknown = || {
        Error::usage(format!("{} has no record of its checks, so it can't be revised", record.title()))
            .with_hint("start a new run")
    };
    let manifest = Team::find(&context.project, record.name.as_deref())?.manifest()?.ok_or_else(unknown)?;
    let options = manifest.options.ok_or_else(unknown)?;
    if options.no_merge && manifest.branch.is_none() {
        return Err(Error::usage(format!("{} has merged nothing, so it can't be revised", record.title()))
            .with_hint("merge its branch, then start a new run"));
    }
    Ok(Job {
        workflow: Choice { name: "ralph".to_owned(), own: serde_json::Map::new() },
        model: options.model,
        role: None,
        session: session::name(context, manifest.session.as_deref(), false)?,
        permissions: context.settings.permissions,
        contract: options.contract,
        fresh: false,
        ultrawork: false,
        background: String::new(),
        attachments: Vec::new(),
        readable: Vec::new(),
        delivery: Delivery {
            commits: manifest.worktree_per_worker,
            no_commit_hooks: options.no_commit_hooks,
            branch: manifest.branch,
            pull_request: manifest.pull_request,
            issue: manifest.issue,
            ..Delivery::default()
        },
        race: Race::default(),
        revision: None,
    })
}
