//! The loop: a turn, then omghc's own checks, then the failure into the next turn.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Flow;
use super::flow::paragraphs;
use super::judge::Judgement;
use crate::catalog::prompt;
use crate::copilot::reply;
use crate::project::trace;
use crate::run::{RunEvent, Spent, Stop, StopReason};
use crate::sys::{Result, fs, text};
use crate::verify::{Baseline, Claim, Contract, Report, Ruling, Standing};

const STALLED_AFTER: u32 = 3;
const PROGRESS_BYTES: u64 = 8 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Until {
    /// The agent declares the work done, and the checks pass.
    Promised,
    /// The checks pass. If they already do, no model is called.
    Green,
    /// The agent has had a turn, and the checks pass.
    WorkedAndGreen,
    /// A new test makes the checks fail.
    Red,
}

/// What one series of rounds is for.
pub(super) struct Objective<'a> {
    /// Where its progress is stored in the run.
    pub(super) key: &'a str,
    pub(super) brief: String,
    pub(super) role: &'a str,
    pub(super) until: Until,
    pub(super) contract: Contract,
    /// Whether a read-only agent looks for the cause before each turn.
    pub(super) diagnose: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    /// The tree before the first round.
    pub(super) base: String,
    /// The tree and the checks' fingerprint after the last round's checks, which may write files of their own.
    pub(super) tree: String,
    failure: String,
    /// What the next turn hears, besides the checks' output.
    remarks: String,
    /// How many rounds in a row have changed nothing.
    still: u32,
    #[serde(flatten)]
    pub(super) standing: Standing,
    /// The pending answer has stopped the run for a review.
    pub(super) awaits_person: bool,
    /// The answer of a turn that is not judged yet.
    pending: Option<String>,
    /// Copilot's record of the last turn.
    pub(super) transcript: PathBuf,
    /// The answer that was accepted.
    result: Option<String>,
}

impl Flow<'_> {
    /// An objective with the job's role and contract.
    pub(super) fn objective<'a>(&'a self, key: &'a str, brief: String, until: Until) -> Objective<'a> {
        Objective {
            key,
            brief,
            role: self.main_role("executor"),
            until,
            contract: self.job.contract.clone(),
            diagnose: false,
        }
    }

    /// Runs rounds until the objective is met, and gives the agent's last answer.
    pub(super) fn converge(&self, objective: &Objective) -> Result<String, Stop> {
        let mut progress: Progress = self.run.load(objective.key)?.unwrap_or_default();
        let mut contract = self.pinned(&objective.contract)?;
        if !progress.base.is_empty() {
            progress.base = self.updated(&progress.base)?;
            progress.tree = self.updated(&progress.tree)?;
            self.run.save(objective.key, &progress)?;
            // Release 1.0.0 stored no other.
            contract.baseline.get_or_insert_with(|| Baseline::at(progress.base.clone()));
        }
        let mut report = Report::default();
        // Also after a resume, since the tree may have changed by hand.
        if progress.pending.is_none() {
            let trial = self.examine(&mut contract)?;
            let passes = contract.passes(&self.run.site(), &trial)?;
            if let Some(result) = progress.result.take().filter(|_| passes != (objective.until == Until::Red))
            {
                return Ok(result);
            }
            if progress.base.is_empty() {
                progress.base = self.checkpoints.hold(trial.tree.clone())?;
                progress.tree.clone_from(&progress.base);
                progress.failure = trial.report.fingerprint();
                self.run.save(objective.key, &progress)?;
            }
            let claim = Claim { task: &objective.brief, answer: "" };
            if objective.until == Until::Green
                && passes
                && let Ruling::Done(evidence) =
                    self.rule(&contract, &trial, Some(&claim), &mut Standing::default())?
            {
                return Ok(self.accept(&mut contract, &trial, Some(*evidence)).map(|()| String::new())?);
            }
            report = trial.report;
        }
        loop {
            let before = self.run.spent();
            if progress.pending.is_none() {
                self.take_turn(objective, &mut progress, &report)?;
            }
            let ended = self.settle_round(objective, &mut contract, &mut progress, before);
            self.run.save(objective.key, &progress)?;
            report = ended?;
            if let Some(result) = progress.result {
                return Ok(result);
            }
        }
    }

    fn take_turn(&self, objective: &Objective, progress: &mut Progress, report: &Report) -> Result<(), Stop> {
        let round = self.begin_round()?;
        let mut failures = report.feedback();
        if objective.diagnose && !report.passed() {
            let diagnosis = self.reader("debugger")?.say(&prompt!(
                "workflow/diagnose",
                task = objective.brief,
                failures = failures
            ))?;
            failures = prompt!("workflow/diagnosed", failures = failures, diagnosis = diagnosis);
        }
        let (opening, rules) = (self.opening()?, self.rules(objective));
        let rest =
            paragraphs(&[&prompt!("workflow/next-round"), &failures, &progress.remarks, &self.news()?]);
        let prompt = paragraphs(&[
            &opening,
            &prompt!("workflow/task", task = objective.brief),
            &rules,
            &failures,
            &progress.remarks,
            &self.hear()?,
        ]);
        let agent = self.agent(objective.role)?;
        let mut agent = if self.job.fresh { agent } else { agent.remembered(objective.key)? };
        let answer = agent.go_on(&prompt, &rest)?;

        let notes =
            format!("## Round {round}\n\n{}\n\n", text::abridge(&reply::without_marks(&answer), 3000));
        fs::append(&self.run.folder.join("progress.md"), &notes)?;
        self.run.emit(&RunEvent::Reply { text: text::abridge(&answer, 3000) });
        progress.pending = Some(answer);
        progress.transcript = agent.transcript();
        Ok(self.count_round(objective.key, progress)?)
    }

    /// How to work, and with `--fresh` what earlier rounds did.
    fn opening(&self) -> Result<String> {
        let mut parts = Vec::new();
        if self.job.ultrawork {
            parts.push(self.catalog.skill("ultrawork", &mut |warning| self.run.notice(warning))?.render(""));
        }
        if self.job.fresh {
            let file = self.run.folder.join("progress.md");
            parts.push(prompt!(
                "workflow/fresh",
                file = file.display(),
                notes = text::fenced(&fs::read_tail(&file, PROGRESS_BYTES)?)
            ));
        }
        Ok(parts.join("\n\n"))
    }

    fn rules(&self, objective: &Objective) -> String {
        let commands: Vec<_> =
            self.job.contract.checks.commands.iter().map(|command| format!("`{command}`")).collect();
        let checks = if commands.is_empty() {
            prompt!("workflow/no-checks")
        } else {
            prompt!("workflow/checks", commands = commands.join(", "), rules = objective.contract.rules())
        };
        match objective.until {
            Until::Promised => {
                paragraphs(&[&checks, &prompt!("workflow/promise"), &prompt!("workflow/blocked")])
            }
            Until::Green | Until::WorkedAndGreen => paragraphs(&[&checks, &prompt!("workflow/blocked")]),
            Until::Red => prompt!("workflow/blocked"),
        }
    }

    /// Checkpoints, checks and judges the pending turn. It stays pending when that is cut short, or needs a person.
    fn settle_round(
        &self,
        objective: &Objective,
        contract: &mut Contract,
        progress: &mut Progress,
        before: Spent,
    ) -> Result<Report, Stop> {
        let (round, answer) = (self.run.spent().iterations, progress.pending.clone().unwrap_or_default());
        let tree = self.checkpoints.save_round(round)?;
        let files_changed = self.checkpoints.snapshots.changed(&progress.tree, &tree)?.len();
        let trial = self.examine(contract)?;
        let mut judgement = self.judge(objective, contract, progress, &answer, &trial)?;
        if judgement.stop.is_none()
            && !progress.awaits_person
            && let Some(concerns) = self.advice(progress, &tree)?
        {
            judgement =
                Judgement::again("an advisor has a concern", paragraphs(&[&judgement.remarks, &concerns]));
        }
        let failure = trial.report.fingerprint();
        progress.still =
            if files_changed == 0 && failure == progress.failure { progress.still + 1 } else { 0 };
        progress.tree = if trial.tree == tree { tree } else { self.checkpoints.hold(trial.tree.clone())? };
        progress.failure = failure;
        progress.remarks = judgement.remarks;
        // The user's decision on such work needs no model.
        progress.awaits_person = judgement
            .stop
            .as_ref()
            .is_some_and(|stop| stop.reason == StopReason::NeedsReview || stop.hint.is_some());
        progress.pending.take_if(|_| !progress.awaits_person);
        self.end_round(before, &trial.report, files_changed, &judgement.label);
        if let Some(stop) = judgement.stop {
            progress.still = 0;
            return Err(stop);
        }
        if judgement.accepted {
            self.accept(contract, &trial, judgement.evidence)?;
            progress.result = Some(reply::without_marks(&answer));
        } else if progress.still >= STALLED_AFTER {
            progress.still = 0;
            return Err(Stop::new(
                StopReason::Stalled,
                format!("{STALLED_AFTER} rounds in a row changed neither the files nor the failure"),
            ));
        }
        Ok(trial.report)
    }

    pub(super) fn end_round(&self, before: Spent, report: &Report, files_changed: usize, remark: &str) {
        let now = self.run.spent();
        let fields = json!({ "round": now.iterations, "run": self.run.record().id, "passed": report.passed(), "files_changed": files_changed });
        trace::record(&self.run.context.project, "round", fields);
        self.run.emit(&RunEvent::RoundEnd {
            round: now.iterations,
            checks: report.0.clone(),
            files_changed,
            credits: now.usage.credits - before.usage.credits,
            seconds: now.seconds - before.seconds,
            remark: remark.to_owned(),
        });
    }
}
