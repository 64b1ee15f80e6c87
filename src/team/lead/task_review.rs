//! One task's review.

use super::held::{HeldTask, Setback};
use crate::catalog::prompt;
use crate::run::Inbox;
use crate::sys::{Result, text};
use crate::verify::review::{Approval, InspectedWork, Reviewer};
use crate::verify::{Cause, Claim, Expected, Halt, JudgeState, Ruling};

const GOAL_BYTES: usize = 4000;

impl HeldTask<'_> {
    /// An approval is stored with the task, so work that is checked again is not reviewed again.
    pub(super) fn review(
        &mut self,
        work: &InspectedWork,
        reviewer: Reviewer<Setback>,
    ) -> Result<Approval, Setback> {
        if let Some(approval) = self.task.approval.as_ref().filter(|approval| work.is_covered_by(approval)) {
            return Ok(approval.clone());
        }
        let mut judge_state = self.judge_state();
        let task = self.task_in_words()?;
        let outcome = work.review(&self.claim(&task)?, &mut judge_state, &mut |question| {
            self.log("asking the reviewer");
            reviewer(question)
        })?;
        self.record(|task| {
            task.approval = outcome.as_ref().ok().cloned();
            task.refusal = judge_state.refusal;
        })?;
        outcome.map_err(setback)
    }

    pub(super) fn judge_state(&self) -> JudgeState {
        let mut judge_state = JudgeState::after(self.task.needs_review);
        judge_state.refusal.clone_from(&self.task.refusal);
        judge_state
    }

    pub(super) fn task_in_words(&self) -> Result<String> {
        let own = text::paragraphs(&[&self.task.subject, &self.task.description]);
        let goal = text::abridge(&self.crew.manifest().goal, GOAL_BYTES);
        let task =
            if goal.trim().is_empty() { own } else { prompt!("review/team-task", task = own, goal = goal) };
        Inbox(self.crew.run).amend(&task)
    }

    pub(super) fn claim<'c>(&'c self, task: &'c str) -> Result<Claim<'c>> {
        let seat = self.crew.seats.iter().find(|seat| seat.name == self.worker);
        let role = self.task.role.as_ref().or(seat.map(|seat| &seat.role));
        let role = role.map(|role| self.crew.catalog.role(role, &mut drop)).transpose()?;
        let expected = if self.task.fixes_checks {
            Expected::PassingChecks
        } else if role.is_some_and(|role| role.entry.read_only) {
            Expected::Answer
        } else {
            Expected::Changes
        };
        Ok(Claim { task, answer: self.task.handoff.as_deref().unwrap_or_default(), expected })
    }
}

/// For a ruling against a task, other than for failing checks.
pub(super) fn setback(ruling: Ruling) -> Setback {
    match ruling {
        Ruling::Again(feedback) => {
            let reason = text::paragraphs(&[&feedback.label, &feedback.remarks]);
            if feedback.cause == Cause::Objection {
                Setback::Guarded(reason)
            } else {
                Setback::Failed(reason)
            }
        }
        Ruling::Stop(Halt::NeedsReview(detail)) => Setback::NeedsPerson(detail),
        Ruling::Stop(Halt::NotApproved { detail, .. } | Halt::Stalled(detail, _)) => Setback::Failed(detail),
        Ruling::Stop(halt @ Halt::StaleCode { .. }) => Setback::Stop(halt.into()),
        Ruling::Done(_) => unreachable!("it is against the task"),
    }
}
