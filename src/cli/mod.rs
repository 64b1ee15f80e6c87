//! Arguments, and all printing.

mod asking;
mod exit;
mod hooks;
mod installing;
mod knowledge;
#[cfg(test)]
mod manual_tests;
mod output;
mod overview;
mod teams;
mod workflows;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use exit::Exit;

use crate::config::Context;
use crate::sys::{Env, Result};

const NAME: &str = "omghc";
/// The widest that help is wrapped to.
const WIDTH: usize = 100;
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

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
    Workflows(workflows::Command),
    #[command(flatten)]
    Teams(teams::Command),
    #[command(flatten)]
    Knowledge(knowledge::Command),
    #[command(flatten)]
    Hooks(hooks::Command),
    #[command(flatten)]
    Installing(installing::Command),
    /// Print the version
    Version,
}

/// The whole `omghc` program. Not part of the library's interface.
pub fn main() -> ExitCode {
    installing::complete_if_asked();
    let ended = dispatch(std::env::args_os().skip(1), Env::current());
    ended.unwrap_or_else(|error| output::failure(&error)).into()
}

/// Runs the command that `args` spell. `__ $ralph …` comes through here a second time, as `ralph …`.
fn dispatch(args: impl IntoIterator<Item = impl Into<OsString>>, env: Result<Env>) -> Result<Exit> {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    if matches!(&args[..], [only] if only == "-h" || only == "--help" || only == "help") {
        overview::show();
        return Ok(Exit::Done);
    }
    let cli = match parse(&args) {
        Ok(cli) => cli,
        Err(message) => {
            if let Some(reordered) = asking::flags_after_keyword(&args) {
                return dispatch(reordered, env);
            }
            let _ = message.print();
            return Ok(if message.use_stderr() { Exit::Usage } else { Exit::Done });
        }
    };
    match cli.command {
        Some(Command::Asking(command)) => return command.run(env?),
        Some(Command::Workflows(command)) => return command.run(env?),
        Some(Command::Teams(command)) => return command.run(env?),
        Some(Command::Knowledge(command)) => return command.run(env?),
        Some(Command::Hooks(command)) => return command.run(env),
        Some(Command::Installing(command)) => return command.run(env),
        Some(Command::Version) => output::line(Cli::command().render_version().trim_end()),
        None => overview::show(),
    }
    Ok(Exit::Done)
}

/// Builds only the group that has the command. All fifty would take as long as the rest of a hook.
fn parse(args: &[OsString]) -> Result<Cli, clap::Error> {
    fn group<G: Subcommand>(name: &str) -> Option<clap::Command> {
        G::has_subcommand(name)
            .then(|| G::augment_subcommands(clap::Command::new(NAME).max_term_width(WIDTH)))
    }
    let line = [OsString::from(NAME)].into_iter().chain(args.iter().cloned());
    let name = args.first().and_then(|name| name.to_str()).unwrap_or_default();
    let groups = [
        group::<hooks::Command>,
        group::<asking::Command>,
        group::<workflows::Command>,
        group::<teams::Command>,
        group::<knowledge::Command>,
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
