use crate::cli::{Exit, output};
use crate::config::Context;
use crate::run::RunReport;
use crate::sys::Result;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run [default: the latest]
    run: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let report = RunReport::of(&super::pick_run(context, self.run.as_deref(), |_| true)?.record)?;
        if self.json {
            output::json(&report);
        } else {
            output::line(report.markdown());
        }
        Ok(Exit::Done)
    }
}
