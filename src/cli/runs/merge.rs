use crate::cli::Exit;
use crate::cli::flags::{TermFlags, ask_if_there_is_no_sandbox};
use crate::cli::follow::follow;
use crate::cli::render::Format;
use crate::config::Context;
use crate::control::Merge;
use crate::run::RunOptions;
use crate::sys::Result;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The finished runs, each by its id, its branch or its pull request
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,
    /// Skip the repository's commit hooks
    #[arg(long)]
    no_commit_hooks: bool,
    /// Show each tool call
    #[arg(long)]
    verbose: bool,
    /// Run in the background
    #[arg(long)]
    detach: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    terms: TermFlags,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let terms = RunOptions::from(self.terms);
        ask_if_there_is_no_sandbox(context, terms.model.sandbox)?;
        let mut merge = Merge::new(self.runs);
        if self.no_commit_hooks {
            merge = merge.no_commit_hooks();
        }
        follow(&merge.launch(context, terms)?, Format { json: self.json, verbose: self.verbose }, self.detach)
    }
}
