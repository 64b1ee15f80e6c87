use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::team::{Team, now};
use crate::sys::{Result, records};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    #[default]
    #[serde(rename = "team-plan", alias = "team-prd")]
    Plan,
    #[serde(rename = "team-exec")]
    Exec,
    #[serde(rename = "team-verify")]
    Verify,
    #[serde(rename = "team-fix")]
    Fix,
    #[serde(rename = "team-done")]
    Done,
    #[serde(rename = "team-failed")]
    Failed,
    #[serde(rename = "team-shutdown")]
    Shutdown,
}

impl Phase {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Plan => "team-plan",
            Self::Exec => "team-exec",
            Self::Verify => "team-verify",
            Self::Fix => "team-fix",
            Self::Done => "team-done",
            Self::Failed => "team-failed",
            Self::Shutdown => "team-shutdown",
        }
    }
}

/// `phase-state.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PhaseState {
    team_name: String,
    pub(crate) current_phase: Phase,
    history: Vec<Value>,
    pub(crate) fix_loop_count: u32,
    #[serde(flatten)]
    extra: Map<String, Value>,
}

impl PhaseState {
    pub(crate) fn started_at(&self) -> Option<&str> {
        self.history.first()?["timestamp"].as_str()
    }
}

impl Team {
    pub(crate) fn phase(&self) -> Result<PhaseState> {
        Ok(records::read(&self.dir.join("phase-state.json"))?.unwrap_or_default())
    }

    pub(crate) fn enter(&self, phase: Phase, reason: &str) -> Result<()> {
        let _lock = self.lock()?;
        let mut state = self.phase()?;
        state.team_name.clone_from(&self.name);
        state
            .history
            .push(json!({ "from": state.current_phase, "to": phase, "timestamp": now(), "reason": reason }));
        state.current_phase = phase;
        state.fix_loop_count += u32::from(phase == Phase::Fix);
        self.write_phase(&state)
    }

    pub(crate) fn write_phase(&self, state: &PhaseState) -> Result<()> {
        records::write(&self.dir.join("phase-state.json"), state)
    }
}
