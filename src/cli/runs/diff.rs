use std::io::IsTerminal;

use console::Style;

use crate::cli::{self, Exit, output};
use crate::config::Context;
use crate::run::{Checkpoints, Origin, Record};
use crate::sys::{Error, Result, process, text};
use crate::team::actions;
use crate::workflow;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run [default: the latest that edits]
    run: Option<String>,
    /// Show what this round alone changed
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    round: Option<u32>,
    /// Show only how much each file changed
    #[arg(long)]
    stat: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let mut run = super::pick_run(context, self.run.as_deref(), Record::has_changes)?.record;
        if let (Some(team), None) = (&run.name, &run.edits) {
            if self.round.is_some() {
                return Err(Error::usage(format!("{} is a team, which has tasks and no rounds", run.id))
                    .with_hint("use `omghc team diff --task ID`"));
            }
            return cli::teams::show_diff(
                context,
                &actions::find(context, Some(team))?,
                None,
                self.stat,
                false,
            );
        }
        // Only the work that has arrived in the checkout is among the run's own checkpoints.
        if run.has_attempts() && (self.round.is_some() || !run.state.contains_key(workflow::FILES_WRITTEN)) {
            run = run.leading_attempt()?.unwrap_or(run);
        }
        if ![Origin::Project, Origin::Attempt].contains(&run.origin) {
            return Err(Error::usage(format!("{} has no checkpoints: only workflows and teams do", run.id))
                .with_hint("use `git diff`"));
        }
        let checkpoints = Checkpoints::of(context, &run);
        if run.status() == crate::run::RunStatus::Killed {
            checkpoints.close_killed(context)?;
        }
        let (from, to) = match self.round {
            Some(round) => {
                (checkpoints.before_round(round)?, checkpoints.git()?.tree_of(&checkpoints.round(round)?)?)
            }
            None => (checkpoints.round(0)?, checkpoints.end(context)?),
        };
        let (git, form) = (checkpoints.git()?, if self.stat { "--stat" } else { "--patch" });
        if !std::io::stdout().is_terminal() && !self.stat {
            // Byte for byte, so that `git apply` takes it.
            let status =
                process::interactive(git.command(&["diff-tree", "--binary", "--find-renames", &from, &to]))?;
            return Ok(if status.code().is_none_or(|code| code == 0) { Exit::Done } else { Exit::Failed });
        }
        for line in text::printable(&git.run(&["diff-tree", form, "--find-renames", &from, &to])?).lines() {
            let style = match line.chars().next() {
                Some('+') => Style::new().green(),
                Some('-') => Style::new().red(),
                Some('@') => Style::new().cyan(),
                _ => Style::new(),
            };
            output::raw(&format!("{}\n", style.apply_to(line)));
        }
        Ok(Exit::Done)
    }
}
