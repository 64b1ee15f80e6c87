use serde::{Deserialize, Serialize};

use super::{Budget, Spent, StopReason};
use crate::verify::{CheckResult, Evidence};

/// Hears a run's events, from any of its threads.
pub(crate) type Sink<'a> = &'a (dyn Fn(&RunEvent) + Sync);

/// What `--json` streams and a run's log keeps.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum RunEvent {
    Start {
        run: String,
        mode: String,
        task: String,
        resumed: bool,
        budget: Budget,
    },
    /// The commands that will judge the work, before any of them runs.
    Checks {
        commands: Vec<String>,
        source: String,
    },
    /// The checks before any work, if they fail.
    Baseline {
        checks: Vec<CheckResult>,
    },
    Review {
        role: String,
        approved: bool,
        findings: String,
    },
    Phase {
        name: String,
    },
    RoundStart {
        round: u32,
    },
    Turn {
        role: String,
        model: String,
        model_reason: String,
    },
    Tool {
        name: String,
        detail: String,
    },
    /// What the agent said at the end of a round's turn.
    Reply {
        text: String,
    },
    CheckStart {
        command: String,
    },
    /// Sent each second of a rate limit's wait.
    Waiting {
        seconds_left: u64,
        seconds: u64,
    },
    Answer {
        text: String,
    },
    Notice {
        message: String,
    },
    RoundEnd {
        round: u32,
        checks: Vec<CheckResult>,
        files_changed: usize,
        credits: f64,
        seconds: f64,
        remark: String,
    },
    End(Box<Summary>),
}

/// A run's last event.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub(crate) run: String,
    pub(crate) mode: String,
    pub(crate) stop_reason: StopReason,
    pub(crate) detail: String,
    pub(crate) hint: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) evidence: Option<Evidence>,
    #[serde(flatten)]
    pub(crate) spent: Spent,
}
