//! Teams.

mod actions;
mod api;
mod diff;
mod flags;
mod hud;
mod logs;
pub(super) mod plan_question;
mod start;
mod steer;
mod words;

use super::Exit;
use super::ask_flags::AskFlags;
use crate::sys::{Env, Error, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Split a big task among workers in copies of the project, then merge and check it
    Team(Box<TeamArgs>),
    /// Show a team's workers and progress
    Hud(hud::Args),
}

#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub(super) struct TeamArgs {
    #[command(subcommand)]
    verb: Option<Verb>,
    #[command(flatten)]
    start: start::Args,
}

#[derive(Debug, clap::Subcommand)]
enum Verb {
    /// List this project's teams
    List(steer::List),
    /// Show a team's workers and tasks
    Status(steer::Status),
    /// Show what the workers did for each task
    Logs(logs::Args),
    /// Show the team's changes, or one task's
    Diff(diff::Args),
    /// Give a team another task
    Add(steer::Add),
    /// Send the workers a message, which comes with their next task
    Tell(steer::Tell),
    /// Queue failed tasks again
    Retry(steer::Retry),
    /// Resume a team that was stopped or killed
    Resume(start::Resume),
    /// Stop a team and all its workers
    Shutdown(steer::Shutdown),
    /// Remove a team's files, copies and branches
    Clean(steer::Clean),
    /// Read and change a team's tasks, workers and mail as JSON
    Api(api::Args),
    /// Write the GitHub Actions workflow that `--engine actions` starts
    Workflow(actions::Workflow),
    #[command(hide = true)]
    Job(actions::JobArgs),
}

impl Command {
    pub(super) fn take_flags(&mut self, flags: &mut AskFlags) -> Result<()> {
        if let Self::Team(args) = self
            && args.verb.is_none()
        {
            return args.start.take_flags(flags);
        }
        match flags.first_left() {
            Some(flag) => Err(Error::usage(format!("{flag} is given before a team command"))
                .with_hint("put that command's flags after it, as in `__ $team status --json`")),
            None => Ok(()),
        }
    }

    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let TeamArgs { verb, start } = match self {
            Self::Hud(args) => return args.run(env),
            Self::Team(args) => *args,
        };
        match verb {
            None => start.run(env),
            Some(Verb::List(args)) => args.run(env),
            Some(Verb::Status(args)) => args.run(env),
            Some(Verb::Logs(args)) => args.run(env),
            Some(Verb::Diff(args)) => args.run(env),
            Some(Verb::Add(args)) => args.run(env),
            Some(Verb::Tell(args)) => args.run(env),
            Some(Verb::Retry(args)) => args.run(env),
            Some(Verb::Resume(args)) => args.run(env),
            Some(Verb::Shutdown(args)) => args.run(env),
            Some(Verb::Clean(args)) => args.run(env),
            Some(Verb::Workflow(args)) => args.run(env),
            Some(Verb::Job(args)) => args.run(env),
            Some(Verb::Api(args)) => args.run(&env),
        }
    }
}
