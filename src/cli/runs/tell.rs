use crate::cli::{Exit, output};
use crate::config::Context;
use crate::control::{self, Run};
use crate::project::live;
use crate::run::{Record, RunKind, RunStatus, StopReason};
use crate::sys::{Error, Result, text};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// What to say, perhaps after a run's id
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
    pub(super) fn run(mut self, context: &Context) -> Result<Exit> {
        let is_id = |word: &str| {
            word.rsplit_once('-').is_some_and(|(mode, number)| {
                number.parse::<u64>().is_ok()
                    && (["team", "task"].contains(&mode)
                        || crate::workflow::WorkflowSpec::find(mode).is_some())
            })
        };
        if self.run.is_none()
            && (is_id(&self.message[0])
                || Run::find(context, &self.message[0]).is_ok_and(|run| run.id() == self.message[0]))
        {
            self.run = Some(self.message.remove(0));
        }
        let message = self.message.join(" ");
        control::check_message(&message)?;
        let (mut runs, sessions) = match self.run {
            Some(_) => (Vec::new(), 0),
            None => (Run::going(context, &mut output::warning)?, live::tell(context, &message)?),
        };
        // Their sessions have been told.
        runs.retain(|run| sessions == 0 || !matches!(run.kind(), RunKind::Mode | RunKind::Goal));
        if runs.is_empty() {
            // A run that stopped to ask is waiting for this, whatever else is open.
            let asked = |run: &Record| {
                matches!(run.status(), RunStatus::Stopped(StopReason::Blocked | StopReason::NeedsInput))
                    && run.kind() != RunKind::Mode
            };
            let awaits = |run: &Record| {
                run.is_resumable() && run.kind() != RunKind::Task && (sessions == 0 || asked(run))
            };
            runs.extend(
                Run::pick(context, self.run.as_deref(), awaits, &mut drop)?
                    .filter(|run| !run.record.is_done()),
            );
        }
        if runs.is_empty() && sessions == 0 {
            return Err(Error::not_found("there is no unfinished run or live session to tell")
                .with_hint("`omghc status` shows what there is"));
        }
        runs.iter().try_for_each(|run| run.tell(&message))?;
        if self.json {
            output::json(
                &serde_json::json!({ "runs": runs.iter().map(Run::id).collect::<Vec<_>>(), "sessions": sessions }),
            );
            return Ok(Exit::Done);
        }
        for run in &runs {
            let is_listening = run.status() == RunStatus::Running && run.kind() != RunKind::Actions;
            output::line(format!(
                "{} will hear it {}.",
                run.id(),
                if is_listening { "in its next round" } else { "after `omghc continue`" }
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
