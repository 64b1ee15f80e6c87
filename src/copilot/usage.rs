use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// What one or more turns cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// Requests to the model.
    pub requests: u64,
    /// Tokens sent.
    pub input_tokens: u64,
    /// Tokens received.
    pub output_tokens: u64,
    /// AI credits. A custom provider reports none.
    pub credits: f64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.credits += other.credits;
    }
}

impl Usage {
    pub(crate) fn between(earlier: Self, later: Self) -> Self {
        Self {
            requests: later.requests.saturating_sub(earlier.requests),
            input_tokens: later.input_tokens.saturating_sub(earlier.input_tokens),
            output_tokens: later.output_tokens.saturating_sub(earlier.output_tokens),
            credits: (later.credits - earlier.credits).max(0.0),
        }
    }
}
