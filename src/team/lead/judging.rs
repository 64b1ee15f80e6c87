//! A team's side of the judge. Each task is held against the team's branch as it was just before.

use std::path::{Path, PathBuf};

use super::crew::Crew;
use crate::config::Context;
use crate::copilot::Driver;
use crate::run::{RunEvent, Stop};
use crate::sys::{CommitId, Result, TreeId, text};
use crate::team::git::Repo;
use crate::verify::review::{self, Verdict};
use crate::verify::{Baseline, CheckTarget, Checks, Contract, Report};
use crate::workspace::Snapshots;

/// A commit, to be checked in one of the leader's copies.
pub(super) struct CommitTarget<'a> {
    crew: &'a Crew<'a>,
    repo: &'a Repo,
    copy: &'static str,
    commit: CommitId,
    store: PathBuf,
    snapshots: Snapshots,
    /// A worker shows its own activity instead.
    pub(super) is_announced: bool,
}

impl Crew<'_> {
    pub(super) fn check_target_at<'s>(
        &'s self,
        repo: &'s Repo,
        copy: &'static str,
        commit: &CommitId,
    ) -> CommitTarget<'s> {
        let (context, store) = (self.run.context, self.judge_store());
        let snapshots = Snapshots::new(&context.env, &context.project.checkout, &store);
        CommitTarget {
            crew: self,
            repo,
            copy,
            commit: commit.to_owned(),
            store,
            snapshots,
            is_announced: true,
        }
    }

    pub(super) fn judge_store(&self) -> PathBuf {
        self.team.dir.join("judge")
    }

    /// The team's contract with a commit of its branch as the baseline. Only the failures from the team's start are old.
    pub(super) fn contract_at(&self, repo: &Repo, commit: &CommitId, checks: &Checks) -> Result<Contract> {
        let mut contract = self.options.contract.clone();
        contract.checks = checks.clone();
        contract.baseline = Some(Baseline::at(repo.tree_of(commit)?));
        contract.run_start = Some(repo.tree_of(&self.base()?.commit)?);
        if contract.allow_old_failures {
            let results = contract
                .first_report(&self.check_target_at(repo, crate::team::git::CHECK_COPY, commit))?
                .unwrap_or_default()
                .results();
            let first = &self.manifest().first_failing_tests;
            contract.allow_old_failures = results.failing().all(|(name, _)| first.contains(name));
        }
        Ok(contract)
    }

    /// A fresh agent that can only read, in `dir`.
    pub(super) fn ask_reviewer(
        &self,
        task_id: Option<&str>,
        dir: &Path,
        question: &str,
    ) -> Result<Verdict, Stop> {
        let role = self.catalog.role(review::ROLE, &mut drop)?;
        let ask = || {
            let mut turn = self.run.new_turn(Driver::Team, &role.model(&self.options.model));
            review::restrict(&mut turn);
            dir.clone_into(&mut turn.dir);
            let prompt = text::paragraphs(&[&review::instructions(&role), question]);
            self.run.turn_for(&turn, &prompt, Verdict::parse)
        };
        // One crash should not end a team that nobody is watching.
        let verdict = ask().or_else(|stop| if stop.is_transient() { ask() } else { Err(stop) })?;
        self.run.emit(&RunEvent::of_review(review::ROLE, task_id, &verdict));
        Ok(verdict)
    }
}

impl CommitTarget<'_> {
    fn run_at(&self, checks: &Checks, commit: &CommitId) -> Result<Report> {
        if checks.is_empty() {
            return Ok(Report::default());
        }
        let copy = self.repo.worker_copy(self.copy);
        self.crew.prepare(&copy)?;
        copy.detach_at(commit)?;
        let report = self.crew.run_announcing(&copy, checks, &|command, line| {
            if self.is_announced || line.is_some() {
                self.crew.run.show_check(command, line);
            }
        })?;
        Ok(report.requiring_tests(checks))
    }
}

impl CheckTarget for CommitTarget<'_> {
    fn context(&self) -> &Context {
        self.crew.run.context
    }

    fn snapshots(&self) -> &Snapshots {
        &self.snapshots
    }

    fn store(&self) -> &Path {
        &self.store
    }

    fn tree(&self) -> Result<TreeId> {
        self.repo.tree_of(&self.commit)
    }

    fn run(&self, checks: &Checks) -> Result<Report> {
        self.run_at(checks, &self.commit)
    }

    fn run_on(&self, checks: &Checks, tree: &TreeId, _without: &[String]) -> Result<Report> {
        let tip = self.crew.tip();
        let commit = if self.repo.tree_of(&tip)? == *tree {
            tip
        } else {
            self.repo.commit(tree, &[&tip], "The original tests")?
        };
        self.run_at(checks, &commit)
    }
}
