use crate::cli::{Exit, output};
use crate::config::Context;
use crate::run::{Checkpoints, Undone};
use crate::sys::{Error, Result, text};
use crate::team::Team;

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
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let run =
            super::pick_run(context, self.run.as_deref(), |run| run.edits.is_some() || run.name.is_some())?
                .ok_or_else(super::no_run)?;
        let restored = match (&run.name, &run.edits) {
            (Some(_), None) if self.round > 0 => {
                return Err(Error::usage(format!("{} is a team, which has tasks and no rounds", run.id))
                    .with_hint("use `git revert` on a task's commit"));
            }
            (Some(team), None) => {
                let (restored, notices) =
                    Team::find(&context.project, Some(team))?.undo(context, self.redo)?;
                notices.iter().for_each(output::warning);
                restored
            }
            _ => {
                let Undone { restored, edited } =
                    Checkpoints::of(context, &run).undo(context, (!self.redo).then_some(self.round))?;
                if !edited.is_empty() {
                    let edited = text::one_line(&edited.join(", "), 300);
                    output::warning(format!(
                        "this also took back edits made since the run stopped, in {edited}"
                    ));
                }
                restored
            }
        };
        if self.json {
            output::json(&serde_json::json!({ "run": run.id, "restored": restored }));
        } else if restored.is_empty() {
            output::note("Nothing to restore: no file that the run changed differs.");
        } else {
            output::line(restored.join("\n"));
            output::note(format!(
                "Restored {}. `omghc undo {}{}` takes that back.",
                text::count(restored.len(), "file"),
                run.id,
                if self.redo { "" } else { " --redo" }
            ));
        }
        Ok(Exit::Done)
    }
}
