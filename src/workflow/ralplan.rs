//! A planner, an architect and a critic, each in a session of its own, until the critic approves.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Flow;
use super::documents::Document;
use super::flow::paragraphs;
use crate::catalog::prompt;
use crate::run::{Stop, StopReason};
use crate::sys::text;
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

impl Flow<'_> {
    pub(super) fn ralplan(&self) -> Result<String, Stop> {
        let (_, file) = self.agree_on_plan(&self.task)?;
        self.answer(self.shown(&file));
        Ok("the critic approves the plan".to_owned())
    }

    /// The approved plan and its file. The file is written after every round, with all dissent so far.
    pub(super) fn agree_on_plan(&self, task: &str) -> Result<(String, PathBuf), Stop> {
        let mut consensus: Consensus = self.run.load(KEY)?.unwrap_or_default();
        loop {
            if let Some(last) = consensus.rounds.last() {
                let file = self.run.step(&format!("{KEY}.{}.file", consensus.rounds.len()), || {
                    self.save_document(Document::Plan, &consensus.document())
                })?;
                if last.critic.approved {
                    return Ok((last.plan.clone(), file));
                }
                if consensus.rounds.len() >= consensus.gave_up_at + ROUNDS {
                    consensus.gave_up_at = consensus.rounds.len();
                    self.run.save(KEY, &consensus)?;
                    let detail = format!(
                        "the critic did not approve in {ROUNDS} rounds; the plan and the dissent are in {}",
                        self.shown(&file)
                    );
                    return Err(Stop::new(StopReason::NotApproved, detail));
                }
            }
            let before = self.run.spent();
            self.begin_round()?;
            let round = self.planning_round(task, &consensus)?;
            let remark = if round.critic.approved { "the critic approves" } else { "the critic objects" };
            consensus.rounds.push(round);
            self.count_round(KEY, &consensus)?;
            self.end_round(before, &Report::default(), 0, remark);
        }
    }

    fn planning_round(&self, task: &str, consensus: &Consensus) -> Result<Round, Stop> {
        let key = |role: &str| format!("{KEY}.{}.{role}", consensus.rounds.len() + 1);
        let plan: String = self.run.step(&key("planner"), || {
            let revise = consensus.rounds.last().map(|last| {
                prompt!("workflow/revise-plan", plan = text::fenced(&last.plan), dissent = last.dissent())
            });
            let prompt = paragraphs(&[
                &prompt!("workflow/task", task = task),
                &revise.unwrap_or_default(),
                &self.hear()?,
                &prompt!("workflow/plan"),
            ]);
            // In autopilot, the chosen role is the builder's.
            let role = if self.job.workflow.edits() { "planner" } else { self.main_role("planner") };
            self.reader(role)?.remembered("planner")?.ask_for(&prompt, |answer| Document::Plan.parse(answer))
        })?;
        let task = paragraphs(&[task, &self.told()?]);
        let review = |role: &str, heard: &str| {
            let verdict = paragraphs(&[heard, &prompt!("workflow/verdict")]);
            let prompt =
                prompt!("workflow/review-plan", task = task, plan = text::fenced(&plan), verdict = verdict);
            self.run
                .step(&key(role), || self.reader(role)?.remembered(role)?.ask_for(&prompt, Verdict::parse))
        };
        let architect = review("architect", "")?;
        let critic = review("critic", &prompt!("workflow/architect-said", findings = architect.findings))?;
        Ok(Round { plan, architect, critic })
    }
}

impl Consensus {
    fn document(&self) -> String {
        let Some(last) = self.rounds.last() else { return String::new() };
        let standing = if last.critic.approved { "approved" } else { "has not approved" };
        let dissent = self.rounds.iter().zip(1..).filter(|(round, _)| !round.dissent().is_empty());
        let dissent: Vec<_> = dissent
            .map(|(round, number)| format!("### Dissent in round {number}\n\n{}", round.dissent()))
            .collect();
        format!("{}\n\n## Review\n\nThe critic {standing} this plan.\n\n{}", last.plan, dissent.join("\n\n"))
    }
}
