//! What tasks must pass on the bench, where only their commits count: the commit hooks, then the checks.

use std::collections::HashMap;

use super::Crew;
use super::held::{HeldTask, Setback};
use super::queue::{Entry, Link};
use crate::catalog::prompt;
use crate::sys::{ErrorKind, Result, text};
use crate::team::git::{BENCH, Repo, Worktree};
use crate::verify::{
    CheckResult, Checks, Claim, Contract, Evidence, Halt, Report, Ruling, Site, Standing, Trial,
};

const RESULTS_KEPT: usize = 64;

pub(super) struct Gate<'a> {
    pub(super) crew: &'a Crew<'a>,
    pub(super) repo: &'a Repo,
    /// By tree and command, so that no check runs twice on one tree. A failure goes once it is laid at one task's door.
    results: HashMap<(String, String), CheckResult>,
}

impl<'a> Gate<'a> {
    pub(super) fn new(crew: &'a Crew<'a>, repo: &'a Repo) -> Self {
        Self { crew, repo, results: HashMap::new() }
    }

    pub(super) fn bench(&self) -> Result<Worktree<'a>> {
        let bench = self.repo.worktree(BENCH);
        self.crew.prepare(&bench).map(|()| bench)
    }

    /// Makes the entry one commit on top of `parent`, and returns that.
    pub(super) fn link(&self, entry: &mut Entry, parent: &str) -> Result<String, Setback> {
        let (crew, repo, job) = (self.crew, self.repo, &entry.job);
        job.stored()?;
        if let Some(link) = entry.link.as_ref().filter(|link| link.parent == parent) {
            return Ok(link.commit.clone());
        }
        let tree = repo.merged_tree(parent, &entry.work)?.ok_or(Setback::Overtaken)?;
        let commit = if repo.have_same_tree(parent, &tree)? {
            parent.to_owned()
        } else if crew.hooks.is_empty() {
            crew.commit(repo, &tree, &[parent], &job.message())?
        } else {
            let work = repo.commit(&tree, &[parent], "Before the hooks", false)?;
            let (tree, message) = self.run_hooks(job, &self.bench()?, parent, &work)?;
            crew.commit(repo, &tree, &[parent], &message)?
        };
        entry.link = Some(Link { parent: parent.to_owned(), commit: commit.clone() });
        Ok(commit)
    }

    /// Holds the last commit of a chain against the team's branch. Only for one task does a setback say why.
    pub(super) fn judge(&mut self, batch: &[Entry]) -> Result<Evidence, Setback> {
        let (crew, head) = (self.crew, batch.last().map_or("", Entry::head));
        let mut site = crew.site_at(self.repo, BENCH, head);
        site.is_announced = false;
        let own: Vec<_> = batch.iter().flat_map(|entry| crew.own_checks(&entry.job.task)).collect();
        let mut contract = crew
            .contract_at_tip(self.repo, &crew.options.contract.checks)?
            .with_own_checks(crew.run.context, &own);
        contract.is_interim = true;
        let trial = self.try_once(batch, &contract, &site)?;
        if let [entry] = batch {
            self.results.retain(|(tree, _), result| *tree != trial.tree || result.passed);
            return self.judge_alone(entry, contract, &site, trial);
        }

        // A reviewer must not take what one task calls for as leave for another.
        let claim = Claim { task: "", answer: "" };
        let ruling = contract
            .judge(&site, &trial, Some(&claim), &mut Standing::default(), &mut |_| Err(Setback::Overtaken));
        if let Ok(Ruling::Done(evidence)) = ruling {
            return Ok(contract.advance(&site, &trial).map(|()| *evidence)?);
        }

        Err(ruling.err().unwrap_or(Setback::Overtaken))
    }

    /// Runs those of the checks that have not been run on this tree.
    fn try_once(&mut self, batch: &[Entry], contract: &Contract, site: &dyn Site) -> Result<Trial, Setback> {
        let (crew, tree) = (self.crew, site.tree()?);
        let keyed = |report: Report| {
            report.0.into_iter().map(|result| ((tree.clone(), result.command.clone()), result))
        };
        let mut trial = crew.contract_at_tip(self.repo, &crew.options.contract.checks)?.recall(site)?;
        if self.results.len() > RESULTS_KEPT {
            self.results.retain(|(other, _), _| *other == tree);
        }
        if trial.tree == tree {
            self.results.extend(keyed(trial.report.clone()));
        }
        let mut rest = contract.clone();
        rest.checks.commands.retain(|command| !self.results.contains_key(&(tree.clone(), command.clone())));
        if !rest.checks.is_empty() {
            for entry in batch {
                entry.job.log(&format!("running the checks, on {}", text::count(batch.len(), "task")));
            }
            trial = startable(rest.try_once(site))?;
            self.results.extend(keyed(trial.report.clone()));
        }
        let known = contract
            .checks
            .commands
            .iter()
            .filter_map(|command| self.results.get(&(tree.clone(), command.clone())).cloned());
        (trial.report, trial.tree) = (Report(known.collect()), tree);
        Ok(trial)
    }

    fn judge_alone(
        &self,
        entry: &Entry,
        mut contract: Contract,
        site: &dyn Site,
        trial: Trial,
    ) -> Result<Evidence, Setback> {
        let (crew, task) = (self.crew, &entry.job.task);
        let trial = startable(contract.confirm(site, trial))?;
        let asked = format!(
            "{}\n\n{}\n\n{}",
            task.subject,
            task.description,
            text::abridge(&crew.manifest().goal, 4000)
        );
        let claim = Claim { task: asked.trim_end(), answer: task.handoff.as_deref().unwrap_or_default() };
        let mut standing = Standing::after(task.needs_review);
        let review = &mut |question: &str| {
            let bench = self.bench()?;
            bench.detach_at(entry.head())?;
            crew.ask_reviewer(&bench.dir, question)
        };
        match contract.judge(site, &trial, Some(&claim), &mut standing, review)? {
            Ruling::Done(evidence) => Ok(contract.advance(site, &trial).map(|()| *evidence)?),
            Ruling::Stop(Halt::NeedsReview(detail) | Halt::Stalled(detail, _)) => {
                Err(Setback::Guarded(detail))
            }
            Ruling::Again { label, remarks } if standing.warned => {
                Err(Setback::Guarded(format!("{label}\n\n{remarks}")))
            }
            Ruling::Again { .. } => Err(checks_failed(&trial.report, &entry.own_files)),
        }
    }

    /// Returns the tree and the message as the hooks leave them.
    fn run_hooks(
        &self,
        job: &HeldTask,
        bench: &Worktree,
        parent: &str,
        work: &str,
    ) -> Result<(String, String), Setback> {
        job.log("running the commit hooks");
        let shell = &|line: &str| self.crew.run_in(bench, &self.crew.options.contract.checks.at_root(line));
        startable(bench.pass_hooks(&job.branch, [parent, work], &job.message(), shell))?
            .map_err(|refusal| Setback::Failed(refusal.into_text()))
    }
}

impl HeldTask<'_> {
    pub(super) fn pass_own_checks_in_place(&self) -> Result<(), Setback> {
        let checks = Checks {
            commands: self.crew.own_checks(&self.task),
            ..self.crew.options.contract.checks.clone()
        };
        let report = startable(self.crew.run.site().run(&checks))?;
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
