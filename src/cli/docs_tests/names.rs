//! The manual and the bundled skills, roles and texts name only commands, flags, settings and keywords that exist.

use clap::Parser;
use clap::error::ErrorKind;
use pulldown_cmark::Event;

use super::{files, root};
use crate::catalog::{Catalog, keyword};
use crate::cli::Cli;
use crate::config::edit;
use crate::sys::fs;

/// A list of choices, or the shell's own syntax.
fn is_beyond_the_command(word: &str) -> bool {
    word.contains(['[', '|', '…', '<', '>', '&'])
}

/// The manual's placeholders, variables and examples of misspellings.
const NO_KEYWORDS: [&str; 10] = [
    "$analy",
    "$name",
    "$keyword",
    "$keywords",
    "$question",
    "$analyse",
    "$rlaph",
    "$ra",
    "$speckit.plan",
    "$env:NAME",
];

/// What is wrong with one code span, or one line of a code block.
fn fault(catalog: &Catalog, code: &str) -> Option<String> {
    let mut words = shell_words::split(code).unwrap_or_default();
    words.truncate(words.iter().take_while(|word| !is_beyond_the_command(word)).count());
    let is_name =
        |word: &str| word.starts_with('$') && word[1..].starts_with(|c: char| c.is_ascii_lowercase());
    let is_unknown = |word: &&String| {
        is_name(word)
            && !NO_KEYWORDS.contains(&word.as_str())
            && !matches!(keyword::parse_word(catalog, word), Ok(Some(_)))
    };
    // `omghc COMMAND`, `config get KEY` and `team api OP` name nothing to check, nor do half-typed words and the status line.
    if words
        .iter()
        .any(|word| ["AREA", "COMMAND", "KEY", "OP", "SHELL", "se", "--re", "·"].contains(&word.as_str()))
    {
        return None;
    }
    let args = match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["omghc", "config", "set", "--project", key, ..] | ["omghc", "config", "set" | "get", key, ..] => {
            return edit::lookup(key).err().map(|error| error.to_string());
        }
        ["omghc", args @ ..] => args.iter().map(ToString::to_string).collect(),
        ["__", ..] => [&["ask".to_owned()], &words[1..]].concat(),
        [first, ..] if is_name(first) => Vec::new(),
        _ => return None,
    };
    if let Some(word) = words.iter().find(is_unknown) {
        return Some(format!("{word} is no keyword"));
    }
    let error = Cli::try_parse_from(["omghc".to_owned()].into_iter().chain(args)).err()?;
    // A placeholder such as DAYS is no valid value, and a bare command may lack its arguments.
    let names_nothing = matches!(
        error.kind(),
        ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument | ErrorKind::InvalidValue
    ) && !error.to_string().contains("none was supplied");
    names_nothing.then(|| error.to_string().lines().next().unwrap_or_default().to_owned())
}

#[test]
fn every_command_that_the_bundle_or_the_manual_names_exists() {
    let (catalog, root) = (Catalog::bundled(), root());
    let mut faults = Vec::new();
    for file in ["skills", "prompts", "docs", "README.md"].iter().flat_map(|folder| files(&root.join(folder)))
    {
        let (text, mut in_block) = (fs::read_text(&file).unwrap().unwrap(), false);
        for event in pulldown_cmark::Parser::new(&text) {
            let code = match event {
                Event::Code(code) => code,
                Event::Text(code) if in_block => code,
                other => {
                    in_block = matches!(other, Event::Start(pulldown_cmark::Tag::CodeBlock(_)));
                    continue;
                }
            };
            let found = code
                .lines()
                .filter(|line| !line.contains("{{"))
                .filter_map(|line| Some((line, fault(&catalog, line)?)));
            faults.extend(found.map(|(line, fault)| format!("{}: `{line}`: {fault}", file.display())));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_invented_command_flag_setting_or_keyword_is_caught() {
    for code in [
        "omghc frobnicate",
        "omghc session wipe",
        "omghc list --all",
        "__ --fast hi",
        "__ $nothing-like-it",
        "omghc config set speed 1",
    ] {
        assert!(fault(&Catalog::bundled(), code).is_some(), "{code}");
    }
}

#[test]
fn every_bundled_entry_loads_is_small_and_says_when_to_stop() {
    let (entries, warnings) = Catalog::bundled().entries();
    assert_eq!((entries.len(), warnings), (35 + 33, Vec::new()));
    for entry in entries {
        assert!(entry.text.len() < 4096 && !entry.description.is_empty(), "{}", entry.name);
        for heading in ["## How to work", "## What to hand back", "## When to stop"] {
            assert!(entry.body.contains(heading), "{} lacks {heading}", entry.name);
        }
    }
}
