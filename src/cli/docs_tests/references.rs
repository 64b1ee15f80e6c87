//! The generated pages. `UPDATE_DOCS=1 cargo test --lib references` writes them.

use std::fmt::Write;

use clap::{Arg, Command, CommandFactory};

use super::{read, root};
use crate::catalog::{Catalog, Kind};
use crate::cli::Cli;
use crate::config::Key;

const MARK: &str = "<!-- The rest is generated: see CONTRIBUTING.md. -->\n";

/// What stands before the mark is written by hand.
#[track_caller]
fn assert_current(name: &str, generated: &str) {
    let file = root().join("docs").join(name);
    let saved = read(&file);
    let page = format!("{}{MARK}{generated}", saved.split_once(MARK).unwrap().0);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(file, page).unwrap();
    } else {
        assert!(page == saved, "docs/{name} is out of date: run `UPDATE_DOCS=1 cargo test --lib references`");
    }
}

fn row(cells: &[&str]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|").replace('\n', " ")).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn header(names: &[&str]) -> String {
    format!("\n{}|{}\n", row(names), "---|".repeat(names.len()))
}

fn argument_row(argument: &Arg) -> String {
    let short =
        argument.get_short().filter(|_| argument.get_long().is_some()).map(|short| format!("-{short}, "));
    let mut help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if argument.get_action().takes_values() {
        let choices: Vec<_> = argument
            .get_possible_values()
            .iter()
            .filter(|value| !value.is_hide_set())
            .map(|value| value.get_name().to_owned())
            .collect();
        if !choices.is_empty() {
            write!(help, " [one of: {}]", choices.join(", ")).unwrap();
        }
        if let Some(default) = argument.get_default_values().first() {
            write!(help, " [default: {}]", default.display()).unwrap();
        }
    }
    row(&[&format!("`{}{argument}`", short.unwrap_or_default()), help.trim()])
}

/// The workflows share most of their flags, so a row that `ralph` has shown is only named again.
fn describe(command: &Command, shown_for_ralph: &mut Vec<String>, page: &mut String) {
    let name = command.get_bin_name().unwrap();
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    write!(page, "\n{} {name}\n\n{about}.\n", "#".repeat(name.split(' ').count())).unwrap();
    let arguments =
        command.get_arguments().filter(|argument| !argument.is_hide_set() && argument.get_id() != "help");
    let (same, own): (Vec<_>, Vec<_>) =
        arguments.partition(|argument| shown_for_ralph.contains(&argument_row(argument)));
    let rows: Vec<_> = own.into_iter().map(argument_row).collect();
    if !rows.is_empty() {
        write!(page, "{}{}", header(&["Argument", "Meaning"]), rows.concat()).unwrap();
    }
    if !same.is_empty() {
        let names: Vec<_> = same
            .iter()
            .map(|argument| argument.get_long().map_or(format!("`{argument}`"), |long| format!("`--{long}`")))
            .collect();
        write!(page, "\nAs for [ralph](#omghc-ralph): {}.\n", names.join(", ")).unwrap();
    }
    if name == "omghc ralph" {
        *shown_for_ralph = rows;
    }
    describe_below(command, shown_for_ralph, page);
}

fn describe_below(command: &Command, shown_for_ralph: &mut Vec<String>, page: &mut String) {
    for below in command.get_subcommands().filter(|below| !below.is_hide_set() && below.get_name() != "help")
    {
        describe(below, shown_for_ralph, page);
    }
}

#[test]
fn the_command_reference_is_current() {
    let (mut command, mut page) = (Cli::command(), String::new());
    command.build();
    describe_below(&command, &mut Vec::new(), &mut page);
    assert_current("commands.md", &page);
}

#[test]
fn the_settings_reference_is_current() {
    let code = |text: &str| if text.is_empty() { String::new() } else { format!("`{text}`") };
    let rows = Key::all().map(|key| {
        let variable = key.variable.map(|name| format!(" `{name}` overrides it.")).unwrap_or_default();
        row(&[
            &code(key.name),
            &code(key.default),
            if key.in_project { "yes" } else { "" },
            &format!("{}{variable}", key.about),
        ])
    });
    assert_current(
        "settings.md",
        &(header(&["Key", "Default", "In a project", "Meaning"]) + &rows.collect::<String>()),
    );
}

#[test]
fn the_catalog_reference_is_current() {
    let (entries, _) = Catalog::bundled().entries();
    let mut page = format!("\n## Skills\n{}", header(&["Keyword", "Read-only", "What it is for"]));
    let mut roles = format!("\n## Roles\n{}", header(&["Role", "Tier", "Read-only", "What it is for"]));
    for entry in entries {
        let (name, read_only) = (format!("`${}`", entry.name), if entry.read_only { "yes" } else { "" });
        match (entry.kind, entry.tier) {
            (Kind::Role, Some(tier)) => roles += &row(&[&name, tier.name(), read_only, &entry.description]),
            _ => page += &row(&[&name, read_only, &entry.description]),
        }
    }
    assert_current("catalog.md", &(page + &roles));
}
