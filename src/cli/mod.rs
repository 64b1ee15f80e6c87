//! Arguments, and all printing.

mod ask_flags;
mod asking;
mod bug;
#[cfg(test)]
mod docs_tests;
mod editor;
mod exit;
mod flags;
mod follow;
mod in_copilot;
mod installing;
mod markdown;
mod operations;
mod output;
mod overview;
mod permissions;
mod render;
mod runs;
mod startup;
mod stdin;
mod teams;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use exit::Exit;
use overview::{NAME, WIDTH};
use startup::{cancel_on_signal, context};

use crate::sys::{Env, Result};

/// GitHub Copilot CLI in your shell: persistent sessions, checked loops and parallel teams.
#[derive(Debug, Parser)]
#[command(name = NAME, version, disable_version_flag = true, max_term_width = WIDTH)]
struct Cli {
    /// Print the version
    #[arg(short = 'v', long, short_alias = 'V', action = clap::ArgAction::Version)]
    version: (),
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Asking(asking::Command),
    #[command(flatten)]
    Runs(runs::Command),
    #[command(flatten)]
    Teams(teams::Command),
    #[command(flatten)]
    Operation(operations::Invocation),
    #[command(flatten)]
    InCopilot(in_copilot::Command),
    #[command(flatten)]
    Installing(installing::Command),
    /// Print the version
    Version,
}

/// The whole `omghc` program. Not part of the library's interface.
pub fn main() -> ExitCode {
    bug::exit_after(|| Exit::Bug);
    installing::complete_if_asked(Cli::command);
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    if let Some(hook) = in_copilot::HookArgs::of_copilot(&args) {
        return hook.run(Env::current()).into();
    }
    if let Some(shows_all) = overview::is_asked_for(&args) {
        overview::show(&Cli::command(), shows_all);
        return Exit::Done.into();
    }
    let (args, command_flags) = asking::split_off_command_flags(args);
    let ended = match parse(&args) {
        Ok(cli) => cli.run(command_flags, Env::current()),
        Err(error) => Ok(output::misuse(&error)),
    };
    ended.unwrap_or_else(|error| output::failure(&error)).into()
}

impl Cli {
    fn run(self, command_flags: Vec<String>, env: Result<Env>) -> Result<Exit> {
        match self.command {
            Some(Command::Asking(command)) => return command.run(command_flags, env?),
            Some(Command::Runs(command)) => return command.run(&context(env?)?),
            Some(Command::Teams(command)) => return command.run(env?),
            Some(Command::Operation(command)) => return command.run(env?),
            Some(Command::InCopilot(command)) => return command.run(env),
            Some(Command::Installing(command)) => return command.run(env, Self::command),
            Some(Command::Version) => output::line(Self::command().render_version().trim_end()),
            None => overview::show(&Self::command(), false),
        }
        Ok(Exit::Done)
    }
}

/// Builds only the group that has the command. All fifty would take as long as the rest of `status`.
fn parse(args: &[OsString]) -> Result<Cli, clap::Error> {
    fn group<G: Subcommand>(name: &str) -> Option<clap::Command> {
        G::has_subcommand(name)
            .then(|| G::augment_subcommands(clap::Command::new(NAME).max_term_width(WIDTH)))
    }
    let line = [OsString::from(NAME)].into_iter().chain(args.iter().cloned());
    let name = args.first().and_then(|name| name.to_str()).unwrap_or_default();
    let groups = [
        group::<in_copilot::Command>,
        group::<asking::Command>,
        group::<runs::Command>,
        group::<teams::Command>,
        group::<operations::Invocation>,
    ];
    let Some(group) = groups.iter().find_map(|group| group(name)) else { return Cli::try_parse_from(line) };
    let command = Command::from_arg_matches(&group.try_get_matches_from(line)?)?;
    Ok(Cli { version: (), command: Some(command) })
}
