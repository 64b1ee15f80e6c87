//! Decides whether a round has met its objective.

use super::advisor;
use super::flow::Flow;
use super::objective::{Objective, Progress, Until, unless_blocked};
use crate::catalog::prompt;
use crate::copilot::replay;
use crate::copilot::reply::{self, Promise};
use crate::run::Stop;
use crate::sys::text::paragraphs;
use crate::sys::{Result, text};
use crate::verify::review::Verdict;
use crate::verify::{Claim, Contract, Evidence, Ruling, Trial};

const REVIEWED_DIFF_BYTES: usize = 40 << 10;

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
}

/// The cheap tests come first, so that a reviewer is paid only for work that may be finished.
pub(super) fn judge(
    flow: &Flow,
    objective: &Objective,
    contract: &Contract,
    progress: &mut Progress,
    answer: &str,
    trial: &Trial,
) -> Result<Judgement, Stop> {
    if let Err(stop) = unless_blocked(answer) {
        return Ok(Judgement { stop: Some(stop), ..Judgement::again("blocked", String::new()) });
    }
    let (site, said) = (flow.run.site(), reply::without_marks(answer));
    let passes = contract.passes(&site, trial)?;
    // An agent that answers an objection stands by its claim.
    let is_implied = objective.until != Until::Promised || progress.standing.warned || progress.awaits_person;
    let claims_done = objective.until != Until::Red
        && (reply::promise(answer) == Some(Promise::Done) || passes && is_implied);
    let has_message = passes && claims_done && flow.inbox.has_unheard()?;
    let claim = Claim { task: &objective.brief, answer: &said };
    let evidence = match flow.proof.rule(
        contract,
        trial,
        (claims_done && !has_message).then_some(&claim),
        &mut progress.standing,
    )? {
        Ruling::Stop(halt) => {
            return Ok(Judgement {
                stop: Some(halt.into()),
                ..Judgement::again("not accepted", String::new())
            });
        }
        Ruling::Again { label, remarks } if progress.standing.warned => {
            return Ok(Judgement::again(&label, remarks));
        }
        _ if has_message => return Ok(Judgement::again("a message is waiting", String::new())),
        _ if objective.until == Until::Red => {
            let accepted = contract.sees_new_test_fail(&site, trial)?;
            let label = if accepted { "the new test fails" } else { "no new test fails" };
            return Ok(Judgement { accepted, ..Judgement::again(label, prompt!("workflow/not-red")) });
        }
        Ruling::Again { label, remarks } => return Ok(Judgement::again(&label, remarks)),
        Ruling::Done(evidence) => *evidence,
    };
    let mut label = "";
    if flow.job.review || contract.checks.is_empty() {
        let question = prompt!("workflow/verify", task = objective.brief, claim = text::fenced(&said));
        match review(flow, "verifier", &question, &evidence, &progress.base, &trial.tree)? {
            Verdict { approved: true, .. } => label = "the verifier approves",
            Verdict { findings, .. } => {
                return Ok(Judgement::again(
                    "the verifier objects",
                    prompt!("workflow/objections", findings = findings),
                ));
            }
        }
    }
    Ok(Judgement { accepted: true, evidence: Some(evidence), ..Judgement::again(label, String::new()) })
}

/// What the advisors want the agent to hear about its last turn. They spend from the run's budget.
pub(super) fn advice(flow: &Flow, progress: &Progress, tree: &str) -> Result<Option<String>> {
    let (context, record) = (flow.run.context, flow.run.payer().record());
    if !advisor::is_enabled(context)
        || record.budget.credits_left(&record.spent).is_some_and(|left| left <= 0.0)
    {
        return Ok(None);
    }
    let diff = flow.timeline.checkpoints.snapshots.describe(&progress.tree, tree, REVIEWED_DIFF_BYTES / 2)?;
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

/// A fresh, read-only agent's verdict on the changes between two snapshots.
pub(super) fn review(
    flow: &Flow,
    role: &str,
    question: &str,
    evidence: &Evidence,
    from: &str,
    to: &str,
) -> Result<Verdict, Stop> {
    let diff = text::fenced(&flow.timeline.checkpoints.snapshots.describe(from, to, REVIEWED_DIFF_BYTES)?);
    let prompt = prompt!(
        "workflow/review-changes",
        question = paragraphs(&[question, &flow.inbox.told()?]),
        checks = evidence.verdict(),
        diff = diff,
        verdict = prompt!("workflow/verdict")
    );
    flow.cast.ask_reviewer(role, &prompt)
}

/// What omghc itself has seen, for a loop whose work a verifier may have judged.
pub(super) fn verified(flow: &Flow) -> Result<String, Stop> {
    let checks = flow.proof.evidence()?.verdict();
    Ok(match (flow.job.contract.checks.is_empty(), flow.job.review) {
        (true, _) => format!("{checks}, so a read-only verifier decided, and it approved"),
        (false, true) => format!("{checks} and a read-only verifier approved"),
        (false, false) => checks,
    })
}
