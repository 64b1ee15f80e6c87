//! The arguments in a text that came in one piece with its keyword, as from the raw prompt.

use clap::CommandFactory;

use crate::cli::Cli;
use crate::sys::text;

/// Their first word is no part of a task.
const STRUCTURED: [&str; 4] = ["team", "goal", "cancel", "status"];

/// The text stays whole, unless it holds more than a task.
pub(super) fn arguments(name: &str, text: String) -> Vec<String> {
    let tree = Cli::command();
    let Some(command) = tree.find_subcommand(name) else { return vec![text] };
    let is_structured = STRUCTURED.contains(&name);
    let has_flag = text.starts_with('-') || text.split_whitespace().any(|word| is_near_flag(command, word));
    if !has_flag && !is_structured {
        return vec![text];
    }
    let mut words = words(&text).into_iter().peekable();
    let mut arguments: Vec<String> = Vec::new();
    let mut in_task = false;
    while let Some(word) = words.next() {
        let is_mid_sentence = in_task && words.peek().is_some_and(|next| !next.starts_with('-'));
        match (takes_value(command, &word), arguments.last_mut()) {
            // As in "add a --json flag".
            (Some(false), Some(last)) if is_mid_sentence => last.extend([" ", &word]),
            (Some(true), _) if !word.contains('=') => {
                arguments.extend([word].into_iter().chain(words.next()));
                in_task = false;
            }
            _ => {
                in_task = !(word.starts_with('-') || is_structured && arguments.is_empty());
                arguments.push(word);
            }
        }
    }
    arguments
}

/// Only quotes around a whole word or a flag's value count, so an apostrophe, `#` and `\` are plain text.
fn words(text: &str) -> Vec<String> {
    let word = regex::Regex::new(r#"(--[a-z-]+=)?(?:'([^']*)'|"([^"]*)")(?:\s|$)|(\S+)"#)
        .expect("the pattern is valid");
    let parts = |found: regex::Captures| found.iter().skip(1).flatten().map(|part| part.as_str()).collect();
    word.captures_iter(text).map(parts).collect()
}

/// A misspelt budget flag must be refused, not become part of the task.
fn is_near_flag(command: &clap::Command, word: &str) -> bool {
    word.strip_prefix("--").and_then(|flag| flag.split('=').next()).is_some_and(|name| {
        text::nearest(name, command.get_arguments().filter_map(clap::Arg::get_long)).is_some()
    })
}

/// `None` when `typed` is no flag of `command`.
pub(super) fn takes_value(command: &clap::Command, typed: &str) -> Option<bool> {
    let name = typed.split('=').next()?;
    let is_it = |arg: &&clap::Arg| {
        arg.get_long().is_some_and(|long| name == format!("--{long}"))
            || arg.get_short().is_some_and(|short| name == format!("-{short}"))
    };
    Some(command.get_arguments().find(is_it)?.get_action().takes_values())
}
