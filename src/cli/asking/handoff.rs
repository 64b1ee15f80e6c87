//! Keywords and flags of `__` that another command carries out.

use std::ffi::OsString;

use clap::CommandFactory;

use super::args::Ask;
use super::one_piece::{self, takes_value};
use crate::cli::{self, Cli, Exit};
use crate::config::Context;
use crate::sys::{Env, Error, Result};
use crate::workflow::ask::{COMMANDS, Question, Words};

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
            args.extend(one_piece::arguments(command, first).into_iter().map(Into::into));
        }
        args.extend(words.rest.into_iter().map(Into::into));
        cli::dispatch(args, Ok(env))
    }

    /// The task brings its own role and model. Skill and input go with it as text.
    pub(super) fn hand_to_background(&self, words: &Words, context: &Context) -> Result<Exit> {
        let question = Question { role: None, ..self.question(context, words)? };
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
        let env = context.env.clone().with_var("OMGHC_MAX_PERMISSIONS", call.turn.permissions.name());
        let mut args = vec![OsString::from("task"), "start".into()];
        args.extend(self.shared_flags(words));
        args.extend(["--".into(), call.prompt.into()]);
        cli::dispatch(args, Ok(env))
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
    let command = rest[..keywords].iter().rev().find_map(|arg| {
        COMMANDS.into_iter().find(|command| arg[1..].split_whitespace().next() == Some(command))
    })?;
    let tree = Cli::command();
    let workflow = tree.find_subcommand(if command == "swarm" { "team" } else { command })?;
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
