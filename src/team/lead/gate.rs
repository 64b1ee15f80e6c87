//! What tasks must pass in the check copy, where only their commits count: the commit hooks, then the checks.

use std::collections::HashMap;

use super::held::{HeldTask, Setback};
use super::queue::{Entry, Link};
use super::reviews::Reviews;
use super::{Crew, task_review};
use crate::catalog::prompt;
use crate::delivery::{HookCopy, NewCommit, Shell, commits};
use crate::sys::{CommitId, ErrorKind, Git, Result, TreeId, text};
use crate::team::git::{CHECK_COPY, Repo, WorkerCopy};
use crate::verify::review::InspectedWork;
use crate::verify::{
    Cause, CheckResult, CheckRun, CheckTarget, Checks, Claim, Contract, Expected, Feedback, Inspection,
    JudgeState, Report, Ruling,
};

const RESULTS_KEPT: usize = 64;

pub(super) struct Gate<'r, 'a> {
    pub(super) crew: &'a Crew<'a>,
    pub(super) repo: &'a Repo,
    pub(super) reviews: &'r Reviews<'a>,
    /// By tree and command, so that no check runs twice on one tree. A failure goes once it is laid at one task's door.
    results: HashMap<(TreeId, String), CheckResult>,
}

impl<'r, 'a> Gate<'r, 'a> {
    pub(super) fn new(crew: &'a Crew<'a>, repo: &'a Repo, reviews: &'r Reviews<'a>) -> Self {
        Self { crew, repo, reviews, results: HashMap::new() }
    }

    pub(super) fn check_copy(&self) -> Result<WorkerCopy<'a>> {
        let check_copy = self.repo.worker_copy(CHECK_COPY);
        self.crew.prepare(&check_copy).map(|()| check_copy)
    }

    /// Makes the entry one commit on top of `parent`, and returns that.
    pub(super) fn link(&self, entry: &mut Entry, parent: &CommitId) -> Result<CommitId, Setback> {
        let (crew, repo, job) = (self.crew, self.repo, &entry.job);
        job.stored()?;
        if let Some(link) = entry.link.as_ref().filter(|link| link.parent == *parent) {
            return Ok(link.commit.clone());
        }
        let tree = repo.merged_tree(parent, &entry.work)?.ok_or(Setback::Overtaken)?;
        let mut commit = if repo.have_same_tree(parent, &tree)? {
            parent.to_owned()
        } else {
            let new = NewCommit { tree: &tree, parent, message: &job.message() };
            startable(crew.committer().commit(&new, &TaskHookCopy { gate: self, job }, &crew.run.cancel))?
                .map_err(|refusal| Setback::Failed(refusal.into_text()))?
        };
        if let Some(branch) = &job.task.merges
            && !repo.contains(parent, branch)?
        {
            let message =
                if commit == *parent { job.message() } else { commits::message_of(&repo.git, &commit)? };
            commit = crew.committer().sign(&commit, &[parent, branch], &message, &crew.run.cancel)?;
        }
        entry.link = Some(Link { parent: parent.to_owned(), commit: commit.clone() });
        Ok(commit)
    }

    /// Holds the last commit of a chain against the commit `base`. Only for one task does a setback say why.
    pub(super) fn inspect(&mut self, batch: &[Entry], base: &CommitId) -> Result<InspectedWork, Setback> {
        let (crew, head) = (self.crew, batch.last().map_or(base, Entry::head));
        let mut check_target = crew.check_target_at(self.repo, CHECK_COPY, head);
        check_target.is_announced = false;
        let mut own: Vec<_> = batch.iter().flat_map(|entry| crew.own_checks(&entry.job.task)).collect();
        if batch.iter().any(|entry| entry.job.task.merges.is_some()) {
            own.extend(self.checks_of_branches_in(base)?);
        }
        let teams = crew.contract_at(self.repo, base, &crew.options.contract.checks)?;
        let mut contract = teams.clone().with_own_checks(crew.run.context, &own);
        contract.is_interim = true;
        let mut check_run = self.try_once(batch, teams.recall(&check_target)?, &contract, &check_target)?;
        let work = if let [entry] = batch {
            self.results.retain(|(tree, _), result| *tree != check_run.tree || result.passed);
            check_run = startable(contract.confirm(&check_target, check_run))?;
            inspect_alone(entry, &contract, &check_target, &check_run)?
        } else {
            let claim = Claim { task: "", answer: "", expected: Expected::Changes };
            match contract.inspect(&check_target, &check_run, Some(&claim), &mut JudgeState::default())? {
                // A reviewer must not take what one task calls for as leave for another.
                Inspection::Passed(work) if !work.has_questions() => *work,
                _ => return Err(Setback::Overtaken),
            }
        };
        contract.advance(&check_target, &check_run)?;
        Ok(work)
    }

    /// A later branch must not break what an earlier one was held to.
    fn checks_of_branches_in(&self, base: &CommitId) -> Result<Vec<String>> {
        let mut checks = Vec::new();
        for task in self.crew.team.tasks()? {
            let task = task?;
            if let Some(branch) = &task.merges
                && self.repo.contains(base, branch)?
            {
                checks.extend(self.crew.own_checks(&task));
            }
        }
        Ok(checks)
    }

    /// Runs those of the checks that have not been run on this tree. `trial` is that of the base.
    fn try_once(
        &mut self,
        batch: &[Entry],
        mut check_run: CheckRun,
        contract: &Contract,
        check_target: &dyn CheckTarget,
    ) -> Result<CheckRun, Setback> {
        let tree = check_target.tree()?;
        let keyed = |report: Report| {
            report.0.into_iter().map(|result| ((tree.clone(), result.command.clone()), result))
        };

        if self.results.len() > RESULTS_KEPT {
            self.results.retain(|(other, _), _| *other == tree);
        }
        if check_run.tree == tree {
            self.results.extend(keyed(check_run.report.clone()));
        }
        let mut rest = contract.clone();
        rest.checks.commands.retain(|command| !self.results.contains_key(&(tree.clone(), command.clone())));
        if !rest.checks.is_empty() {
            for entry in batch {
                entry.job.log(&format!("running the checks, on {}", text::count(batch.len(), "task")));
            }
            check_run = startable(rest.try_once(check_target))?;
            self.results.extend(keyed(check_run.report.clone()));
        }
        let known = contract
            .checks
            .commands
            .iter()
            .filter_map(|command| self.results.get(&(tree.clone(), command.clone())).cloned());
        (check_run.report, check_run.tree) = (Report(known.collect()), tree);
        Ok(check_run)
    }
}

/// The check copy, on a task's branch.
struct TaskHookCopy<'g> {
    gate: &'g Gate<'g, 'g>,
    job: &'g HeldTask<'g>,
}

impl HookCopy for TaskHookCopy<'_> {
    fn at(&self, commit: &CommitId, work: &mut dyn FnMut(&Git, Shell) -> Result<()>) -> Result<()> {
        let (crew, copy) = (self.gate.crew, self.gate.check_copy()?);
        self.job.log("running the commit hooks");
        copy.check_out(&["-B", &self.job.branch, commit])?;
        work(&copy.git, &|line| crew.run_in(&copy, &crew.options.contract.checks.at_root(line)))
    }
}

impl HeldTask<'_> {
    pub(super) fn pass_own_checks_in_place(&self) -> Result<(), Setback> {
        let checks = Checks {
            commands: self.crew.own_checks(&self.task),
            ..self.crew.options.contract.checks.clone()
        };
        let report = startable(self.crew.run.check_target().run(&checks))?;
        if report.passed() { Ok(()) } else { Err(checks_failed(&report, &[])) }
    }

    fn message(&self) -> String {
        let task = &self.task;
        let own = [text::one_line(&task.subject, 100), task.handoff.clone().unwrap_or_default()];
        let mut parts = task.commit_message.clone().map_or(own.to_vec(), |asked| vec![asked]);
        parts.retain(|part| !part.is_empty());
        format!(
            "{}\n\nOmghc-Task: {}/{}\n",
            text::printable(&parts.join("\n\n")),
            self.crew.team.name,
            task.id
        )
    }
}

fn inspect_alone(
    entry: &Entry,
    contract: &Contract,
    check_target: &dyn CheckTarget,
    check_run: &CheckRun,
) -> Result<InspectedWork, Setback> {
    let job = &entry.job;
    match contract.inspect(check_target, check_run, Some(&job.claim("")?), &mut job.judge_state())? {
        Inspection::Passed(work) => Ok(*work),
        Inspection::Refused(Ruling::Again(Feedback { cause: Cause::ChecksFail, .. })) => {
            Err(checks_failed(&check_run.report, &entry.own_files))
        }
        Inspection::Refused(ruling) => Err(task_review::setback(ruling)),
    }
}

fn checks_failed(report: &Report, own_files: &[String]) -> Setback {
    let own = text::one_line(&own_files.join(", "), 1000);
    let own = if own.is_empty() { own } else { prompt!("team/own-files", files = own) };
    Setback::Failed(prompt!(
        "team/checks-failed",
        failing = report.failing(),
        failures = report.feedback(),
        own = own
    ))
}

/// A command could start before, so the task has broken it if it can't now.
fn startable<T>(ran: Result<T>) -> Result<T, Setback> {
    ran.map_err(|error| {
        if error.kind() == ErrorKind::CheckUnusable {
            Setback::Failed(error.to_string())
        } else {
            error.into()
        }
    })
}
