use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Stop, StopReason};
use crate::copilot::Usage;
use crate::sys::{text, time};

/// A run's limits. Each is a total over all its rounds and resumes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Budget {
    pub(crate) max_iterations: Option<u32>,
    pub(crate) timeout_seconds: Option<f64>,
    pub(crate) max_credits: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Spent {
    pub(crate) iterations: u32,
    /// While the run was going: the time between a stop and a resume is free.
    pub(crate) seconds: f64,
    pub(crate) usage: Usage,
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

    pub(crate) fn time_left(&self, spent: &Spent) -> Option<Duration> {
        self.timeout_seconds
            .and_then(|limit| Duration::try_from_secs_f64((limit - spent.seconds).max(0.0)).ok())
    }

    pub(crate) fn credits_left(&self, spent: &Spent) -> Option<f64> {
        self.max_credits.map(|limit| limit - spent.usage.credits)
    }

    pub(super) fn allow_iteration(&self, spent: &Spent) -> Result<(), Stop> {
        match self.max_iterations {
            Some(limit) if spent.iterations >= limit => Err(Stop::new(
                StopReason::MaxIterations,
                format!("the limit of {} is reached", text::count(limit as usize, "round")),
            )),
            _ => Ok(()),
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
