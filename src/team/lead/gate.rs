//! What tasks must pass on the bench, where only their commits count: the commit hooks, then the checks.

use std::collections::HashMap;

use super::Crew;
use super::held::{HeldTask, Setback};
use super::queue::{Entry, Link};
use crate::catalog::prompt;
use crate::sys::{ErrorKind, Result, text};
use crate::team::git::{BENCH, Repo, Worktree};
use crate::verify::{Checks, Claim, Contract, Evidence, Halt, Report, Ruling, Site, Standing, Trial};

pub(super) struct Gate<'a> {
    pub(super) crew: &'a Crew<'a>,
    pub(super) repo: &'a Repo,
    /// By tree and commands, until they are accepted or laid at one task's door.
    trials: HashMap<(String, Vec<String>), Trial>,
}

impl<'a> Gate<'a> {
    pub(super) fn new(crew: &'a Crew<'a>, repo: &'a Repo) -> Self {
        Self { crew, repo, trials: HashMap::new() }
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
        let key = (site.tree()?, contract.checks.commands.clone());
        let trial = match self.trials.remove(&key) {
            Some(trial) => trial,
            None if head == crew.tip() && own.is_empty() => contract.recall(&site)?,
            None => {
                for entry in batch {
                    entry.job.log(&format!("running the checks, on {}", text::count(batch.len(), "task")));
                }
                startable(contract.try_once(&site))?
            }
        };
        if let [entry] = batch {
            return self.judge_alone(entry, contract, &site, trial);
        }

        // A reviewer must not take what one task calls for as leave for another.
        let claim = Claim { task: "", answer: "" };
        let ruling = contract
            .judge(&site, &trial, Some(&claim), &mut Standing::default(), &mut |_| Err(Setback::Overtaken));
        if let Ok(Ruling::Done(evidence)) = ruling {
            return Ok(contract.advance(&site, &trial).map(|()| *evidence)?);
        }
        self.trials.insert(key, trial);
        Err(ruling.err().unwrap_or(Setback::Overtaken))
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
        let shell = &|line: &str| self.crew.run_in(bench, &self.crew.at_root(line));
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
