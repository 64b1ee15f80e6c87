use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Stop, StopReason};
use crate::config::Context;
use crate::copilot::Usage;
use crate::sys::{text, time};

/// A run's limits. Each is a total over all its rounds and resumes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Budget {
    /// Rounds, or a team's turns.
    pub max_iterations: Option<u32>,
    /// Time at work.
    pub timeout_seconds: Option<f64>,
    /// AI credits.
    pub max_credits: Option<f64>,
}

/// What a run has used of its [`Budget`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Spent {
    /// Rounds, or a team's turns.
    pub iterations: u32,
    /// While the run was going: the time between a stop and a resume is free.
    pub seconds: f64,
    /// Requests, tokens and credits.
    pub usage: Usage,
}

impl Spent {
    pub(crate) fn time(&self) -> Duration {
        Duration::try_from_secs_f64(self.seconds).unwrap_or_default()
    }
}

impl std::fmt::Display for Budget {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let limits = [
            self.max_iterations.map(|rounds| text::count(rounds as usize, "round")),
            self.time_left(&Spent::default()).map(time::brief),
            self.max_credits.map(|credits| format!("{credits} credits")),
        ];
        match limits.into_iter().flatten().collect::<Vec<_>>().as_slice() {
            [] => formatter.write_str("no budget"),
            limits => write!(formatter, "up to {}", limits.join(", ")),
        }
    }
}

impl Budget {
    /// These limits, and `others` where there is none.
    pub(crate) fn or(self, others: Self) -> Self {
        Self {
            max_iterations: self.max_iterations.or(others.max_iterations),
            timeout_seconds: self.timeout_seconds.or(others.timeout_seconds),
            max_credits: self.max_credits.or(others.max_credits),
        }
    }

    /// With the credits of `run.max_credits`, unless it has a limit of its own.
    pub(crate) fn or_default_credits(self, context: &Context) -> Self {
        Self { max_credits: self.max_credits.or(context.settings.run.max_credits), ..self }
    }

    pub(crate) fn time_left(&self, spent: &Spent) -> Option<Duration> {
        self.timeout_seconds
            .and_then(|limit| Duration::try_from_secs_f64((limit - spent.seconds).max(0.0)).ok())
    }

    pub(crate) fn credits_left(&self, spent: &Spent) -> Option<f64> {
        self.max_credits.map(|limit| limit - spent.usage.credits)
    }

    pub(crate) fn allow_round(&self, spent: &Spent) -> Result<(), Stop> {
        let reached =
            |reason, limit: String| Err(Stop::new(reason, format!("the limit of {limit} is reached")));
        match (self.max_iterations, self.time_left(&Spent::default())) {
            (Some(limit), _) if spent.iterations >= limit => {
                reached(StopReason::MaxIterations, text::count(limit as usize, "round"))
            }
            (_, Some(limit)) if spent.time() >= limit => reached(StopReason::Timeout, time::brief(limit)),
            _ => self.allow_turn(spent),
        }
    }

    pub(super) fn allow_turn(&self, spent: &Spent) -> Result<(), Stop> {
        match self.max_credits {
            Some(limit) if spent.usage.credits >= limit => Err(Stop::new(
                StopReason::MaxCredits,
                format!("{:.1} of {limit} credits are spent", spent.usage.credits),
            )),
            _ => Ok(()),
        }
    }
}
