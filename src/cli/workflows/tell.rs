use crate::cli::{Exit, output};
use crate::config::Context;
use crate::project::live;
use crate::run::Record;
use crate::sys::{Error, Result, text};

const MAX_MESSAGE_BYTES: usize = 8 << 10;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// What to say
    #[arg(required = true)]
    message: Vec<String>,
    /// Tell this run alone [default: whatever is going, else the newest run that can be resumed]
    #[arg(long)]
    run: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let message = self.message.join(" ");
        if message.trim().is_empty() || message.len() > MAX_MESSAGE_BYTES {
            return Err(Error::usage(format!(
                "a message needs between 1 byte and {} KB",
                MAX_MESSAGE_BYTES >> 10
            )));
        }
        let (mut runs, sessions) = match self.run {
            Some(_) => (Vec::new(), 0),
            None => (Record::live(&context.project)?, live::tell(context, &message)?),
        };
        if runs.is_empty() {
            // A run that stopped to ask is waiting for this, whatever else is open.
            let asked = |run: &Record| ["blocked", "needs-input"].contains(&run.status().as_str());
            runs.extend(super::pick_run(context, self.run.as_deref(), |run| {
                run.is_resumable() && (sessions == 0 || asked(run))
            })?);
        }
        runs.retain(|run| !run.is_done());
        if runs.is_empty() && sessions == 0 {
            return Err(Error::not_found("there is no unfinished run or live session to tell")
                .with_hint("`omghc status` shows what there is"));
        }
        runs.iter().try_for_each(|run| run.tell(&message))?;
        if self.json {
            output::json(
                &serde_json::json!({ "runs": runs.iter().map(|run| &run.id).collect::<Vec<_>>(), "sessions": sessions }),
            );
            return Ok(Exit::Done);
        }
        for run in &runs {
            output::line(format!(
                "{} will hear it {}.",
                run.id,
                if run.is_live() { "in its next round" } else { "after `omghc continue`" }
            ));
        }
        if sessions > 0 {
            output::line(format!(
                "{} will hear it after the next tool call.",
                text::count(sessions, "live session")
            ));
        }
        Ok(Exit::Done)
    }
}
