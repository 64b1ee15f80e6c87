//! The loop: a turn, then omghc's own checks, then the failure into the next turn.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Flow;
use super::flow::paragraphs;
use super::judge::Judgement;
use crate::catalog::prompt;
use crate::project::trace;
use crate::run::reply;
use crate::run::{Guard, Report, RunEvent, Spent, Stop, StopReason};
use crate::sys::{ErrorKind, Result, fs, text};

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
    pub(super) guard: Option<Guard>,
    /// Whether a read-only agent looks for the cause before each turn.
    pub(super) diagnose: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    /// The tree, and the checks' fingerprint, before the first round.
    pub(super) base: String,
    pub(super) first_failure: String,
    /// What already failed then, where a new failure is the objective.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) first_complaints: BTreeSet<String>,
    /// The same after the last round's checks, which may write files of their own.
    pub(super) tree: String,
    failure: String,
    /// What the next turn hears, besides the checks' output.
    remarks: String,
    /// How many rounds in a row have changed nothing.
    still: u32,
    /// Whether the guard has already sent the work back.
    pub(super) warned: bool,
    /// The answer of a turn that is not judged yet.
    pending: Option<String>,
    /// Copilot's record of the last turn.
    pub(super) transcript: PathBuf,
    /// The answer that was accepted.
    result: Option<String>,
}

impl Flow<'_> {
    /// An objective with the job's role and guard.
    pub(super) fn objective<'a>(&'a self, key: &'a str, brief: String, until: Until) -> Objective<'a> {
        Objective {
            key,
            brief,
            role: self.main_role("executor"),
            until,
            guard: self.job.guard.clone(),
            diagnose: false,
        }
    }

    pub(super) fn check(&self) -> Result<Report> {
        let report = self.run.check(&self.job.checks, &self.run.context.project.checkout)?;
        for result in &report.0 {
            trace::record(
                &self.run.context.project,
                "check",
                json!({ "command": result.command, "exit_code": result.exit_code }),
            );
        }
        Ok(report)
    }

    /// Runs rounds until the objective is met, and gives the agent's last answer.
    pub(super) fn converge(&self, objective: &Objective) -> Result<String, Stop> {
        let mut progress: Progress = self.run.load(objective.key)?.unwrap_or_default();
        if !progress.base.is_empty() {
            (progress.base, progress.tree) = (self.updated(&progress.base)?, self.updated(&progress.tree)?);
            self.run.save(objective.key, &progress)?;
        }
        // Also after a resume, since the tree may have changed by hand.
        let mut report = if progress.pending.is_none() { self.check()? } else { Report::default() };
        if let Some(result) =
            progress.result.take().filter(|_| report.passed() != (objective.until == Until::Red))
        {
            return Ok(result);
        }
        if progress.base.is_empty() {
            (progress.base, progress.first_failure) =
                (self.checkpoints.hold(self.checkpoints.snapshots.take()?)?, report.fingerprint());
            (progress.tree, progress.failure) = (progress.base.clone(), progress.first_failure.clone());
            if objective.until == Until::Red {
                progress.first_complaints = report.complaints();
            }
            self.run.save(objective.key, &progress)?;
        }
        let is_green = objective.until == Until::Green && progress.pending.is_none() && report.passed();
        if is_green && self.violations(objective, &progress, &self.checkpoints.snapshots.take()?)?.is_empty()
        {
            return Ok(String::new());
        }
        loop {
            let before = self.run.spent();
            if progress.pending.is_none() {
                self.take_turn(objective, &mut progress, &report)?;
            }
            let ended = self.settle_round(objective, &mut progress, &mut report, before);
            self.run.save(objective.key, &progress)?;
            ended?;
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
        let answer = agent.say(&prompt)?;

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
            self.job.checks.commands.iter().map(|command| format!("`{command}`")).collect();
        let checks = if commands.is_empty() {
            prompt!("workflow/no-checks")
        } else {
            prompt!("workflow/checks", commands = commands.join(", "))
        };
        match objective.until {
            Until::Promised => {
                paragraphs(&[&checks, &prompt!("workflow/promise"), &prompt!("workflow/blocked")])
            }
            Until::Green | Until::WorkedAndGreen => paragraphs(&[&checks, &prompt!("workflow/blocked")]),
            Until::Red => prompt!("workflow/blocked"),
        }
    }

    /// Checkpoints, checks and judges the pending turn. It stays pending when that is cut short.
    fn settle_round(
        &self,
        objective: &Objective,
        progress: &mut Progress,
        report: &mut Report,
        before: Spent,
    ) -> Result<(), Stop> {
        let (round, answer) = (self.run.spent().iterations, progress.pending.clone().unwrap_or_default());
        let tree = self.checkpoints.save_round(round)?;
        let files_changed = self.checkpoints.snapshots.changed(&progress.tree, &tree)?.len();
        *report = match self.check() {
            // Work that removed the check's script is sent back, as any other edit to it is.
            Err(error)
                if error.kind() == ErrorKind::Io
                    && !self.violations(objective, progress, &tree)?.is_empty() =>
            {
                Report::default()
            }
            report => report?,
        };
        let mut judgement = self.judge(objective, progress, &answer, &tree, report)?;
        if judgement.stop.is_none()
            && let Some(concerns) = self.advice(progress, &tree)?
        {
            judgement =
                Judgement::again("an advisor has a concern", paragraphs(&[&judgement.remarks, &concerns]));
        }

        let failure = report.fingerprint();
        progress.still =
            if files_changed == 0 && failure == progress.failure { progress.still + 1 } else { 0 };
        let checked = self.checkpoints.snapshots.take()?;
        progress.tree = if checked == tree { tree } else { self.checkpoints.hold(checked)? };
        (progress.failure, progress.pending) = (failure, None);
        progress.remarks = judgement.remarks;
        self.end_round(before, report, files_changed, &judgement.label);

        if let Some(stop) = judgement.stop {
            return Err(stop);
        }
        if judgement.accepted {
            progress.result = Some(reply::without_marks(&answer));
        } else if progress.still >= STALLED_AFTER {
            progress.still = 0;
            return Err(Stop::new(
                StopReason::Stalled,
                format!("{STALLED_AFTER} rounds in a row changed neither the files nor the failure"),
            ));
        }
        Ok(())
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
