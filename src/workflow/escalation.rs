//! `--escalate`: when a loop moves up a tier.

use serde::{Deserialize, Serialize};

use super::flow::Flow;
use crate::catalog::prompt;
use crate::sys::{Result, fs, text};
use crate::verify::Report;

const ROUNDS_WITHOUT_GAIN: u32 = 2;
const NOTE_BYTES: u64 = 6 << 10;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Escalation {
    /// From 0.
    pub(super) rung: usize,
    /// The fewest failures so far, and the rounds since.
    fewest: Option<usize>,
    flat: u32,
}

impl Escalation {
    /// For the checks before the work, and after each round.
    pub(super) fn note(&mut self, report: &Report) {
        let failures = report.failures();
        if self.fewest.is_none_or(|fewest| failures < fewest) {
            (self.fewest, self.flat) = (Some(failures), 0);
        } else {
            self.flat += 1;
        }
    }

    /// Moves up if that is due and there is a higher tier. Gives the note for the new agent.
    pub(super) fn step_up(&mut self, flow: &Flow, is_stalled: bool) -> Result<Option<String>> {
        let context = flow.run.context;
        let next = context.ladder(&flow.job.model).get(self.rung + 1).copied();
        let Some(tier) = next.filter(|_| is_stalled || self.flat >= ROUNDS_WITHOUT_GAIN) else {
            return Ok(None);
        };
        (self.rung, self.flat) = (self.rung + 1, 0);
        flow.run.notice(format!(
            "no fewer tests fail, so {} takes over with a fresh context",
            context.tier_model(tier).0
        ));
        let notes = fs::read_tail(&flow.run.folder.join("progress.md"), NOTE_BYTES)?;
        Ok(Some(prompt!("workflow/taking-over", notes = text::fenced(&notes))))
    }
}
