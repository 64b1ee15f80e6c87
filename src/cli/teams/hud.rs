use std::time::Duration;

use console::Term;
use serde_json::json;

use super::flags::Common;
use crate::cli::render::team_tables;
use crate::cli::{self, Exit, output};
use crate::sys::{Env, Error, ErrorKind, Result};
use crate::team::{Snapshot, actions};

#[derive(Debug, clap::Args)]
// oh-my-ghcopilot's name for it.
#[command(mut_arg("cwd", |cwd| cwd.alias("working-directory")))]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    common: Common,
    /// Keep it up to date until the team stops
    #[arg(long)]
    watch: bool,
    /// Milliseconds between updates [default: 1000, or 15000 for a team on Actions]
    #[arg(long, value_name = "MS",  value_parser = clap::value_parser!(u64).range(1..))]
    refresh: Option<u64>,
    /// Print one line, for Copilot's status line
    #[arg(long, exclusive = true)]
    statusline: bool,
}

impl Args {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        if self.statusline {
            return cli::in_copilot::statusline(env);
        }
        let context = self.common.context(env)?;
        let team = self.common.find(&context).map_err(|error| match error.kind() {
            ErrorKind::NotFound if self.common.team.is_none() => {
                error.hint().into_iter().fold(Error::usage(&error), Error::with_hint)
            }
            _ => error,
        })?;
        loop {
            let snapshot = Snapshot::of(&team, &context.project)?;
            if self.common.json {
                output::json(&json!({ "ok": true, "snapshot": snapshot }));
            } else {
                let screen = Term::stdout();
                if self.watch && screen.is_term() {
                    let _ = screen.clear_screen();
                }
                team_tables::overview(&snapshot);
            }
            if !self.watch || !snapshot.running {
                return Ok(Exit::Done);
            }
            // Each look at a team on Actions is a fetch.
            let usual = if snapshot.status == "dispatched" { 15_000 } else { 1000 };
            context.cancel.sleep(Duration::from_millis(self.refresh.unwrap_or(usual)))?;
            actions::sync(&context, &team)?;
        }
    }
}
