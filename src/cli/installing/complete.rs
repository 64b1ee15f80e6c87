//! Answers a Tab: `omghc --complete=WORD WORDS_BEFORE…` prints a candidate, a tab and its description on each line.
//!
//! It reads only small files and starts no program. With no candidates, the shell completes file names itself.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::{Arg, Command, ValueHint};
use clap_complete::{ArgValueCompleter, CompletionCandidate};

use crate::catalog::{Catalog, Kind, keyword};
use crate::cli::{output, startup};
use crate::config::{Context, Key, Tier};
use crate::copilot::Copilot;
use crate::session;
use crate::sys::{Env, text};

/// Each value with its description.
type Candidates = BTreeMap<String, String>;
type Source = fn(&Context, &str) -> Candidates;

/// Answers a Tab and exits, when the shell asks for completions.
pub(in crate::cli) fn complete_if_asked(commands: fn() -> Command) {
    let mut args = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned());
    let Some(current) = args.next().and_then(|first| first.strip_prefix("--complete=").map(str::to_owned))
    else {
        return;
    };
    let program = args.next().unwrap_or_default();
    let is_omghc = Path::new(&program).file_stem().is_some_and(|name| name == "omghc");
    let before: Vec<_> = (!is_omghc).then(|| "ask".to_owned()).into_iter().chain(args).collect();
    let mut lines = String::new();
    for (value, help) in candidates(commands, &before, &current) {
        // A name from a cloned repository must not put shell syntax on the command line.
        if value.trim_start_matches('$').chars().all(|c| c.is_alphanumeric() || "-_.:=/@".contains(c)) {
            lines.extend([&value, "\t", &text::one_line(&help, 70), "\n"]);
        }
    }
    output::raw(&lines);
    std::process::exit(0);
}

fn candidates(commands: fn() -> Command, before: &[String], current: &str) -> Candidates {
    let asks = before.first().is_some_and(|command| command == "ask");
    let has_team = before.iter().any(|word| matches!(word.trim_start_matches(['\\', '$']), "team" | "swarm"));
    match current.split_once(':') {
        Some((size, role)) if has_team && size.parse::<u8>().is_ok() => {
            look_up(roles, role).into_iter().map(|(role, help)| (format!("{size}:{role}"), help)).collect()
        }
        _ if asks && current.starts_with('$') => look_up(keywords, current),
        _ if asks && before.len() == 1 && !current.starts_with('-') => {
            look_up(if current.is_empty() { keywords } else { models }, current)
        }
        _ => from_the_commands(commands(), before, current),
    }
}

fn from_the_commands(commands: Command, before: &[String], current: &str) -> Candidates {
    let words = ["omghc"].into_iter().chain(before.iter().map(String::as_str)).chain([current]);
    let mut command = with_sources(commands, "");
    let found = clap_complete::engine::complete(
        &mut command,
        words.map(OsString::from).collect(),
        before.len() + 1,
        None,
    );
    let found =
        found.unwrap_or_default().into_iter().filter(|candidate| !candidate.is_hide_set()).map(|candidate| {
            let help = candidate.get_help().map(ToString::to_string).unwrap_or_default();
            (candidate.get_value().to_string_lossy().into_owned(), help)
        });
    found.filter(|(value, _)| current.starts_with('-') || !value.starts_with('-')).collect()
}

/// Arguments are known by name, so that a new command with `--model` gets its models with no more work.
fn with_sources(command: Command, parent: &str) -> Command {
    let name = command.get_name().to_owned();
    let mut first_positional: Option<Source> = match (parent, name.as_str()) {
        ("session", _) => Some(sessions),
        ("skill", "show" | "edit" | "remove") => Some(skills),
        ("config", _) => Some(settings),
        _ => None,
    };
    let attach = |arg: Arg| {
        let source: Option<Source> = match arg.get_long() {
            Some("model" | "set-model") => Some(models),
            Some("role") => Some(roles),
            Some("skill") => Some(skills),
            Some("session") => Some(sessions),
            Some("effort") => Some(|_, _| plain(["low", "medium", "high", "xhigh"])),
            _ if arg.is_positional() => first_positional.take(),
            _ => None,
        };
        match source {
            Some(source) if arg.get_action().takes_values() => {
                arg.add(ArgValueCompleter::new(move |typed: &OsStr| {
                    let found = look_up(source, &typed.to_string_lossy()).into_iter();
                    found
                        .map(|(value, help)| CompletionCandidate::new(value).help(Some(help.into())))
                        .collect()
                }))
            }
            // Shells know best how to quote a path.
            _ if arg.get_value_hint() != ValueHint::Unknown => arg.value_hint(ValueHint::Other),
            _ => arg,
        }
    };
    command.mut_args(attach).mut_subcommands(|inner| with_sources(inner, &name))
}

fn look_up(source: Source, typed: &str) -> Candidates {
    let Ok(env) = Env::current() else { return Candidates::new() };
    let mut found = source(&startup::context_or_defaults(env), typed);
    found.retain(|value, _| value.starts_with(typed));
    found
}

fn plain(values: impl IntoIterator<Item = impl Into<String>>) -> Candidates {
    values.into_iter().map(|value| (value.into(), String::new())).collect()
}

fn keywords(context: &Context, typed: &str) -> Candidates {
    let (catalog, typed) = (Catalog::open(context), typed.trim_start_matches('$'));
    let names = catalog.keywords().chain(keyword::BUILT_IN).filter(|name| name.starts_with(typed));
    let describe = |name| {
        let entry =
            catalog.skill(name, &mut drop).or_else(|_| catalog.role(name, &mut drop).map(|role| role.entry));
        entry.map(|entry| entry.description).unwrap_or_default()
    };
    names.map(|name| (format!("${name}"), describe(name))).collect()
}

fn skills(context: &Context, typed: &str) -> Candidates {
    let catalog = Catalog::open(context);
    let names = catalog.names(Kind::Skill).filter(|name| name.starts_with(typed));
    let skills = names.filter_map(|name| catalog.skill(name, &mut drop).ok());
    skills.map(|skill| (skill.name, skill.description)).collect()
}

fn roles(context: &Context, typed: &str) -> Candidates {
    let catalog = Catalog::open(context);
    let names = catalog.names(Kind::Role).filter(|name| name.starts_with(typed));
    let roles = names.filter_map(|name| catalog.role(name, &mut drop).ok());
    roles.map(|role| (role.entry.name, role.entry.description)).collect()
}

fn models(context: &Context, _: &str) -> Candidates {
    let listed = Copilot::locate(context).map(|copilot| copilot.remembered_models()).unwrap_or_default();
    let of_tiers = [Tier::Haiku, Tier::Sonnet, Tier::Opus].map(|tier| context.tier_model(tier).0);
    plain(listed.into_iter().chain(of_tiers).chain(context.settings.model.clone()))
}

fn sessions(context: &Context, _: &str) -> Candidates {
    plain(session::names(&context.env))
}

fn settings(_: &Context, _: &str) -> Candidates {
    Key::all().map(|key| (key.name.to_owned(), key.about.to_owned())).collect()
}
