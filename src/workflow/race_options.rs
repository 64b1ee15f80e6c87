//! What a race is asked to be.

use serde::{Deserialize, Serialize};

use crate::sys::{Error, Result};

const MOST_ATTEMPTS: u32 = 8;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Race {
    pub(crate) attempts: Option<u32>,
    /// The attempts' models, in turn.
    pub(crate) models: Vec<String>,
    pub(crate) pick: Pick,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pick {
    /// The first, and the others stop.
    #[default]
    First,
    /// A reviewer's choice, when all have ended.
    Best,
}

impl Race {
    pub(crate) fn attempts(&self) -> u32 {
        self.attempts.unwrap_or(1)
    }

    pub(super) fn checked(self) -> Result<Self> {
        if !(1..=MOST_ATTEMPTS).contains(&self.attempts()) {
            return Err(Error::usage(format!("a race has between 1 and {MOST_ATTEMPTS} attempts")));
        }
        if self.models.len() > self.attempts() as usize
            || self.models.iter().any(|model| model.trim().is_empty())
        {
            return Err(Error::usage(
                "a race takes at most one model for each attempt, and each needs a name",
            ));
        }
        Ok(self)
    }

    pub(super) fn model_of(&self, attempt: u32) -> Option<&str> {
        self.models.iter().cycle().nth(attempt as usize - 1).map(|model| model.trim())
    }
}
