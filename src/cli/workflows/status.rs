use serde_json::json;

use super::{RECENT, view};
use crate::cli::{Exit, output};
use crate::config::Context;
use crate::project::modes;
use crate::run::Record;
use crate::sys::{Result, text, time};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Show finished and old runs too
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let live = Record::live(&context.project)?;
        let recent = super::readable_runs(context)?.take(if self.all { usize::MAX } else { RECENT });
        let stopped: Vec<_> = recent
            .filter(|run| live.iter().all(|live| live.id != run.id) && (self.all || run.is_resumable()))
            .collect();
        let (modes, warnings) = modes::list_active(&context.project);
        warnings.iter().for_each(output::warning);

        if self.json {
            let modes: Vec<_> =
                modes.iter().map(|state| json!({ "mode": state.mode(), "phase": state.phase() })).collect();
            output::json(
                &json!({ "runs": live.iter().chain(&stopped).map(as_json).collect::<Vec<_>>(), "modes": modes }),
            );
            return Ok(Exit::Done);
        }
        output::line(if live.is_empty() && modes.is_empty() { "No active modes." } else { "Active modes:" });
        for run in &live {
            output::line(format!(
                "  {} [{}]\n    {}",
                run.mode,
                text::one_line(&run.phase, 80),
                details(run)
            ));
        }
        for state in &modes {
            output::line(format!(
                "  {}{}",
                state.mode(),
                state.phase().map(|phase| format!(" [{phase}]")).unwrap_or_default()
            ));
        }
        if !stopped.is_empty() {
            output::line(if self.all { "Earlier runs:" } else { "Unfinished, for `omghc continue`:" });
        }
        for run in &stopped {
            output::line(format!("  {}: {}", run.status(), details(run)));
        }
        Ok(Exit::Done)
    }
}

pub(super) fn details(run: &Record) -> String {
    let rounds = view::iterations(&run.mode, &run.spent);
    let unsaved = if run.is_live() {
        time::age(run.updated_at, jiff::Timestamp::now())
    } else {
        std::time::Duration::ZERO
    };
    let time = time::brief(run.spent.time() + unsaved);
    view::joined([
        run.id.clone(),
        run.name.clone().unwrap_or_default(),
        rounds,
        view::spent_credits(run.spent.usage.credits),
        time,
        text::one_line(&run.task, 60),
    ])
}

pub(super) fn as_json(run: &Record) -> serde_json::Value {
    json!({
        "run": run.id, "mode": run.mode, "name": run.name, "status": run.status(), "phase": run.phase, "task": run.task,
        "detail": run.stop.as_ref().map(|stop| &stop.detail), "pid": run.is_live().then_some(run.pid), "dir": run.dir.to_string_lossy(),
        "started_at": time::iso(run.started_at), "budget": run.budget, "spent": run.spent,
    })
}
