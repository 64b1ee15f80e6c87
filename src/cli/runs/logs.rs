use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use crate::cli::{Exit, output};
use crate::config::Context;
use crate::control::Logs;
use crate::run::RunEvent;
use crate::sys::Result;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run [default: the active one, else the newest]
    run: Option<String>,
    /// Keep printing until the run stops
    #[arg(short, long)]
    follow: bool,
    /// Print the events as JSON lines
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let record = super::pick_run(context, self.run.as_deref(), |_| true)?.record;
        show_logs(context, &Logs::Run(record.into()), self.follow, self.json)
    }
}

pub(in crate::cli) fn show_logs(context: &Context, logs: &Logs, follow: bool, json: bool) -> Result<Exit> {
    logs.read(context, follow, &mut |task, line| match task {
        Some(id) if json => output::json(&json!({ "task_id": id, "line": line })),
        Some(id) => output::line(format!("[{id}] {line}")),
        None if json => output::raw(&format!("{line}\n")),
        None => show_event(line),
    })?;
    Ok(Exit::Done)
}

fn show_event(line: &str) {
    match serde_json::from_str(line) {
        Ok(RunEvent::Answer { text }) => output::line(text),
        Ok(event) => {
            let at = serde_json::from_str::<serde_json::Value>(line)
                .ok()
                .and_then(|line| line["at"].as_str()?.parse::<Timestamp>().ok());
            let at = at
                .map(|at| format!("{} ", TimeZone::system().to_datetime(at).strftime("%H:%M:%S")))
                .unwrap_or_default();
            if let Some(text) = event.line(true) {
                output::line(format!("{at}{text}"));
            }
        }
        Err(_) => {}
    }
}
