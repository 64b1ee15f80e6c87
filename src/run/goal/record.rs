//! A session's goal, as it is stored.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::config::Context;
use crate::copilot::transcript;
use crate::project::session_store;
use crate::run::in_session::InSession;
use crate::run::{Budget, Origin, Record, Spent, Stop, StopReason};
use crate::sys::{Env, Project, Result, fs, time};
use crate::verify::{Contract, Evidence, JudgeState};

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
    /// `None` in a goal from release 1.0.0, and in one from 1.1.0 that has no check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) contract: Option<Contract>,
    #[serde(default)]
    #[serde(rename = "standing")]
    pub(super) judge_state: JudgeState,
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

    /// The goals of all sessions in the project.
    pub(crate) fn all_in(env: &Env, project: &Project) -> Result<Vec<Self>> {
        let sessions = fs::list(&session_store::root(env))?;
        let goals = sessions.iter().filter_map(|dir| fs::read_json::<Self>(&dir.join("goal.json")).ok()?);
        Ok(goals.filter(|goal| Project::find(&goal.dir).root == project.root).collect())
    }

    pub(super) fn start_budget(&mut self, env: &Env) {
        self.rounds = 0;
        self.started_at = Timestamp::now();
        self.transcript_start = self.session.parse().map_or(0, |session| transcript::length(env, session));
    }

    pub(super) fn budget(&self) -> Budget {
        Budget {
            max_iterations: Some(u32::try_from(self.max_rounds).unwrap_or(u32::MAX)),
            timeout_seconds: self.max_seconds.map(|most| Duration::from_secs(most).as_secs_f64()),
            max_credits: self.max_credits,
        }
    }

    /// The limit that is reached, if one is. A renewed budget counts from its renewal.
    pub(super) fn spent_budget(&self, env: &Env) -> Option<Stop> {
        let session = self.session.parse().ok().filter(|_| self.max_credits.is_some());
        let spent = Spent {
            iterations: u32::try_from(self.rounds).unwrap_or(u32::MAX),
            seconds: time::age(self.started_at, Timestamp::now()).as_secs_f64(),
            usage: session.map(|id| transcript::usage(env, id, self.transcript_start)).unwrap_or_default(),
        };
        self.budget().allow_round(&spent).err()
    }

    pub(super) fn run<'a>(&'a self, context: &'a Context) -> InSession<'a> {
        InSession { context, session: &self.session, mode: "goal" }
    }

    pub(crate) fn record(&self, context: &Context) -> Result<Record> {
        let run = self.run(context);
        let mut record = run.stored()?.unwrap_or_else(|| Record {
            started_at: self.started_at,
            updated_at: self.started_at,
            ..run.new_record(&self.objective, self.budget())
        });
        // A goal from release 1.0.0 has no record that says so.
        let stop = match self.status {
            Status::Active => None,
            Status::Complete => Some(StopReason::Done),
            Status::Stopped => Some(StopReason::Error),
            Status::Paused | Status::Dropped => Some(StopReason::Cancelled),
        };
        record.stop = stop
            .map(|reason| record.stop.take().unwrap_or_else(|| Stop::new(reason, self.standing_in_words())));
        record.dismissed = self.status == Status::Dropped;
        self.status.name().clone_into(&mut record.phase);
        Ok(Record { origin: Origin::Goal(self.session.clone()), is_active: Some(stop.is_none()), ..record })
    }

    pub(super) fn standing_in_words(&self) -> String {
        self.stop_reason.clone().unwrap_or_else(|| format!("the goal is {}", self.status.name()))
    }
}
