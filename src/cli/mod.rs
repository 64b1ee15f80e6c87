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

use clap::{CommandFactory, Parser};
use exit::Exit;

use crate::config::Context;
use crate::sys::{Env, Result};

/// GitHub Copilot CLI in your shell: persistent sessions, checked loops and parallel teams.
#[derive(Debug, Parser)]
#[command(name = "omghc", version, disable_version_flag = true, max_term_width = 100)]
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
    let cli = match Cli::try_parse_from([&OsString::from("omghc")].into_iter().chain(&args)) {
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
