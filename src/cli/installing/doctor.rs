use super::report::shorten;
use crate::cli::{self, Exit, output};
use crate::setup::doctor::{Doctor, Status};
use crate::sys::{Env, Result, text};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Also test a skill, each hook and an MCP call in the real Copilot, with no login or credits
    #[arg(long)]
    probe_hooks: bool,
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, env: &Env) -> Result<Exit> {
        let doctor = Doctor::new(env.clone());
        cli::cancel_on_signal(&doctor.context);
        let spinner = output::spinner().with_message("checking");
        let diagnosis = doctor.examine(self.probe_hooks)?;
        drop(spinner);

        let summary = &diagnosis.summary;
        if self.json {
            output::json(&diagnosis);
        } else {
            for check in &diagnosis.checks {
                let status = match check.status {
                    Status::Ok => "ok",
                    Status::Warn => "warn",
                    Status::Fail => "FAIL",
                };
                output::line(shorten(env, format!("{status:4}  {}: {}", check.name, check.message)));
                if let Some(advice) = &check.advice {
                    output::line(shorten(env, format!("      fix: {advice}")));
                }
            }
            let warnings = text::count(summary.warnings, "warning");
            output::line(format!("\n{} passed, {warnings}, {} failed", summary.passed, summary.failed));
        }
        Ok(if summary.failed == 0 { Exit::Done } else { Exit::Failed })
    }
}
