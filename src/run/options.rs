//! What any kind of run can be asked for, at its start or on a resume.

use std::time::Duration;

use super::Budget;
use crate::config::ModelRequest;
use crate::verify::Amendment;

#[derive(Debug, Clone, Default)]
pub(crate) struct RunOptions {
    pub(crate) model: ModelOptions,
    pub(crate) checks: Amendment,
    pub(crate) budget: BudgetOptions,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct ModelOptions {
    /// One model for every role.
    pub(crate) model: Option<String>,
    pub(crate) effort: Option<String>,
    /// Start on the lightest tier, and move up when the work makes no progress.
    pub(crate) escalate: bool,
    /// `None` leaves it to the settings.
    pub(crate) sandbox: Option<bool>,
}

impl ModelOptions {
    pub(crate) fn lay_over(&self, request: &mut ModelRequest) {
        request.model = self.model.clone().or(request.model.take());
        request.effort = self.effort.clone().or(request.effort.take());
        request.escalates |= self.escalate;
    }
}

/// Totals over all rounds and resumes.
#[derive(Debug, Clone, Default)]
pub(crate) struct BudgetOptions {
    pub(crate) max_iterations: Option<u32>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) max_credits: Option<f64>,
}

impl BudgetOptions {
    pub(crate) fn budget(&self) -> Budget {
        Budget {
            max_iterations: self.max_iterations,
            timeout_seconds: self.timeout.map(|timeout| timeout.as_secs_f64()),
            max_credits: self.max_credits,
        }
    }
}
