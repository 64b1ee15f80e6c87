//! From an idea to reviewed code: a specification, an agreed plan, the loop, then reviews and their fixes.

use super::documents::{self, Document};
use super::flow::Flow;
use super::job::Job;
use super::objective::{Objective, Until};
use super::options::Options;
use super::planning::draft;
use super::ralplan::agree_on_plan;
use super::rounds::converge;
use crate::catalog::prompt;
use crate::config::Context;
use crate::run::{Stop, StopReason};
use crate::sys::Result;
use crate::team::{self, Assignment};
use crate::verify::review::{InspectedWork, Reviewing, Verdict};
use crate::verify::{Claim, Contract, Expected};

const REVIEWERS: [&str; 2] = ["code-reviewer", "security-reviewer"];
/// How many reviews in a row may ask for changes before a person is needed.
const REVIEWS: u32 = 3;

#[derive(Debug, Default)]
pub(crate) struct AutopilotOptions {
    /// How many workers build it, in place of one agent.
    pub(crate) team: Option<u8>,
}

impl Options for AutopilotOptions {
    fn apply(&self, _: &Context, job: &mut Job, _: &mut String) -> Result<()> {
        job.workflow.set("team", self.team)
    }
}

pub(super) fn autopilot(flow: &Flow) -> Result<String, Stop> {
    let team: Option<u8> = flow.job.workflow.get("team")?;
    let spec: String = flow.run.step("autopilot.spec", || {
        flow.run.phase("spec")?;
        let spec = draft(flow, "analyst", Document::Spec, &prompt!("workflow/spec"))?;
        flow.run.notice(format!(
            "wrote {}",
            documents::shown(flow.run, &documents::save(flow.run, Document::Spec, &spec)?)
        ));
        Ok(prompt!("workflow/specified", task = flow.task, spec = spec))
    })?;
    let brief: String = flow.run.step("autopilot.plan", || {
        flow.run.phase("plan")?;
        let (plan, file) = agree_on_plan(flow, &spec)?;
        flow.run.notice(format!("wrote {}", documents::shown(flow.run, &file)));
        // Its own documents are no part of the change that is reviewed.
        flow.timeline.start_here()?;
        Ok(prompt!("workflow/planned", task = spec, plan = plan))
    })?;
    let built: String = flow.run.step("autopilot.build", || {
        flow.run.phase("build")?;
        match team {
            Some(workers) => flow.run.as_own_work(|| build_with_team(flow, &brief, workers)),
            None => build(flow, "build", brief.clone()),
        }
    })?;
    let is_reviewed = flow.job.contract.reviewing != Reviewing::Off;
    if is_reviewed {
        review_and_fix(flow, &spec, &built)?;
    }
    let checks = flow.proof.prove()?.verdict();
    flow.answer(built);
    Ok(if is_reviewed { format!("{checks}; the code and security reviews approve") } else { checks })
}

/// Its own reviews at the end take the place of the judge's.
fn contract(flow: &Flow) -> Contract {
    let mut contract = flow.job.contract.clone();
    if contract.reviewing != Reviewing::Off {
        contract.reviewing = Reviewing::Later;
    }
    contract
}

fn build(flow: &Flow, key: &str, brief: String) -> Result<String, Stop> {
    converge(
        flow,
        &Objective { contract: contract(flow), ..Objective::new(flow, key, brief, Until::Promised) },
    )
}

fn review(flow: &Flow, role: &str, spec: &str, answer: &str) -> Result<Verdict, Stop> {
    let snapshots = &flow.timeline.checkpoints.snapshots;
    let work = InspectedWork::of_pieces(
        snapshots,
        &flow.timeline.start_tree()?,
        &snapshots.take()?,
        flow.proof.evidence()?,
    );
    let claim = Claim { task: &flow.inbox.amend(spec)?, answer, expected: Expected::Changes };
    work.ask(&claim, "", &mut |question| flow.agents.review_in_role(role, question))?.ok_or_else(|| {
        Stop::new(StopReason::NotApproved, "the diff is too long for the reviewers")
            .with_hint("read `omghc diff`, and accept it with `omghc continue --no-review`")
    })
}

fn review_and_fix(flow: &Flow, spec: &str, built: &str) -> Result<(), Stop> {
    let mut answer = built.to_owned();
    let mut cycle = 0;
    loop {
        cycle += 1;
        let mut findings = Vec::new();
        let mut approvals = Vec::new();
        for role in REVIEWERS {
            let verdict = flow.run.step(&format!("review.{cycle}.{role}"), || {
                flow.run.phase(role.trim_end_matches("er"))?;
                review(flow, role, spec, &answer)
            })?;
            if verdict.approved {
                approvals.push(verdict.findings);
            } else {
                findings.push(format!("## From the {role}\n\n{}", verdict.findings));
            }
        }
        if findings.is_empty() {
            return flow.run.step("review.approved", || flow.proof.add_approval(approvals));
        }
        let (key, findings) = (format!("review.{cycle}.fix"), findings.join("\n\n"));
        let reported = format!("review.{cycle}.reported");
        if cycle % REVIEWS == 0 && flow.run.load::<bool>(&reported)?.is_none() {
            flow.run.save(&reported, &true)?;
            flow.answer(findings);
            return Err(Stop::new(
                StopReason::NotApproved,
                format!("{REVIEWS} reviews in a row asked for changes"),
            ));
        }
        answer = flow.run.step(&format!("{key}.done"), || {
            flow.run.phase("fix")?;
            let brief = format!("{spec}\n\n{}", prompt!("workflow/objections", findings = findings));
            build(flow, &key, brief)
        })?;
    }
}

fn build_with_team(flow: &Flow, brief: &str, executors: u8) -> Result<String, Stop> {
    let (contract, model) = (contract(flow), flow.job.model.clone());
    let (achieved, evidence) =
        team::build(flow.run, Assignment { task: brief.to_owned(), executors, contract, model })?
            .into_parts();
    evidence.map_or(Ok(()), |evidence| flow.proof.add_evidence(evidence))?;
    Ok(achieved)
}
