//! The flags that every kind of run shares: its model, its checks and its budget.

use std::time::Duration;

use super::sandbox::SandboxFlags;
use super::values::{EFFORTS, not_blank, positive, whole_positive};
use crate::run::{BudgetOptions, ModelOptions, RunOptions};
use crate::sys::time;
use crate::verify::Amendment;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct TermFlags {
    #[command(flatten)]
    pub(in crate::cli) model: ModelFlags,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl From<TermFlags> for RunOptions {
    fn from(flags: TermFlags) -> Self {
        Self { model: flags.model.into(), checks: flags.checks.into(), budget: flags.budget.into() }
    }
}

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct ModelFlags {
    /// One model for every role
    #[arg(short, long, value_name = "ID")]
    pub(in crate::cli) model: Option<String>,
    /// Reasoning effort
    #[arg(long, value_name = "LEVEL", value_parser = EFFORTS)]
    pub(in crate::cli) effort: Option<String>,
    /// Start on the lightest tier, and move up when the work makes no progress [default: the setting `run.escalate`]
    #[arg(long, conflicts_with = "model")]
    pub(in crate::cli) escalate: bool,
    #[command(flatten)]
    pub(in crate::cli) sandbox: SandboxFlags,
}

impl From<ModelFlags> for ModelOptions {
    fn from(flags: ModelFlags) -> Self {
        Self {
            model: flags.model,
            effort: flags.effort,
            escalate: flags.escalate,
            sandbox: flags.sandbox.choice(),
        }
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Checks")]
pub(in crate::cli) struct CheckFlags {
    /// A command that must pass; repeatable [default: the setting `run.verify`, else detected]
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    verify: Vec<String>,
    /// The time that one check may take [default: the setting `run.check_timeout`]
    #[arg(long, value_name = "TIME", value_parser = time::parse_seconds)]
    check_timeout: Option<Duration>,
    /// Files that must stay unchanged, from this folder or the repository's root; repeatable
    #[arg(long, value_name = "GLOB", value_parser = not_blank)]
    protect: Vec<String>,
    /// Accept changes to the tests, the checks and protected files
    #[arg(long)]
    allow_test_changes: bool,
    /// Finish even if tests that failed at the start still fail [default: the setting `run.allow_old_failures`]
    #[arg(long)]
    allow_old_failures: bool,
    /// Have a fresh read-only reviewer approve the work [default: the setting `run.review`]
    #[arg(long, overrides_with = "no_review")]
    review: bool,
    /// Finish with no reviewer
    #[arg(long)]
    no_review: bool,
}

impl From<CheckFlags> for Amendment {
    fn from(flags: CheckFlags) -> Self {
        Self {
            verify: flags.verify,
            check_timeout: flags.check_timeout,
            protect: flags.protect,
            allow_test_changes: flags.allow_test_changes,
            allow_old_failures: flags.allow_old_failures,
            review: flags.review,
            no_review: flags.no_review,
        }
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Budget (totals over all rounds and resumes)")]
pub(in crate::cli) struct BudgetFlags {
    /// Stop after this many rounds
    #[arg(long, value_name = "N", value_parser = whole_positive)]
    max_iterations: Option<u32>,
    /// Stop after this much time, such as 90s, 30m or 2h
    #[arg(long, value_name = "TIME", value_parser = time::parse_seconds)]
    timeout: Option<Duration>,
    /// Stop once this many AI credits are spent. The default is the setting `run.max_credits`
    #[arg(long, value_name = "N", value_parser = positive)]
    max_credits: Option<f64>,
}

impl From<BudgetFlags> for BudgetOptions {
    fn from(flags: BudgetFlags) -> Self {
        Self { max_iterations: flags.max_iterations, timeout: flags.timeout, max_credits: flags.max_credits }
    }
}
