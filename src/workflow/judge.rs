//! Decides whether a round has met its objective.

use super::Flow;
use super::rounds::{Objective, Progress, Until};
use crate::catalog::prompt;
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
    fn again(label: &str, remarks: String) -> Self {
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
        let promise = reply::promise(answer);
        let claims_done = promise == Some(Promise::Done);
        Ok(match objective.until {
            _ if matches!(promise, Some(Promise::Blocked(_))) => Judgement::again("blocked", String::new()),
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
            _ if self.told()?.1 > progress.told => Judgement::again("a message is waiting", String::new()),
            until if self.job.review || (until == Until::Promised && self.job.checks.is_empty()) => {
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
        let fails_anew =
            report.failed().any(|result| !result.timed_out) && report.fingerprint() != progress.first_failure;
        let tests = self.job.guard.clone().unwrap_or_default();
        Ok(fails_anew && tests.tests_changed(&self.checkpoints.snapshots, &progress.base, tree)?)
    }

    /// A fresh, read-only agent's verdict on the changes between two snapshots.
    pub(super) fn review(&self, role: &str, question: &str, from: &str, to: &str) -> Result<Verdict, Stop> {
        let diff = text::fenced(&self.checkpoints.snapshots.describe(from, to, REVIEWED_DIFF_BYTES)?);
        let prompt = prompt!(
            "workflow/review-changes",
            question = question,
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

    /// The same for a loop that waited for a promise.
    pub(super) fn verified(&self) -> String {
        match (self.job.checks.is_empty(), self.job.review) {
            (true, _) => format!("{}, so a read-only verifier decided, and it approved", self.evidence()),
            (false, true) => format!("{} and a read-only verifier approved", self.evidence()),
            (false, false) => self.evidence(),
        }
    }
}
