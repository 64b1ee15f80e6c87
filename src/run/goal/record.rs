//! A session's goal, as it is stored.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::copilot::transcript;
use crate::project::session_store;
use crate::sys::{Env, Project, Result, fs, text, time};
use crate::verify::{Contract, Evidence, Standing};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Active,
    /// By the user.
    Paused,
    /// By omghc: the budget is spent, or the check can't run.
    Stopped,
    Complete,
    Dropped,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Paused => "paused",
            Self::Stopped => "stopped",
            Self::Complete => "complete",
            Self::Dropped => "dropped",
        }
    }

    pub(crate) fn is_open(self) -> bool {
        !matches!(self, Self::Complete | Self::Dropped)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Goal {
    pub(crate) session: String,
    pub(crate) objective: String,
    pub(crate) status: Status,
    pub(crate) stop_reason: Option<String>,
    pub(crate) check: Option<String>,
    /// Where the check runs.
    pub(crate) dir: PathBuf,
    /// How often the agent has been sent back to work.
    pub(crate) rounds: u64,
    pub(crate) max_rounds: u64,
    pub(crate) max_credits: Option<f64>,
    pub(crate) max_seconds: Option<u64>,
    /// When the budget began, and the transcript's length at that time.
    pub(crate) started_at: Timestamp,
    pub(crate) transcript_start: u64,
    /// `None` in a goal with no check, and in one from release 1.0.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) contract: Option<Contract>,
    #[serde(default)]
    pub(super) standing: Standing,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) evidence: Option<Evidence>,
    #[serde(flatten)]
    pub(super) other: Map<String, Value>,
}

impl Goal {
    pub(crate) fn read(env: &Env, session: &str) -> Result<Option<Self>> {
        fs::read_json(&session_store::dir(env, session).join("goal.json"))
    }

    /// Under the session's lock.
    pub(super) fn save(&self, env: &Env) -> Result<()> {
        fs::write_json(&session_store::dir(env, &self.session).join("goal.json"), self)
    }

    /// The open goals of all sessions in the project.
    pub(crate) fn open_in(env: &Env, project: &Project) -> Result<Vec<Self>> {
        let sessions = fs::list(&session_store::root(env))?;
        let goals = sessions.iter().filter_map(|dir| fs::read_json::<Self>(&dir.join("goal.json")).ok()?);
        Ok(goals
            .filter(|goal| goal.status.is_open() && Project::find(&goal.dir).root == project.root)
            .collect())
    }

    pub(super) fn start_budget(&mut self, env: &Env) {
        self.rounds = 0;
        self.started_at = Timestamp::now();
        self.transcript_start = self.session.parse().map_or(0, |session| transcript::length(env, session));
    }

    /// The part of the budget that is used up, if any is.
    pub(super) fn spent_budget(&self, env: &Env) -> Option<String> {
        let credits = || {
            self.session.parse().map_or(0.0, |id| transcript::usage(env, id, self.transcript_start).credits)
        };
        let age = time::age(self.started_at, Timestamp::now());
        let rounds = (self.rounds >= self.max_rounds)
            .then(|| text::count(usize::try_from(self.max_rounds).unwrap_or(usize::MAX), "round"));
        let spent = rounds
            .or_else(|| {
                self.max_seconds.map(Duration::from_secs).filter(|most| age >= *most).map(time::brief)
            })
            .or_else(|| {
                self.max_credits.filter(|most| credits() >= *most).map(|most| format!("{most} credits"))
            });
        spent.map(|budget| format!("its budget of {budget} is spent"))
    }
}
