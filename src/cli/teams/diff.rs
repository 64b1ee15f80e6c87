use super::flags::Named;
use crate::cli::{Exit, runs};
use crate::control::Changes;
use crate::sys::{Env, Result};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    named: Named,
    /// This task's change, whether or not it is merged
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Only how much each file changed
    #[arg(long)]
    stat: bool,
}

impl Args {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let (context, team) = self.named.open(env)?;
        runs::show_diff(&context, Changes::Team { team, task: self.task }, self.stat, self.named.common.json)
    }
}
