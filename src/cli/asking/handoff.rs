//! Keywords of `__` that another command carries out.

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use super::args::Ask;
use super::words::{self, Words};
use crate::catalog::prose::Prose;
use crate::cli::ask_flags::AskFlags;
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
    /// The command parses what follows its keyword, and gets what stood before as values.
    pub(super) fn hand_to(&self, command: &str, words: &Words, context: &Context) -> Result<Exit> {
        let refusal = |flag: &str| {
            Error::usage(format!("{flag} does not go with ${command}"))
                .with_hint(format!("`omghc {command} --help` lists its flags"))
        };
        if let Some(flag) = self.flag_only_for_questions() {
            return Err(refusal(flag));
        }
        let typed = after_keyword(command, words)?;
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

fn after_keyword(command: &str, words: &Words) -> Result<Vec<String>> {
    match words.rest.split_first() {
        Some((first, rest)) if words.unsplit => Ok([&arguments(command, first)?, rest].concat()),
        _ => Ok(words.rest.clone()),
    }
}

/// `ask --verify CMD $ralph …` with the flags that only the workflow knows moved behind its keyword.
pub(in crate::cli) fn flags_after_keyword(args: &[OsString]) -> Option<Vec<OsString>> {
    let args: Vec<&str> = args.iter().map(|arg| arg.to_str()).collect::<Option<_>>()?;
    let typed = args.strip_prefix(&["ask"])?;
    let start = typed.iter().position(|arg| arg.starts_with('$'))?;
    let (flags, rest) = typed.split_at(start);
    let keywords = rest.iter().take_while(|arg| arg.starts_with('$')).count();
    let command =
        rest[..keywords].iter().rev().find_map(|arg| words::command(arg[1..].split_whitespace().next()?))?;
    let tree = Target::command();
    let ask = <Ask as clap::Args>::augment_args(clap::Command::new("ask"));
    let workflow = tree.find_subcommand(command)?;
    let (mut kept, mut moved, mut flags) = (vec!["ask"], Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        let ours = takes_value(&ask, flag);
        let list = if ours.is_some() { &mut kept } else { &mut moved };
        list.push(flag);
        if ours.or_else(|| takes_value(workflow, flag))? && !flag.contains('=') {
            list.push(flags.next()?);
        }
    }
    let reordered = [&kept, &rest[..keywords], &moved, &rest[keywords..]].concat();
    (!moved.is_empty()).then(|| reordered.into_iter().map(Into::into).collect())
}

/// The arguments in a text that came in one piece with its keyword, as from the raw prompt.
fn arguments(name: &str, mut text: &str) -> Result<Vec<String>> {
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
    let Prose { flags, text } = Prose::read(&command, text)?;
    // Elsewhere the first word is no part of a task.
    let pieces = match name {
        "team" if !arguments.is_empty() => usize::MAX,
        "team" if crate::team::Staffing::is_meant(text.split_whitespace().next().unwrap_or_default()) => 2,
        "cancel" | "status" => 2,
        _ => 1,
    };
    arguments.extend(flags);
    arguments.extend(text.split_whitespace().any(|word| word.starts_with('-')).then(|| "--".to_owned()));
    let words = text.splitn(pieces, char::is_whitespace).filter(|word| !word.is_empty());
    Ok(arguments.into_iter().chain(words.map(|words| Prose::unquoted(words).to_owned())).collect())
}

/// `None` when `typed` is no flag of `command`.
fn takes_value(command: &clap::Command, typed: &str) -> Option<bool> {
    let name = typed.split('=').next()?;
    let is_it = |arg: &&clap::Arg| {
        arg.get_long().is_some_and(|long| name == format!("--{long}"))
            || arg.get_short().is_some_and(|short| name == format!("-{short}"))
    };
    Some(command.get_arguments().find(is_it)?.get_action().takes_values())
}
