use crate::cli::{Exit, output};
use crate::config::Context;
use crate::control::Overview;
use crate::sys::Result;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Show finished and old runs too
    #[arg(long)]
    all: bool,
    /// Show every project, as is the default outside one
    #[arg(long)]
    global: bool,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let read = if self.global { Overview::of_every_project } else { Overview::from_here };
        let overview = read(context, self.all, &mut output::warning)?;
        if self.json {
            output::json(&overview.json());
        } else {
            output::line(overview);
        }
        Ok(Exit::Done)
    }
}
