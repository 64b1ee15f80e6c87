//! Keywords and flags of `__` that another command carries out.

use std::ffi::OsString;

use clap::CommandFactory;

use super::args::Ask;
use super::words::{self, Words};
use crate::catalog::prose::Prose;
use crate::cli::{self, Cli, Exit};
use crate::config::Context;
use crate::session::{self, ask::Question};
use crate::sys::{Env, Error, Result};

impl Ask {
    /// `__ -s work $ralph fix it` is `omghc ralph -s work fix it`.
    pub(super) fn hand_to(&self, command: &str, mut words: Words, env: Env) -> Result<Exit> {
        let for_questions = [
            ("--new", self.new),
            ("--once", self.once),
            ("--resume", self.resume),
            ("--read-only", self.read_only),
            ("--copilot-arg", !self.copilot_args.is_empty()),
        ];
        if let Some((flag, _)) = for_questions.into_iter().find(|(_, given)| *given) {
            return Err(Error::usage(format!("{flag} does not go with ${command}"))
                .with_hint(format!("`omghc {command} --help` lists its flags")));
        }
        let switches = [
            ("--eco", words.eco),
            ("--ultrawork", words.ultrawork),
            ("--detach", self.bg),
            ("--dry-run", self.dry_run),
            ("--no-stdin", self.no_stdin && !["cancel", "status", "goal"].contains(&command)),
            ("--verbose", self.verbose),
        ];
        let mut args = vec![OsString::from(command)];
        args.extend(self.shared_flags(&words));
        args.extend(self.effort.iter().map(|effort| format!("--effort={effort}").into()));
        args.extend(switches.into_iter().filter(|(_, given)| *given).map(|(flag, _)| flag.into()));
        args.extend(self.files.iter().flat_map(|file| ["--file".into(), file.into()]));
        if words.unsplit {
            let first = words.rest.remove(0);
            args.extend(arguments(command, &first)?.into_iter().map(Into::into));
        }
        args.extend(words.rest.into_iter().map(Into::into));
        cli::parse(&args).map_or_else(|error| Ok(cli::output::misuse(&error)), |typed| typed.run(Ok(env)))
    }

    /// The task brings its own role and model. Skill and input go with it as text.
    pub(super) fn hand_to_background(&self, words: &Words, context: &Context) -> Result<Exit> {
        let attached = super::piped(context, &self.files, self.no_stdin, &mut || {})?;
        let question = Question { role: None, ..self.question(context, words, attached)? };
        let call = question.prepare(context, &mut cli::output::warning)?;
        call.require_prompt()?;
        let unsupported = [
            ("$cmd", words.skill.as_deref() == Some("cmd")),
            ("--dry-run", self.dry_run),
            ("--effort", self.effort.is_some()),
            ("$ecomode", words.eco),
            ("an image or a PDF", !call.turn.attachments.is_empty()),
        ];
        if let Some((what, _)) = unsupported.into_iter().find(|(_, given)| *given) {
            return Err(Error::usage(format!("--bg does not go with {what}")));
        }
        self.announce(words, &call);
        let context = cli::context(
            context.env.clone().with_var("OMGHC_MAX_PERMISSIONS", call.turn.permissions.name()),
        )?;
        let input =
            [("prompt", Some(call.prompt)), ("role", words.role.clone()), ("model", words.model.clone())];
        let input = input.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect();
        cli::operations::start_task(
            &context,
            Some(session::name(&context, self.session.as_deref(), self.here)?),
            input,
            self.json,
        )
    }

    fn shared_flags(&self, words: &Words) -> Vec<OsString> {
        let valued = [("--session", &self.session), ("--model", &words.model), ("--role", &words.role)];
        let valued =
            valued.into_iter().filter_map(|(flag, value)| Some(format!("{flag}={}", value.as_ref()?)));
        let switches = [("--here", self.here), ("--json", self.json)].into_iter().filter(|(_, given)| *given);
        valued.chain(switches.map(|(flag, _)| flag.to_owned())).map(Into::into).collect()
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
    let tree = Cli::command();
    let workflow = tree.find_subcommand(command)?;
    let (mut kept, mut moved, mut flags) = (vec!["ask"], Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        let ours = takes_value(tree.find_subcommand("ask")?, flag);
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
    let (tree, mut arguments) = (Cli::command(), Vec::new());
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
