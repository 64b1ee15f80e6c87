//! A planner, an architect and a critic, each in a session of its own, until the critic approves.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::documents::{self, Document};
use super::flow::Flow;
use crate::catalog::prompt;
use crate::run::{Stop, StopReason};
use crate::sys::text;
use crate::sys::text::paragraphs;
use crate::verify::Report;
use crate::verify::review::Verdict;

const KEY: &str = "consensus";
const ROUNDS: usize = 5;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Consensus {
    rounds: Vec<Round>,
    /// How many rounds there had been when it last gave up. A resume allows as many again.
    gave_up_at: usize,
}

#[derive(Debug, Serialize, Deserialize)]
struct Round {
    plan: String,
    architect: Verdict,
    critic: Verdict,
}

impl Round {
    fn dissent(&self) -> String {
        let objections = [("architect", &self.architect), ("critic", &self.critic)]
            .into_iter()
            .filter(|(_, verdict)| !verdict.approved);
        objections
            .map(|(role, verdict)| format!("**The {role}:** {}", verdict.findings))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

pub(super) fn ralplan(flow: &Flow) -> Result<String, Stop> {
    let (_, file) = agree_on_plan(flow, &flow.task)?;
    flow.answer(documents::shown(flow.run, &file));
    Ok("the critic approves the plan".to_owned())
}

/// The approved plan and its file. The file is written after every round, with all dissent so far.
pub(super) fn agree_on_plan(flow: &Flow, task: &str) -> Result<(String, PathBuf), Stop> {
    let mut consensus: Consensus = flow.run.load(KEY)?.unwrap_or_default();
    loop {
        if let Some(last) = consensus.rounds.last() {
            let file = flow.run.step(&format!("{KEY}.{}.file", consensus.rounds.len()), || {
                documents::save(flow.run, Document::Plan, &consensus.document())
            })?;
            if last.critic.approved {
                return Ok((last.plan.clone(), file));
            }
            if consensus.rounds.len() >= consensus.gave_up_at + ROUNDS {
                consensus.gave_up_at = consensus.rounds.len();
                flow.run.save(KEY, &consensus)?;
                let detail = format!(
                    "the critic did not approve in {ROUNDS} rounds; the plan and the dissent are in {}",
                    documents::shown(flow.run, &file)
                );
                return Err(Stop::new(StopReason::NotApproved, detail));
            }
        }
        let before = flow.run.spent();
        flow.timeline.begin_round()?;
        let round = planning_round(flow, task, &consensus)?;
        let remark = if round.critic.approved { "the critic approves" } else { "the critic objects" };
        consensus.rounds.push(round);
        flow.timeline.count_round(KEY, &consensus)?;
        flow.timeline.end_round(before, &Report::default(), 0, remark);
    }
}

fn planning_round(flow: &Flow, task: &str, consensus: &Consensus) -> Result<Round, Stop> {
    let key = |role: &str| format!("{KEY}.{}.{role}", consensus.rounds.len() + 1);
    let plan: String = flow.run.step(&key("planner"), || {
        let revise = consensus.rounds.last().map(|last| {
            prompt!("workflow/revise-plan", plan = text::fenced(&last.plan), dissent = last.dissent())
        });
        let prompt = paragraphs(&[
            &prompt!("workflow/task", task = task),
            &revise.unwrap_or_default(),
            &flow.inbox.hear()?,
            &prompt!("workflow/plan"),
        ]);
        // In autopilot, the chosen role is the builder's.
        let role =
            if flow.run.record().edits.is_some() { "planner" } else { flow.agents.main_role("planner") };
        flow.agents
            .reader(role)?
            .for_fixed_format()
            .remembered("planner")?
            .ask_for(&prompt, |answer| Document::Plan.parse(answer))
    })?;
    let task = paragraphs(&[task, &flow.inbox.told()?]);
    let review = |role: &str, heard: &str| {
        let verdict = paragraphs(&[heard, &prompt!("workflow/verdict")]);
        let prompt =
            prompt!("workflow/review-plan", task = task, plan = text::fenced(&plan), verdict = verdict);
        flow.run
            .step(&key(role), || flow.agents.reader(role)?.remembered(role)?.ask_for(&prompt, Verdict::parse))
    };
    let architect = review("architect", "")?;
    let critic = review("critic", &prompt!("workflow/architect-said", findings = architect.findings))?;
    Ok(Round { plan, architect, critic })
}

impl Consensus {
    fn document(&self) -> String {
        let Some(last) = self.rounds.last() else { return String::new() };
        let judge_state = if last.critic.approved { "approved" } else { "has not approved" };
        let dissent = self.rounds.iter().zip(1..).filter(|(round, _)| !round.dissent().is_empty());
        let dissent: Vec<_> = dissent
            .map(|(round, number)| format!("### Dissent in round {number}\n\n{}", round.dissent()))
            .collect();
        format!(
            "{}\n\n## Review\n\nThe critic {judge_state} this plan.\n\n{}",
            last.plan,
            dissent.join("\n\n")
        )
    }
}
