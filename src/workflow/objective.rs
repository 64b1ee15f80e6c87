//! What a series of rounds is for, and how far it has come.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::flow::Flow;
use crate::copilot::reply::{self, Promise};
use crate::run::{Stop, StopReason};
use crate::sys::{TreeId, text};
use crate::verify::{Contract, Expected, JudgeState};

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
    pub(super) expected: Expected,
    pub(super) contract: Contract,
    /// Whether a read-only agent looks for the cause before each turn.
    pub(super) diagnose: bool,
    /// Whether its session has a history from earlier work, and so has yet to hear the brief.
    pub(super) inherits_session: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    /// The tree before the first round.
    pub(super) base: TreeId,
    /// The tree and the checks' fingerprint after the last round's checks, which may write files of their own.
    pub(super) tree: TreeId,
    pub(super) failure: String,
    /// What the next turn hears, besides the checks' output.
    pub(super) remarks: String,
    /// How many rounds in a row have changed nothing.
    pub(super) still: u32,
    #[serde(rename = "climb")]
    pub(super) escalation: super::escalation::Escalation,
    #[serde(flatten)]
    #[serde(rename = "standing")]
    pub(super) judge_state: JudgeState,
    /// The pending answer has stopped the run for a review.
    pub(super) awaits_person: bool,
    /// The answer of a turn that is not judged yet.
    pub(super) pending: Option<String>,
    /// Copilot's record of the last turn.
    pub(super) transcript: PathBuf,
    /// The answer that was accepted.
    pub(super) result: Option<String>,
}

impl<'a> Objective<'a> {
    /// With the job's role and contract.
    pub(super) fn new(flow: &Flow<'a>, key: &'a str, brief: String, until: Until) -> Self {
        Self {
            key,
            brief,
            role: flow.agents.main_role("executor"),
            until,
            expected: if until == Until::Green { Expected::PassingChecks } else { Expected::Changes },
            contract: flow.job.contract.clone(),
            diagnose: false,
            inherits_session: false,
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
