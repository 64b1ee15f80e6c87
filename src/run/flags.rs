//! The flags that every kind of run shares, on the command line and in Copilot.

use std::time::Duration;

use super::Budget;
use crate::config::ModelRequest;
use crate::sys::time;
use crate::verify::Amendment;

pub(crate) const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct TermFlags {
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    #[command(flatten)]
    pub(crate) checks: Amendment,
    #[command(flatten)]
    pub(crate) budget: BudgetFlags,
}

#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct ModelFlags {
    /// One model for every role
    #[arg(short, long, value_name = "ID")]
    pub(crate) model: Option<String>,
    /// Reasoning effort
    #[arg(long, value_name = "LEVEL", value_parser = EFFORTS)]
    pub(crate) effort: Option<String>,
    /// Start on the lightest tier, and move up when the work makes no progress [default: the setting `run.escalate`]
    #[arg(long, conflicts_with = "model")]
    pub(crate) escalate: bool,
    /// Confine the agent and the checks to the project [default: the setting `sandbox`]
    #[arg(long)]
    pub(crate) sandbox: bool,
}

impl ModelFlags {
    pub(crate) fn lay_over(&self, request: &mut ModelRequest) {
        request.model = self.model.clone().or(request.model.take());
        request.effort = self.effort.clone().or(request.effort.take());
        request.escalates |= self.escalate;
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Budget (totals over all rounds and resumes)")]
pub(crate) struct BudgetFlags {
    /// Stop after this many rounds
    #[arg(long, value_name = "N", value_parser = whole_positive)]
    pub(crate) max_iterations: Option<u32>,
    /// Stop after this much time, such as 90s, 30m or 2h
    #[arg(long, value_name = "TIME", value_parser = time::parse_seconds)]
    pub(crate) timeout: Option<Duration>,
    /// Stop once this many AI credits are spent
    #[arg(long, value_name = "N", value_parser = positive)]
    pub(crate) max_credits: Option<f64>,
}

impl BudgetFlags {
    pub(crate) fn budget(&self) -> Budget {
        Budget {
            max_iterations: self.max_iterations,
            timeout_seconds: self.timeout.map(|timeout| timeout.as_secs_f64()),
            max_credits: self.max_credits,
        }
    }
}

fn positive(typed: &str) -> Result<f64, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("it must be a number above 0")
}

fn whole_positive(typed: &str) -> Result<u32, &'static str> {
    typed.parse().ok().filter(|number| *number > 0).ok_or("it must be a number above 0")
}
