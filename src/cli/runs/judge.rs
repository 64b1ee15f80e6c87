//! `omghc judge`.

use crate::cli::flags::{CheckFlags, SandboxFlags, ask_if_there_is_no_sandbox, not_blank};
use crate::cli::render::{Format, Renderer};
use crate::cli::{self, Exit, output};
use crate::config::{Context, ModelRequest};
use crate::control::JudgeRequest;
use crate::sandbox;
use crate::sys::Result;
use crate::verify::{self, Amendment};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The work since BASE, up to TIP or else to your files as they are [default: the uncommitted changes]
    #[arg(value_name = "BASE[..TIP]")]
    range: Option<String>,
    /// What the work should do [default: the commits' messages]
    #[arg(long, value_name = "TEXT", value_parser = not_blank, allow_hyphen_values = true)]
    task: Option<String>,
    /// The reviewer's model
    #[arg(short, long, value_name = "ID")]
    model: Option<String>,
    #[command(flatten)]
    sandbox: SandboxFlags,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    checks: CheckFlags,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        ask_if_there_is_no_sandbox(context, self.sandbox.choice())?;
        let context = &sandbox::unattended(context, self.sandbox.choice());
        let checks = Amendment::from(self.checks);
        verify::unmatched_globs(context, &checks.protect)?.iter().for_each(output::warning);
        cli::cancel_on_signal(context);
        let model = ModelRequest { model: self.model, ..ModelRequest::default() };
        let request = JudgeRequest { range: self.range, task: self.task, checks, model };
        let renderer = Renderer::for_loop(Format::default());
        let judged = request.judge(context, &|event| renderer.show(event));
        drop(renderer);
        let (reason, report) = judged?;
        if self.json {
            output::json(&report);
        } else {
            output::line(report.markdown());
        }
        Ok(reason.into())
    }
}
