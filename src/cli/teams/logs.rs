use std::collections::HashMap;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::time::Duration;

use serde_json::json;

use super::flags::Named;
use crate::cli::{Exit, output};
use crate::sys::{Env, IoContext, Result, fs};
use crate::team::Team;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    named: Named,
    /// Only this task
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Keep printing until the team stops
    #[arg(short, long)]
    follow: bool,
}

impl Args {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let (context, team) = self.named.open(env)?;
        let only = self.task.as_ref().map(|id| team.existing_task(id)).transpose()?.map(|task| vec![task.id]);
        if team.remote()?.is_some() {
            output::note(
                "The logs of a team on Actions are those of its jobs: `gh run view --log` shows them.",
            );
        }
        let mut printed = HashMap::new();
        loop {
            let was_running = team.is_running();
            for id in only.clone().map_or_else(|| team.task_ids(), Ok)? {
                self.print_new(&team, &id, printed.entry(id.clone()).or_default())?;
            }
            if !self.follow || !was_running {
                return Ok(Exit::Done);
            }
            context.cancel.sleep(Duration::from_millis(300))?;
        }
    }

    fn print_new(&self, team: &Team, id: &str, printed: &mut u64) -> Result<()> {
        let path = team.log_file(id);
        let Some(mut log) = fs::open(&path)? else { return Ok(()) };
        log.seek(SeekFrom::Start(*printed)).or_cannot("read", &path)?;
        for line in BufReader::new(log).split(b'\n') {
            let line = line.or_cannot("read", &path)?;
            *printed += line.len() as u64 + 1;
            let line = String::from_utf8_lossy(&line);
            if self.named.common.json {
                output::json(&json!({ "task_id": id, "line": line }));
            } else {
                output::line(format!("[{id}] {line}"));
            }
        }
        Ok(())
    }
}
