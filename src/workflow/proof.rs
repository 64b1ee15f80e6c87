//! A workflow's contract. Its baseline moves on with each piece of work that is accepted, and the evidence adds up.

use serde_json::json;

use super::cast::Cast;
use super::timeline::Timeline;
use crate::project::trace;
use crate::run::Record;
use crate::run::{ActiveRun, Stop, StopReason};
use crate::sys::Error;
use crate::sys::Result;
use crate::verify::{Baseline, Claim, Contract, Evidence, Ruling, Standing, Trial, review};

pub(super) const BASELINE: &str = "baseline";
const EVIDENCE: &str = "evidence";

pub(super) struct Proof<'a> {
    run: &'a ActiveRun<'a>,
    cast: &'a Cast<'a>,
    task: &'a str,
}

impl<'a> Proof<'a> {
    pub(super) fn new(cast: &'a Cast<'a>, task: &'a str) -> Self {
        Self { run: cast.run, cast, task }
    }

    /// `terms` with the run's baseline, if it has one yet.
    pub(super) fn pinned(&self, terms: &Contract) -> Result<Contract> {
        let mut contract = terms.clone();
        contract.baseline = self.run.load(BASELINE)?.or(contract.baseline);
        Ok(contract)
    }

    /// The user's edits while the run was stopped are no part of the work.
    pub(super) fn update_baseline(&self, timeline: &Timeline) -> Result<()> {
        let Some(mut baseline) = self.run.load::<Baseline>(BASELINE)? else { return Ok(()) };
        baseline.tree = timeline.updated(&baseline.tree)?;
        self.run.save(BASELINE, &baseline)
    }

    /// Runs the checks. The first time, that gives the baseline.
    pub(super) fn examine(&self, contract: &mut Contract) -> Result<Trial> {
        let trial = if contract.baseline.is_some() {
            contract.examine(&self.run.site())?
        } else {
            let trial = contract.pin(&self.run.site())?;
            self.run.save(BASELINE, &contract.baseline)?;
            self.run.show_baseline(&trial.report);
            trial
        };
        for result in &trial.report.0 {
            trace::record(
                &self.run.context.project,
                "check",
                json!({ "command": result.command, "exit_code": result.exit_code }),
            );
        }
        Ok(trial)
    }

    /// Takes the baseline, unless the run has one.
    pub(super) fn pin_once(&self) -> Result<()> {
        let mut contract = self.pinned(&self.cast.job.contract)?;
        if contract.baseline.is_none() {
            self.examine(&mut contract)?;
        }
        Ok(())
    }

    pub(super) fn rule(
        &self,
        contract: &Contract,
        trial: &Trial,
        claim: Option<&Claim>,
        standing: &mut Standing,
    ) -> Result<Ruling, Stop> {
        contract.judge(&self.run.site(), trial, claim, standing, &mut |question| {
            self.cast.ask_reviewer(review::ROLE, question)
        })
    }

    /// Makes the trial's tree the baseline for what follows. A new failing test comes with no evidence.
    pub(super) fn accept(
        &self,
        contract: &mut Contract,
        trial: &Trial,
        evidence: Option<Evidence>,
    ) -> Result<()> {
        contract.advance(&self.run.site(), trial)?;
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

    /// For all the work so far.
    pub(super) fn evidence(&self) -> Result<Evidence, Stop> {
        self.run.load(EVIDENCE)?.map_or_else(|| self.prove(), Ok)
    }

    /// Judges the tree as it is, for a workflow whose last edit or check may lie before a resume.
    pub(super) fn prove(&self) -> Result<Evidence, Stop> {
        let mut contract = self.pinned(&self.cast.job.contract)?;
        let trial = self.examine(&mut contract)?;
        // No agent is there to hear an objection.
        match self.rule(
            &contract,
            &trial,
            Some(&Claim { task: self.task, answer: "" }),
            &mut Standing::after(true),
        )? {
            Ruling::Done(evidence) => self.accept(&mut contract, &trial, Some(*evidence))?,
            Ruling::Stop(halt) => return Err(halt.into()),
            Ruling::Again { .. } => {
                return Err(Stop::new(
                    StopReason::ChecksFailed,
                    format!("on the final tree, {}", trial.report.account()),
                )
                .with_hint("mend it, perhaps with `omghc ultraqa`, then run `omghc continue`"));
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
