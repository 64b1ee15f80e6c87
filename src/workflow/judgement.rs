//! Decides whether a round has met its objective.

use super::advisor;
use super::flow::Flow;
use super::objective::{Objective, Progress, Until, unless_blocked};
use crate::catalog::prompt;
use crate::copilot::replay;
use crate::copilot::reply::{self, Promise};
use crate::run::Stop;
use crate::sys::Result;
use crate::verify::{Cause, CheckRun, Claim, Contract, Evidence, Expected, Feedback, Ruling};

const ADVISED_DIFF_BYTES: usize = 20 << 10;

#[derive(Debug, Default)]
pub(super) struct Judgement {
    pub(super) accepted: bool,
    pub(super) evidence: Option<Evidence>,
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

    fn stopped(label: &str, stop: Stop) -> Self {
        Self { stop: Some(stop), ..Self::again(label, String::new()) }
    }
}

pub(super) fn judge(
    flow: &Flow,
    objective: &Objective,
    contract: &Contract,
    progress: &mut Progress,
    answer: &str,
    check_run: &CheckRun,
) -> Result<Judgement, Stop> {
    if let Err(stop) = unless_blocked(answer) {
        return Ok(Judgement::stopped("blocked", stop));
    }
    let check_target = flow.run.check_target();
    let passes = contract.passes(&check_target, check_run)?;
    // An agent that answers an objection stands by its claim.
    let is_implied =
        objective.until != Until::Promised || progress.judge_state.warned || progress.awaits_person;
    let claims_done = objective.until != Until::Red
        && (reply::promise(answer) == Some(Promise::Done) || passes && is_implied);
    let has_message = passes && claims_done && flow.inbox.has_unheard()?;

    let is_read_only = flow.agents.catalog.role(objective.role, &mut drop)?.entry.read_only;
    let claim = Claim {
        task: &flow.inbox.amend(&objective.brief)?,
        answer: &reply::without_marks(answer),
        expected: if is_read_only { Expected::Answer } else { objective.expected },
    };
    let claim = (claims_done && !has_message).then_some(&claim);
    Ok(match flow.proof.rule(contract, check_run, claim, &mut progress.judge_state)? {
        Ruling::Stop(halt) => Judgement::stopped("not accepted", halt.into()),
        Ruling::Again(Feedback { cause: Cause::Objection, label, remarks }) => {
            Judgement::again(&label, remarks)
        }
        _ if has_message => Judgement::again("a message is waiting", String::new()),
        _ if objective.until == Until::Red => {
            let accepted = contract.sees_new_test_fail(&check_target, check_run)?;
            let label = if accepted { "the new test fails" } else { "no new test fails" };
            Judgement { accepted, ..Judgement::again(label, prompt!("workflow/not-red")) }
        }
        Ruling::Again(Feedback { label, remarks, .. }) => Judgement::again(&label, remarks),
        Ruling::Done(evidence) => {
            Judgement { accepted: true, evidence: Some(*evidence), ..Judgement::default() }
        }
    })
}

/// What the advisors want the agent to hear about its last turn. They spend from the run's budget.
pub(super) fn advice(flow: &Flow, progress: &Progress, tree: &str) -> Result<Option<String>> {
    let (context, record) = (flow.run.context, flow.run.root_run().record());
    if !advisor::is_enabled(context)
        || record.budget.credits_left(&record.spent).is_some_and(|left| left <= 0.0)
    {
        return Ok(None);
    }
    let diff = flow.timeline.checkpoints.snapshots.describe(&progress.tree, tree, ADVISED_DIFF_BYTES)?;
    let review = advisor::review(
        context,
        &flow.run.record().id,
        &replay::last_turn(&progress.transcript)?,
        &diff,
        &flow.run.cancel,
    )?;
    flow.run.update(|record| record.spent.usage += review.usage)?;
    for line in review.warnings.iter().chain(&review.concerns) {
        flow.run.notice(line);
    }
    Ok(review.message())
}
