//! Keywords of `__` that another command carries out.

use std::cell::LazyCell;
use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use super::args::Ask;
use super::words::{self, Words};
use crate::catalog::prose::{Flag, Prose};
use crate::cli::ask_flags::AskFlags;
use crate::cli::flags::flags_of;
use crate::cli::overview::{NAME, WIDTH};
use crate::cli::{Exit, operations, output, runs, teams};
use crate::config::Context;
use crate::sys::{Error, Result};

// The groups of commands that a keyword can stand for.
#[derive(Debug, Parser)]
#[command(name = NAME, max_term_width = WIDTH)]
enum Target {
    #[command(flatten)]
    Runs(Box<runs::Command>),
    #[command(flatten)]
    Teams(teams::Command),
    #[command(flatten)]
    Operation(operations::Invocation),
}

impl Target {
    fn take_flags(&mut self, flags: &mut AskFlags) -> Result<()> {
        match self {
            Self::Runs(command) => command.take_flags(flags),
            Self::Teams(command) => command.take_flags(flags),
            Self::Operation(command) => command.take_flags(flags),
        }
    }

    fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Runs(command) => {
                context.warnings().iter().for_each(output::warning);
                command.run(context)
            }
            // These may name another folder, which has other settings.
            Self::Teams(command) => command.run(context.env.clone()),
            Self::Operation(command) => command.run(context.env.clone()),
        }
    }
}

impl Ask {
    /// `__ -s work $ralph fix it` is `omghc ralph -s work fix it`.
    ///
    /// The command parses its own flags and what follows its keyword. It gets the flags of `__` as values.
    pub(super) fn hand_to(&self, command: &str, words: &Words, context: &Context) -> Result<Exit> {
        let refusal = |flag: &str| {
            Error::usage(format!("{flag} does not go with ${command}"))
                .with_hint(format!("`omghc {command} --help` lists its flags"))
        };
        if let Some(flag) = self.flag_only_for_questions() {
            return Err(refusal(flag));
        }
        let typed = self.command_arguments(command, words)?;
        let line = [NAME, command].into_iter().chain(typed.iter().map(String::as_str));
        let mut target = match Target::try_parse_from(line) {
            Ok(target) => target,
            Err(error) => return Ok(output::misuse(&error)),
        };
        let mut flags = self.flags_for_commands(words);
        target.take_flags(&mut flags)?;
        if let Some(flag) = flags.first_left() {
            return Err(refusal(flag));
        }
        target.run(context)
    }

    fn command_arguments(&self, command: &str, words: &Words) -> Result<Vec<String>> {
        match words.rest.split_first() {
            Some((first, rest)) if words.unsplit => {
                Ok([&arguments(command, &self.command_flags, first)?, rest].concat())
            }
            _ => Ok([&self.command_flags[..], &words.rest].concat()),
        }
    }

    fn flag_only_for_questions(&self) -> Option<&'static str> {
        let flags = [
            ("--new", self.new),
            ("--once", self.once),
            ("--resume", self.resume),
            ("--read-only", self.read_only),
            ("--copilot-arg", !self.copilot_args.is_empty()),
        ];
        flags.into_iter().find(|(_, given)| *given).map(|(flag, _)| flag)
    }

    /// `--sandbox` is in the context already.
    fn flags_for_commands(&self, words: &Words) -> AskFlags {
        AskFlags {
            session: self.session.clone(),
            here: self.here,
            model: words.model.clone(),
            effort: self.effort.clone(),
            role: words.role.clone(),
            eco: words.eco,
            ultrawork: words.ultrawork,
            files: self.files.clone(),
            no_stdin: self.no_stdin,
            detach: self.bg,
            dry_run: self.dry_run,
            verbose: self.verbose,
            json: self.json,
        }
    }
}

/// Parts `ask --verify CMD -s work $ralph …` into the line for `ask`, and the flags that only `ralph` knows.
///
/// Each flag then meets one parser. Any other line stays whole.
pub(in crate::cli) fn split_off_command_flags(args: Vec<OsString>) -> (Vec<OsString>, Vec<String>) {
    split(&args).unwrap_or((args, Vec::new()))
}

fn split(args: &[OsString]) -> Option<(Vec<OsString>, Vec<String>)> {
    let args: Vec<&str> = args.iter().map(|arg| arg.to_str()).collect::<Option<_>>()?;
    let mut rest = args.strip_prefix(&["ask"])?;
    let name = command_named_in(rest)?;
    let of_ask = flags_of(&<Ask as clap::Args>::augment_args(clap::Command::new("ask")));
    // Most lines have no flag for it, and it is slow to build.
    let of_command =
        LazyCell::new(|| Target::command().find_subcommand(name).map(flags_of).unwrap_or_default());
    let (mut for_ask, mut for_command) = (vec!["ask"], Vec::new());
    while let Some(typed) = rest.first().filter(|arg| !arg.starts_with('$')) {
        let (flag, list) = match find_flag(&of_ask, typed) {
            Some(flag) => (flag, &mut for_ask),
            None if typed.starts_with('-') => (find_flag(&of_command, typed)?, &mut for_command),
            None => return None,
        };
        let length = if flag.takes_value && !typed.contains('=') { 2 } else { 1 };
        let (taken, after) = rest.split_at_checked(length)?;
        list.extend(taken);
        rest = after;
    }
    // The keyword may have been a flag's value.
    command_named_in(rest)?;
    for_ask.extend(rest);
    Some((
        for_ask.into_iter().map(OsString::from).collect(),
        for_command.into_iter().map(str::to_owned).collect(),
    ))
}

/// Of keywords in a row, as in `$ultrawork $ralph`, the last that names a command counts.
fn command_named_in(args: &[&str]) -> Option<&'static str> {
    let command = |arg: &&str| words::command(arg.strip_prefix('$')?.split_whitespace().next()?);
    let first = args.iter().position(|arg| command(arg).is_some())?;
    args[first..].iter().take_while(|arg| arg.starts_with('$')).filter_map(command).last()
}

fn find_flag<'a>(known: &'a [Flag], typed: &str) -> Option<&'a Flag> {
    let name = typed.split('=').next()?;
    known.iter().find(|flag| {
        name == format!("--{}", flag.long) || flag.short.is_some_and(|short| name == format!("-{short}"))
    })
}

/// The arguments in a text that came in one piece with its keyword, as from the raw prompt.
fn arguments(name: &str, flags_before: &[String], mut text: &str) -> Result<Vec<String>> {
    let (tree, mut arguments) = (Target::command(), Vec::new());
    let mut command = tree.find_subcommand(name).unwrap_or(&tree);
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    if let Some(verb) = command
        .find_subcommand(first)
        .filter(|_| name == "team" || rest.is_empty() || rest.starts_with(['-', '"', '\'']))
    {
        (command, text) = (verb, rest);
        arguments.push(first.to_owned());
    }
    let mut command = command.clone();
    command.build();
    let Prose { flags, text } = Prose::read(&flags_of(&command), text)?;
    // Elsewhere the first word is no part of a task.
    let pieces = match name {
        "team" if !arguments.is_empty() => usize::MAX,
        "team" if crate::team::Staffing::is_meant(text.split_whitespace().next().unwrap_or_default()) => 2,
        "cancel" | "status" => 2,
        _ => 1,
    };
    arguments.extend_from_slice(flags_before);
    arguments.extend(flags);
    arguments.extend(text.split_whitespace().any(|word| word.starts_with('-')).then(|| "--".to_owned()));
    let words = text.splitn(pieces, char::is_whitespace).filter(|word| !word.is_empty());
    Ok(arguments.into_iter().chain(words.map(|words| Prose::unquoted(words).to_owned())).collect())
}
