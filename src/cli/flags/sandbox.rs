//! `--sandbox` and `--no-sandbox`, and the question where a machine has no sandbox.

use crate::cli::output;
use crate::config::Context;
use crate::sandbox;
use crate::sys::Result;

#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub(in crate::cli) struct SandboxFlags {
    /// Confine the agent and the checks to the project [default: for unattended work, or the setting `sandbox`]
    #[arg(long, overrides_with = "no_sandbox")]
    sandbox: bool,
    /// Give the agent and the checks all your rights
    #[arg(long)]
    no_sandbox: bool,
}

impl SandboxFlags {
    pub(in crate::cli) fn choice(self) -> Option<bool> {
        (self.sandbox || self.no_sandbox).then_some(self.sandbox)
    }
}

/// Before unattended work. With no terminal nothing is asked, and the work stops before any model call.
pub(in crate::cli) fn ask_if_there_is_no_sandbox(context: &Context, choice: Option<bool>) -> Result<()> {
    let Some(cause) = sandbox::open_question(context, choice) else { return Ok(()) };
    let question =
        format!("{cause}\nRun unattended work with all your rights on this machine from now on? [y/N] ");
    let Some(answer) = output::read_line(&question) else { return Ok(()) };
    sandbox::remember_answer(&context.env, ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
