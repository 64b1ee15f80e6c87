use crate::cli::{Exit, output};
use crate::config::Context;
use crate::run::{Record, Rewind, Undone};
use crate::sys::{Result, text};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run [default: the latest that edits]
    run: Option<String>,
    /// Go back to the files as they were after this round; 0 is before the run
    #[arg(long, value_name = "N", default_value_t = 0)]
    round: u32,
    /// Undo the last undo
    #[arg(long, conflicts_with = "round")]
    redo: bool,
    /// Also restore the files whose changes may be yours
    #[arg(long, conflicts_with = "redo")]
    all: bool,
    /// List the files, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let run = super::pick_run(context, self.run.as_deref(), Record::has_changes)?;
        let round = (!self.redo).then_some(self.round);
        let Undone { restored, unattributed, warnings, notes } =
            run.rewind(Rewind { round, only_lists: self.dry_run, takes_unattributed: self.all })?;
        warnings.iter().for_each(output::warning);
        notes.iter().for_each(output::note);
        if self.json {
            output::json(
                &serde_json::json!({ "run": run.id(), "restored": restored, "unattributed": unattributed, "warnings": warnings, "notes": notes, "dry_run": self.dry_run }),
            );
        } else if restored.is_empty() && !unattributed.is_empty() {
            output::note("Nothing was changed.");
        } else if restored.is_empty() {
            output::note("Nothing to restore: no file that the run changed differs.");
        } else if self.dry_run {
            output::line(restored.join("\n"));
            output::note("Nothing was changed.");
        } else {
            output::line(restored.join("\n"));
            output::note(format!(
                "Restored {}. `omghc undo {}{}` reverses that.",
                text::count(restored.len(), "file"),
                run.record.handle(),
                if self.redo { "" } else { " --redo" }
            ));
        }
        Ok(Exit::Done)
    }
}
