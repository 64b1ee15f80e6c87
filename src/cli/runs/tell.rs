use crate::cli::{Exit, output};
use crate::config::Context;
use crate::control::{self, Recipient, Run, Told};
use crate::run::{RunKind, RunStatus};
use crate::sys::{Result, text};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The message. A run's id, branch or pull request may come first
    #[arg(required = true)]
    message: Vec<String>,
    /// Tell this run alone [default: whatever is running, else the run that can be resumed]
    #[arg(long)]
    run: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(mut self, context: &Context) -> Result<Exit> {
        if self.run.is_none() && control::starts_with_run(context, &self.message) {
            self.run = Some(self.message.remove(0));
        }
        let message = self.message.join(" ");
        let recipient = self.run.as_deref().map_or(Recipient::Current, Recipient::Run);
        let Told { runs, sessions, .. } = control::tell(context, recipient, &message, &mut output::warning)?;
        if self.json {
            output::json(
                &serde_json::json!({ "runs": runs.iter().map(Run::id).collect::<Vec<_>>(), "sessions": sessions }),
            );
            return Ok(Exit::Done);
        }
        for run in &runs {
            let is_listening = run.status() == RunStatus::Running && run.kind() != RunKind::Actions;
            output::line(format!(
                "{} will get the message {}.",
                run.record.title(),
                if is_listening {
                    "in its next round".to_owned()
                } else {
                    format!("after `omghc continue {}`", run.id())
                }
            ));
        }
        if sessions > 0 {
            output::line(format!(
                "{} will get the message after the next tool call.",
                text::count(sessions, "live session")
            ));
        }
        Ok(Exit::Done)
    }
}
