use super::flags::Named;
use crate::cli::{Exit, output, runs};
use crate::control::Logs;
use crate::sys::{Env, Result};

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
        if team.remote()?.is_some() {
            output::note(
                "The logs of a team on Actions are those of its jobs: `gh run view --log` shows them.",
            );
        }
        runs::show_logs(&context, &Logs::Team { team, task: self.task }, self.follow, self.named.common.json)
    }
}
