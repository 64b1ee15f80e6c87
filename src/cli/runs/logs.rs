use std::io::{BufRead, BufReader};

use jiff::{Timestamp, tz::TimeZone};

use crate::cli::{Exit, output};
use crate::config::Context;
use crate::control::Run;
use crate::run::{RunEvent, RunKind};
use crate::sys::{Cancel, IoContext, Result, fs};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run [default: the one that is going, else the newest]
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
        let run = super::pick_run(context, self.run.as_deref(), |_| true)?.record;
        let (mut log, mut line) = (None, String::new());
        loop {
            // Asked first, so that the lines which it writes as it stops are still read.
            let goes_on = self.follow && Run::find(context, &run.id)?.record.is_live();
            if log.is_none() {
                log = fs::open(&run.log())?.map(BufReader::new);
            }
            while let Some(log) = &mut log
                && log.read_line(&mut line).or_cannot("read", run.log())? > 0
                && line.ends_with('\n')
            {
                show(&std::mem::take(&mut line), self.json);
            }
            if !goes_on {
                return Ok(Exit::Done);
            }
            // Each look at a team on Actions is a fetch.
            std::thread::sleep(Cancel::POLL * if run.kind() == RunKind::Actions { 300 } else { 4 });
        }
    }
}

fn show(line: &str, json: bool) {
    match serde_json::from_str(line) {
        _ if json => output::raw(line),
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
