//! A workflow's contract. Its baseline moves on with each piece of work that is accepted, and the evidence adds up.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde_json::json;

use super::agents::Agents;
use super::timeline::{START, Timeline};
use crate::project::trace;
use crate::run::{ActiveRun, Record, Stop, StopReason};
use crate::sys::{Error, Result};
use crate::verify::{
    Baseline, Cause, CheckRun, CheckTarget, Claim, Contract, Evidence, Expected, JudgeState, Ruling,
};

pub(super) const BASELINE: &str = "baseline";
/// When the checks began on the last work that was accepted.
pub(super) const CHECKS_BEGAN: &str = "checks_began";
const EVIDENCE: &str = "evidence";

pub(super) struct Proof<'a> {
    run: &'a ActiveRun<'a>,
    agents: &'a Agents<'a>,
    task: &'a str,
    early_check: Mutex<Option<EarlyCheck>>,
}

/// A run of the checks from before the workflow's first step. It is the baseline, if nothing changes meanwhile.
pub(super) struct EarlyCheck {
    /// Pinned by that run.
    pub(super) contract: Contract,
    pub(super) check_run: CheckRun,
    pub(super) took: Duration,
}

impl<'a> Proof<'a> {
    pub(super) fn new(agents: &'a Agents<'a>, task: &'a str) -> Self {
        Self { run: agents.run, agents, task, early_check: Mutex::default() }
    }

    pub(super) fn keep_early_check(&self, early_check: EarlyCheck) {
        *self.early_check.lock().unwrap_or_else(PoisonError::into_inner) = Some(early_check);
    }

    /// The time that the next [`Self::examine`] may be spared.
    pub(super) fn early_check_time(&self) -> Duration {
        let early_check = self.early_check.lock().unwrap_or_else(PoisonError::into_inner);
        early_check.as_ref().map_or(Duration::ZERO, |early_check| early_check.took)
    }

    fn pin(&self, contract: &mut Contract) -> Result<CheckRun> {
        let early_check = self.early_check.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(early_check) = early_check
            && early_check.contract.checks.commands == contract.checks.commands
            && early_check.check_run.tree == self.run.check_target().tree()?
        {
            contract.baseline = early_check.contract.baseline;
            return Ok(early_check.check_run);
        }
        self.run.pin(contract)
    }

    /// `terms` with the run's baseline, if it has one yet.
    pub(super) fn pinned(&self, terms: &Contract) -> Result<Contract> {
        let mut contract = terms.clone();
        contract.baseline = self.run.load(BASELINE)?.or(contract.baseline);
        contract.run_start = self.run.load(START)?;
        contract.task_list = self.agents.job.list_in(&self.run.context.project.checkout)?;
        Ok(contract)
    }

    /// The user's edits while the run was stopped are no part of the work.
    pub(super) fn update_baseline(&self, timeline: &Timeline) -> Result<()> {
        let Some(mut baseline) = self.run.load::<Baseline>(BASELINE)? else { return Ok(()) };
        baseline.tree = timeline.updated(&baseline.tree)?;
        self.run.save(BASELINE, &baseline)
    }

    /// Runs the checks. The first time, that gives the baseline.
    pub(super) fn examine(&self, contract: &mut Contract) -> Result<CheckRun> {
        let check_run = if contract.baseline.is_some() {
            contract.examine(&self.run.check_target())?
        } else {
            let check_run = self.pin(contract)?;
            self.run.save(BASELINE, &contract.baseline)?;
            self.run.show_baseline(&check_run.report);
            check_run
        };
        for result in &check_run.report.0 {
            trace::record(
                self.run.context,
                "check",
                json!({ "command": result.command, "exit_code": result.exit_code }),
            );
        }
        Ok(check_run)
    }

    /// Takes the baseline, unless the run has one.
    pub(super) fn pin_once(&self) -> Result<()> {
        let mut contract = self.pinned(&self.agents.job.contract)?;
        if contract.baseline.is_none() {
            self.examine(&mut contract)?;
        }
        Ok(())
    }

    pub(super) fn rule(
        &self,
        contract: &Contract,
        check_run: &CheckRun,
        claim: Option<&Claim>,
        judge_state: &mut JudgeState,
    ) -> Result<Ruling, Stop> {
        contract.judge(&self.run.check_target(), check_run, claim, judge_state, &mut |question| {
            self.agents.review(question)
        })
    }

    /// Makes the trial's tree the baseline for what follows. A new failing test comes with no evidence.
    pub(super) fn accept(
        &self,
        contract: &mut Contract,
        check_run: &CheckRun,
        evidence: Option<Evidence>,
    ) -> Result<()> {
        contract.advance(&self.run.check_target(), check_run)?;
        self.run.save(CHECKS_BEGAN, &check_run.began)?;
        evidence.map_or(Ok(()), |evidence| self.add_evidence(evidence))?;
        self.run.save(BASELINE, &contract.baseline)
    }

    pub(super) fn add_evidence(&self, evidence: Evidence) -> Result<()> {
        self.run.save(EVIDENCE, &evidence.following(self.run.load(EVIDENCE)?))
    }

    /// For changes that were accepted with no evidence of their own.
    pub(super) fn add_files(&self, files: &[String]) -> Result<(), Stop> {
        let mut evidence = self.evidence()?;
        evidence.files_changed.extend_from_slice(files);
        evidence.files_changed.sort();
        evidence.files_changed.dedup();
        Ok(self.run.save(EVIDENCE, &evidence)?)
    }

    /// For a workflow whose own reviewers have approved all of its work.
    pub(super) fn add_approval(&self, findings: Vec<String>) -> Result<(), Stop> {
        let mut evidence = self.evidence()?;
        evidence.approve(findings);
        Ok(self.run.save(EVIDENCE, &evidence)?)
    }

    /// Whether work that changed a file has been accepted.
    pub(super) fn has_changes(&self) -> Result<bool> {
        Ok(self.accepted()?.is_some_and(|evidence| !evidence.files_changed.is_empty()))
    }

    pub(super) fn accepted(&self) -> Result<Option<Evidence>> {
        self.run.load(EVIDENCE)
    }

    /// For all the work so far.
    pub(super) fn evidence(&self) -> Result<Evidence, Stop> {
        self.run.load(EVIDENCE)?.map_or_else(|| self.prove(), Ok)
    }

    /// Judges the tree as it is, for a workflow whose last edit or check may lie before a resume.
    pub(super) fn prove(&self) -> Result<Evidence, Stop> {
        self.prove_claim(&Claim { task: self.task, answer: "", expected: Expected::PassingChecks })
    }

    /// No agent is there to hear an objection or a refusal, so either is a stop.
    pub(super) fn prove_claim(&self, claim: &Claim) -> Result<Evidence, Stop> {
        let mut contract = self.pinned(&self.agents.job.contract)?;
        let check_run = self.examine(&mut contract)?;
        match self.rule(&contract, &check_run, Some(claim), &mut JudgeState::after(true))? {
            Ruling::Done(evidence) => self.accept(&mut contract, &check_run, Some(*evidence))?,
            Ruling::Stop(halt) => return Err(halt.into()),
            Ruling::Again(feedback) if feedback.cause == Cause::Refusal => {
                return Err(Stop::new(StopReason::NotApproved, feedback.remarks));
            }
            Ruling::Again(_) => {
                return Err(Stop::new(
                    StopReason::ChecksFailed,
                    format!("on the final tree, {}", check_run.report.describe()),
                )
                .with_hint("fix it, perhaps with `omghc ultraqa`, then run `omghc continue`"));
            }
        }
        self.evidence()
    }
}

/// That of an attempt which is done.
pub(super) fn evidence_of(attempt: &Record) -> Result<Evidence> {
    attempt
        .load(EVIDENCE)?
        .ok_or_else(|| Error::corrupt(&attempt.folder.join("run.json"), "it has no evidence"))
}
