use serde_json::json;

use crate::cli::{Exit, output};
use crate::config::Context;
use crate::project::modes;
use crate::run::Record;
use crate::run::background::{self, Task};
use crate::sys::{Error, ErrorKind, Result, process};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// A run, team or mode [default: the one that is going]. Several words are a remark, and name none
    #[arg(value_name = "RUN")]
    words: Vec<String>,
    /// Stop every run in this project
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let project = &context.project;
        let (mut runs, mut states) = (Record::live(project)?, modes::list_active(project).0);
        if let [name] = self.words.as_slice() {
            states.retain(|state| state.mode() == name);
            runs.retain(|run| run.mode == *name);
            if runs.is_empty() && states.is_empty() {
                // A killed run may have left processes, too.
                runs.extend(
                    Some(Record::find(project, name)?).filter(|run| run.is_live() || run.stop.is_none()),
                );
            }
        }
        if runs.is_empty() {
            let killed = super::readable_runs(context)?.take(super::RECENT).filter(|run| run.stop.is_none());
            for run in killed.filter(|run| !run.is_live()) {
                process::stop_tagged(&run.owner());
            }
        }
        if runs.len() > 1 && !self.all {
            let names: Vec<_> = runs.iter().map(|run| run.id.as_str()).collect();
            return Err(Error::usage(format!("several runs are going: {}", names.join(", ")))
                .with_hint("name one, or add --all"));
        }
        let patience = context.cancel.or_after(Some(std::time::Duration::from_secs(30)));
        for run in &runs {
            run.cancel(&patience).map_err(|error| match error.kind() {
                ErrorKind::Timeout => Error::new(ErrorKind::Busy, format!("{} has not stopped yet", run.id))
                    .with_hint(format!("its process, {}, may be suspended", run.pid)),
                _ => error,
            })?;
        }
        for state in &states {
            modes::write(
                project,
                state.mode(),
                json!({ "active": false, "current_phase": "cancelled" }),
                None,
            )?;
            modes::hints::clear(project, state.mode())?;
        }
        let cancelled: Vec<_> =
            runs.iter().map(|run| run.id.as_str()).chain(states.iter().map(modes::State::mode)).collect();
        let is_at_work = |task: &Task| task.project == project.root && !task.status.has_ended();
        let tasks = background::list(&context.env, is_at_work)?.0;
        for task in &tasks {
            output::note(format!("task {0} goes on; `omghc task cancel {0}` stops it", task.id));
        }
        match cancelled.as_slice() {
            _ if self.json => output::json(&json!({ "cancelled": cancelled })),
            [] if self.words.len() == 1 => output::line(format!("{} is not running.", self.words[0])),
            [] if !tasks.is_empty() => output::line("No loop or team is running in this project."),
            [] => output::line("Nothing is running in this project."),
            names => output::line(format!("Cancelled {}.", names.join(", "))),
        }
        Ok(Exit::Done)
    }
}
