//! The flags that loops and teams share.

use std::time::Duration;

use crate::cli::output;
use crate::config::Context;
use crate::run::Budget;
use crate::sys::{Result, time};
use crate::verify::{self, Amendment};

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Budget (totals over all rounds and resumes)")]
pub(in crate::cli) struct BudgetFlags {
    /// Stop after this many rounds
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_iterations: Option<u32>,
    /// Stop after this much time, such as 90s, 30m or 2h
    #[arg(long, value_name = "TIME", value_parser = time::parse_seconds)]
    timeout: Option<Duration>,
    /// Stop once this many AI credits are spent
    #[arg(long, value_name = "N", value_parser = positive)]
    max_credits: Option<f64>,
}

impl BudgetFlags {
    pub(in crate::cli) fn budget(&self) -> Budget {
        Budget {
            max_iterations: self.max_iterations,
            timeout_seconds: self.timeout.map(|timeout| timeout.as_secs_f64()),
            max_credits: self.max_credits,
        }
    }

    /// As they would be typed.
    pub(super) fn args(&self) -> Vec<String> {
        let Budget { max_iterations, timeout_seconds, max_credits } = self.budget();
        let flags = [
            ("max-iterations", max_iterations.map(f64::from)),
            ("timeout", timeout_seconds),
            ("max-credits", max_credits),
        ];
        flags.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?))).collect()
    }
}

fn positive(typed: &str) -> Result<f64, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("it must be a number above 0")
}

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Checks")]
pub(in crate::cli) struct CheckFlags {
    /// A command that must pass; repeatable [default: the setting `run.verify`, else detected]
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    verify: Vec<String>,
    /// The time that one check may take [default: the setting `run.check_timeout`]
    #[arg(long, value_name = "TIME", value_parser = time::parse_seconds)]
    check_timeout: Option<Duration>,
    /// Files that must stay unchanged, from this folder or the repository's root; repeatable
    #[arg(long, value_name = "GLOB")]
    protect: Vec<String>,
    /// Accept changes to the tests, the checks and protected files
    #[arg(long)]
    allow_test_changes: bool,
    /// Finish although tests that failed at the start still do [default: the setting `run.allow_old_failures`]
    #[arg(long)]
    allow_old_failures: bool,
}

impl CheckFlags {
    pub(in crate::cli) fn terms(&self, context: &Context) -> Result<Amendment> {
        let Self { verify, check_timeout, protect, allow_test_changes, allow_old_failures } = self.clone();
        verify::unmatched_globs(context, &protect)?.iter().for_each(output::warning);
        Ok(Amendment { verify, check_timeout, protect, allow_test_changes, allow_old_failures })
    }

    pub(super) fn replace_checks(&self) -> bool {
        !self.verify.is_empty()
    }

    /// As they would be typed.
    pub(super) fn args(&self) -> Vec<String> {
        let switches = [
            ("--allow-test-changes", self.allow_test_changes),
            ("--allow-old-failures", self.allow_old_failures),
        ];
        let mut args: Vec<_> =
            switches.into_iter().filter(|(_, given)| *given).map(|(flag, _)| flag.to_owned()).collect();
        args.extend(self.verify.iter().map(|command| format!("--verify={command}")));
        args.extend(self.protect.iter().map(|glob| format!("--protect={glob}")));
        args.extend(self.check_timeout.map(|limit| format!("--check-timeout={}", limit.as_secs_f64())));
        args
    }
}

pub(super) fn not_blank(typed: &str) -> Result<String, &'static str> {
    if typed.trim().is_empty() { Err("it is empty") } else { Ok(typed.to_owned()) }
}
