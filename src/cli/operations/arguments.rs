//! Makes a command of each area in the table of operations, and a JSON input of its arguments.

use std::io;
use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value};

use crate::cli::ask_flags::{AskFlags, move_switch, refuse_both};
use crate::ops::{self, AREAS, Area, Kind, Operation, Param};
use crate::sys::{Error, Result, fs, text};

/// One operation, as the command line asks for it.
#[derive(Debug)]
pub(in crate::cli) struct Invocation {
    pub(super) area: &'static Area,
    pub(super) operation: &'static Operation,
    /// The operation's name was left out.
    is_implied: bool,
    pub(super) json: bool,
    pub(super) session: Option<String>,
    pub(super) here: bool,
    pub(super) matches: ArgMatches,
}

impl clap::Subcommand for Invocation {
    fn augment_subcommands(omghc: Command) -> Command {
        // Deferred, so that a hook does not pay for building them.
        omghc.subcommands(
            AREAS.iter().map(|area| Command::new(area.name).about(area.about).defer(area_command)),
        )
    }

    fn augment_subcommands_for_update(omghc: Command) -> Command {
        Self::augment_subcommands(omghc)
    }

    fn has_subcommand(name: &str) -> bool {
        Area::find(name).is_some()
    }
}

impl clap::FromArgMatches for Invocation {
    fn from_arg_matches(omghc: &ArgMatches) -> Result<Self, clap::Error> {
        let invocation = omghc.subcommand().and_then(|(area, matches)| {
            let area = Area::find(area)?;
            let is_implied = matches.subcommand().is_none();
            let implied = || {
                (
                    if matches.try_contains_id("objective").unwrap_or(false) { "create" } else { "get" },
                    matches,
                )
            };
            let (operation, matches) = matches.subcommand().unwrap_or_else(implied);
            Some(Self {
                area,
                operation: area.operation(operation).ok()?,
                is_implied,
                json: matches.get_flag("json"),
                session: if area.is_about_a_session() { matches.get_one("session").cloned() } else { None },
                here: area.is_about_a_session() && matches.get_flag("here"),
                matches: matches.clone(),
            })
        });
        invocation.ok_or_else(|| clap::Error::new(clap::error::ErrorKind::MissingSubcommand))
    }

    fn update_from_arg_matches(&mut self, omghc: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(omghc).map(|updated| *self = updated)
    }
}

fn area_command(command: Command) -> Command {
    let Some(area) = Area::find(command.get_name()) else { return command };
    let switch = |name: &'static str, help| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue);
    let shared = [
        Arg::new("input")
            .long("input")
            .value_name("JSON")
            .help("The parameters as one JSON object, or `-` for stdin"),
        switch("json", "Print JSON on one line"),
        switch("as-text", "Print for people, even into a pipe").long("text").conflicts_with("json"),
    ];
    let operations = area.operations.iter().map(|operation| {
        let other_spelling = operation.name.contains('_').then(|| operation.name.replace('_', "-"));
        Command::new(operation.name)
            .about(operation.about)
            .aliases(other_spelling)
            .args(operation.params.iter().map(argument))
    });
    let shared = shared.map(|argument| argument.global(true).display_order(100));
    let mut command = command.args(shared).subcommands(operations);
    if area.is_about_a_session() {
        let session = Arg::new("session").long("session").short('s').value_name("NAME");
        let session = session.help("A session of `__`, or the id of any Copilot session");
        let here = switch("here", "This project's own session of `__`").conflicts_with("session");
        command = command.args([session, here].map(|argument| argument.global(true).display_order(99)));
    }
    // `omghc goal WORDS` is `create`, and `omghc goal` is `get`, as with `$goal`.
    match area.operation("create") {
        Ok(create) => command.args(create.params.iter().map(|param| {
            let mut param = *param;
            param.required = false;
            if param.positional { argument(&param) } else { argument(&param).requires("objective") }
        })),
        Err(_) => command.subcommand_required(true).arg_required_else_help(true),
    }
}

fn argument(param: &Param) -> Arg {
    let mut argument = Arg::new(param.name).help(param.about).value_name(param.name.to_uppercase());
    if !param.positional {
        argument = argument.long(param.name.replace('_', "-")).short((param.name == "model").then_some('m'));
    } else if param.required {
        argument = argument.required_unless_present("input");
    }
    match param.kind {
        Kind::Words => argument.num_args(1..).help(format!("{}, or `-` for stdin", param.about)),
        Kind::Document => {
            argument.allow_hyphen_values(true).help(format!("{}, or `-` for stdin", param.about))
        }
        Kind::Object if param.positional => {
            argument.num_args(1..).help(format!("{}, as JSON or as NAME=VALUE words", param.about))
        }
        Kind::Switch => {
            argument.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL")
        }
        Kind::List => argument.action(ArgAction::Append),
        _ => argument,
    }
}

impl Invocation {
    pub(in crate::cli) fn take_flags(&mut self, flags: &mut AskFlags) -> Result<()> {
        flags.move_session(&mut self.session, &mut self.here)?;
        move_switch(&mut flags.json, &mut self.json);
        refuse_both(("--text", self.matches.get_flag("as-text")), ("--json", self.json))
    }

    /// `--input`, with the plain arguments laid over it.
    pub(super) fn input(&self) -> Result<Map<String, Value>> {
        let mut input = match self.matches.get_one::<String>("input") {
            Some(json) => serde_json::from_str(&text::normalize(&or_stdin(json.clone())?))
                .map_err(|cause| Error::usage(format!("--input is not a JSON object: {cause}")))?,
            None => Map::new(),
        };
        for param in self.operation.params {
            let Some(words) = self.matches.get_many::<String>(param.name) else { continue };
            let words: Vec<_> = words.map(String::as_str).collect();
            let value = match param.kind {
                Kind::Words | Kind::Document => or_stdin(words.join(" "))?.into(),
                Kind::List => words.join(",").into(),
                Kind::Object if !words[0].trim_start().starts_with('{') => pairs(&words)?.into(),
                _ => words.join(" ").into(),
            };
            input.insert(param.name.to_owned(), value);
        }
        if self.is_implied
            && let Some(objective) = input.get("objective").and_then(Value::as_str)
        {
            ops::refuse_misspelt_operation(self.area, objective)?;
        }
        Ok(input)
    }
}

fn or_stdin(word: String) -> Result<String> {
    if word == "-" { fs::read_limited(io::stdin(), Path::new("stdin")) } else { Ok(word) }
}

/// A value that is JSON, such as `true` or `3`, counts as that.
fn pairs(words: &[&str]) -> Result<Map<String, Value>> {
    let pair = |word: &&str| {
        let (name, value) =
            word.split_once('=').ok_or_else(|| Error::usage(format!("{word:?} is not NAME=VALUE")))?;
        Ok((name.to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
    };
    words.iter().map(pair).collect()
}
