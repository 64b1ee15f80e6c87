use crate::cli::{Exit, output};
use crate::config::Context;
use crate::run::expiry;
use crate::sys::{Result, text};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Keep this many of the latest
    #[arg(long, value_name = "N", default_value_t = 1)]
    keep: usize,
    /// Remove unfinished runs too
    #[arg(long)]
    all: bool,
    /// List them, and remove nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let runs = expiry::expired(context, self.keep, self.all)?;
        if !self.dry_run {
            runs.iter().try_for_each(|run| expiry::remove(context, run))?;
            expiry::remove_orphans(context)?;
        }
        let ids: Vec<_> = runs.iter().map(|run| &run.id).collect();
        if self.json {
            output::json(&serde_json::json!({ "pruned": ids }));
        } else {
            ids.iter().for_each(output::line);
            let verb = if self.dry_run { "Would remove" } else { "Removed" };
            output::note(format!(
                "{verb} {}. `git gc` frees the space of checkpoints.",
                text::count(ids.len(), "run")
            ));
        }
        Ok(Exit::Done)
    }
}
