//! Arguments, and all printing.

mod asking;
mod bug;
#[cfg(test)]
mod docs_tests;
mod exit;
mod in_copilot;
mod installing;
mod operations;
mod output;
mod overview;
mod runs;
mod teams;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use exit::Exit;

use crate::config::Context;
use crate::sys::{Env, Result};

const NAME: &str = "omghc";
/// The widest that help is wrapped to.
const WIDTH: usize = 100;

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
    installing::complete_if_asked();
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    if let Some(hook) = in_copilot::HookArgs::of_copilot(&args) {
        return hook.run(Env::current()).into();
    }
    if let Some(shows_all) = overview::is_asked_for(&args) {
        overview::show(shows_all);
        return Exit::Done.into();
    }
    let reordered = |error| asking::flags_after_keyword(&args).map_or(Err(error), |args| parse(&args));
    let ended = parse(&args)
        .or_else(reordered)
        .map_or_else(|error| Ok(output::misuse(&error)), |cli| cli.run(Env::current()));
    ended.unwrap_or_else(|error| output::failure(&error)).into()
}

impl Cli {
    fn run(self, env: Result<Env>) -> Result<Exit> {
        match self.command {
            Some(Command::Asking(command)) => return command.run(env?),
            Some(Command::Runs(command)) => return command.run(env?),
            Some(Command::Teams(command)) => return command.run(env?),
            Some(Command::Operation(command)) => return command.run(env?),
            Some(Command::InCopilot(command)) => return command.run(env),
            Some(Command::Installing(command)) => return command.run(env),
            Some(Command::Version) => output::line(Self::command().render_version().trim_end()),
            None => overview::show(false),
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

/// Loads the settings, and shows what was wrong with them.
fn context(env: Env) -> Result<Context> {
    let context = Context::new(env)?;
    context.warnings().iter().for_each(output::warning);
    Ok(context)
}

/// From here on, Ctrl-C, SIGTERM and SIGHUP cancel the context's work and no longer end the process.
fn cancel_on_signal(context: &Context) {
    let cancel = context.cancel();
    if let Err(cause) = ctrlc::set_handler(move || cancel.cancel()) {
        output::warning(format!("Ctrl-C will not clean up: {cause}"));
    }
}
