//! Decides whether a round has met its objective.

use super::flow::paragraphs;
use super::rounds::{Objective, Progress, Until};
use super::{Flow, advisor};
use crate::catalog::prompt;
use crate::copilot::replay;
use crate::run::reply::{self, Promise, Verdict};
use crate::run::{Guard, Report, Stop, StopReason};
use crate::sys::{Result, text};

const REVIEWED_DIFF_BYTES: usize = 40 << 10;

#[derive(Debug, Default)]
pub(super) struct Judgement {
    pub(super) accepted: bool,
    /// A few words for the round's line.
    pub(super) label: String,
    /// For the agent's next turn.
    pub(super) remarks: String,
    pub(super) stop: Option<Stop>,
}

impl Judgement {
    pub(super) fn again(label: &str, remarks: String) -> Self {
        Self { label: label.to_owned(), remarks, ..Self::default() }
    }
}

impl Flow<'_> {
    /// The cheap tests come first, so that a reviewer is paid only for work that may be finished.
    pub(super) fn judge(
        &self,
        objective: &Objective,
        progress: &mut Progress,
        answer: &str,
        tree: &str,
        report: &Report,
    ) -> Result<Judgement, Stop> {
        if let Err(stop) = unless_blocked(answer) {
            return Ok(Judgement { stop: Some(stop), ..Judgement::again("blocked", String::new()) });
        }
        let violations = self.violations(objective, progress, tree)?;
        let was_warned = std::mem::replace(&mut progress.warned, !violations.is_empty());
        if !violations.is_empty() {
            progress.warned = !was_warned;
            let stop = was_warned
                .then(|| Stop::new(StopReason::NeedsReview, text::abridge(&violations.join("; "), 1500)));
            return Ok(Judgement {
                stop,
                ..Judgement::again("the checks were weakened", Guard::feedback(&violations))
            });
        }
        let claims_done = reply::promise(answer) == Some(Promise::Done);
        Ok(match objective.until {
            Until::Red if self.saw_new_test_fail(progress, tree, report)? => {
                Judgement { accepted: true, ..Judgement::again("the new test fails", String::new()) }
            }
            Until::Red => Judgement::again("no new test fails", prompt!("workflow/not-red")),
            _ if !report.passed() && claims_done => {
                Judgement::again("claimed done, but it is not", prompt!("workflow/false-claim"))
            }
            _ if !report.passed() => Judgement::default(),
            Until::Promised if !claims_done => {
                Judgement::again("not declared done", prompt!("workflow/not-promised"))
            }
            _ if self.has_unheard()? => Judgement::again("a message is waiting", String::new()),
            _ if self.job.review || self.job.checks.is_empty() => {
                let question = prompt!(
                    "workflow/verify",
                    task = objective.brief,
                    claim = text::fenced(&reply::without_marks(answer))
                );
                match self.review("verifier", &question, &progress.base, tree)? {
                    Verdict { approved: true, .. } => Judgement {
                        accepted: true,
                        ..Judgement::again("the verifier approves", String::new())
                    },
                    Verdict { findings, .. } => Judgement::again(
                        "the verifier objects",
                        prompt!("workflow/objections", findings = findings),
                    ),
                }
            }
            _ => Judgement { accepted: true, ..Judgement::default() },
        })
    }

    /// What the advisors want the agent to hear about its last turn. They spend from the run's budget.
    pub(super) fn advice(&self, progress: &Progress, tree: &str) -> Result<Option<String>> {
        let (context, record) = (self.run.context, self.run.record());
        if !advisor::is_enabled(context)
            || record.budget.credits_left(&record.spent).is_some_and(|left| left <= 0.0)
        {
            return Ok(None);
        }
        let diff = self.checkpoints.snapshots.describe(&progress.tree, tree, REVIEWED_DIFF_BYTES / 2)?;
        let review = advisor::review(
            context,
            &record.id,
            &replay::last_turn(&progress.transcript)?,
            &diff,
            &self.run.cancel,
        )?;
        self.run.update(|record| record.spent.usage += review.usage)?;
        for line in review.warnings.iter().chain(&review.concerns) {
            self.run.notice(line);
        }
        Ok(review.message())
    }

    pub(super) fn violations(
        &self,
        objective: &Objective,
        progress: &Progress,
        tree: &str,
    ) -> Result<Vec<String>> {
        objective.guard.as_ref().map_or(Ok(Vec::new()), |guard| {
            guard.violations(&self.checkpoints.snapshots, &progress.base, tree)
        })
    }

    fn saw_new_test_fail(&self, progress: &Progress, tree: &str, report: &Report) -> Result<bool> {
        let started_green = progress.first_failure == Report::default().fingerprint();
        let fails_anew = report.failed().any(|result| !result.timed_out)
            && !report.shows_syntax_error()
            && (started_green || !report.complaints().is_subset(&progress.first_complaints));
        let tests = self.job.guard.clone().unwrap_or_default();
        Ok(fails_anew && tests.tests_changed(&self.checkpoints.snapshots, &progress.base, tree)?)
    }

    /// A fresh, read-only agent's verdict on the changes between two snapshots.
    pub(super) fn review(&self, role: &str, question: &str, from: &str, to: &str) -> Result<Verdict, Stop> {
        let diff = text::fenced(&self.checkpoints.snapshots.describe(from, to, REVIEWED_DIFF_BYTES)?);
        let prompt = prompt!(
            "workflow/review-changes",
            question = paragraphs(&[question, &self.told()?]),
            checks = self.evidence(),
            diff = diff,
            verdict = prompt!("workflow/verdict")
        );
        self.reader(role)?.ask_for(&prompt, reply::verdict)
    }

    /// What omghc itself has seen, once the checks have passed.
    pub(super) fn evidence(&self) -> String {
        match self.job.checks.commands.as_slice() {
            [] => "there is no check to run".to_owned(),
            commands => format!("`{}` passed", commands.join("`, `")),
        }
    }

    /// The same for a loop whose work a verifier may have judged.
    pub(super) fn verified(&self) -> String {
        match (self.job.checks.is_empty(), self.job.review) {
            (true, _) => format!("{}, so a read-only verifier decided, and it approved", self.evidence()),
            (false, true) => format!("{} and a read-only verifier approved", self.evidence()),
            (false, false) => self.evidence(),
        }
    }
}

pub(super) fn unless_blocked(answer: &str) -> Result<(), Stop> {
    match reply::promise(answer) {
        Some(Promise::Blocked(reason)) if reason.is_empty() => {
            Err(Stop::new(StopReason::Blocked, "the agent gave no reason"))
        }
        Some(Promise::Blocked(reason)) => Err(Stop::new(StopReason::Blocked, text::abridge(&reason, 2000))),
        _ => Ok(()),
    }
}
