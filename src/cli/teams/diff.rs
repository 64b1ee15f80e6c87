use super::flags::Named;
use crate::cli::{Exit, runs};
use crate::control::{Changes, Run};
use crate::run::{Record, RunKind};
use crate::sys::{Env, Error, ErrorKind, Result};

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
        let (context, changes) = match self.named.open(env.clone()) {
            Ok((context, team)) => (context, Changes::Team { team, task: self.task }),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                // The run of a team outlasts `team clean`.
                let context = self.named.common.context(env)?;
                let is_team = |run: &Record| run.kind() == RunKind::Team;
                let run = Run::pick(&context, self.named.name(), is_team, &mut drop).ok().flatten();
                let record = run.map(|run| run.record).filter(is_team).ok_or(error)?;
                if self.task.is_some() {
                    return Err(Error::not_found(format!(
                        "`omghc team clean` has removed the tasks of {}",
                        record.title()
                    ))
                    .with_hint("leave `--task` out to see all of its work"));
                }
                (context, Changes::Run { record: record.into(), round: None })
            }
            Err(error) => return Err(error),
        };
        runs::show_diff(&context, changes, self.stat, self.named.common.json)
    }
}
