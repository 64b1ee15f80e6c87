//! The top-level help: a few examples and the daily commands, or all of them under headings.

use std::ffi::OsString;

use clap::Command;
use console::Style;

use super::output;
use crate::workflow::WORKFLOWS;

pub(super) const NAME: &str = "omghc";
/// The widest that help is wrapped to.
pub(super) const WIDTH: usize = 100;
const EXAMPLES: &str =
    "  __ explain this project                   ask, in a session that lasts between calls
  git diff | __ review this                 piped input joins the prompt
  __ $ralph fix the failing tests           work until omghc has seen the tests pass
  omghc team 3:executor --tasks TODO.md     parallel workers, merged and checked
  omghc status                              see what is spending credits
";
/// `editing` and `planning` stand for those workflows.
const GROUPS: [(&str, &str); 8] = [
    ("Ask", "ask session list skill"),
    ("Work until the checks pass", "editing team judge"),
    ("Plan", "planning"),
    ("Watch and control a run", "status logs hud tell cancel continue diff merge undo report usage prune"),
    ("Project knowledge", "memory wiki trace"),
    ("In a Copilot session", "goal mode task advisor claim release notify"),
    ("Install and configure", "setup doctor config update uninstall init completions man version"),
    ("For other programs", "hook mcp-serve state"),
];
const DAILY: &str = "ask list ralph ultraqa ultrawork team judge plan review status logs tell cancel continue diff merge undo report setup doctor";

/// Whether all commands are wanted, if `args` ask for this help.
pub(super) fn is_asked_for(args: &[OsString]) -> Option<bool> {
    let (first, rest) = args.split_first()?;
    let shows_all = rest == ["--all"];
    (["-h", "--help", "help"].iter().any(|help| first == help) && (rest.is_empty() || shows_all))
        .then_some(shows_all)
}

fn members(names: &'static str) -> impl Iterator<Item = &'static str> {
    let workflows =
        |edits| WORKFLOWS.iter().filter(move |row| row.edits == edits).map(|row| row.name).collect();
    names.split(' ').flat_map(move |name| match name {
        "editing" | "planning" => workflows(name == "editing"),
        _ => vec![name],
    })
}

pub(super) fn show(cli: &Command, shows_all: bool) {
    let heading = Style::new().bold().underlined();
    let about = cli.get_about().map(ToString::to_string).unwrap_or_default();
    output::raw(&format!(
        "{about}\n\n{} omghc COMMAND, or __ PROMPT\n\n{EXAMPLES}",
        heading.apply_to("Usage:")
    ));
    for (title, names) in GROUPS {
        let shown = members(names).filter(|name| shows_all || DAILY.split(' ').any(|daily| daily == *name));
        let commands = shown.filter_map(|name| cli.find_subcommand(name)).zip(0..);
        let mut group = Command::new(NAME)
            .subcommands(commands.map(|(command, place)| command.clone().display_order(place)))
            .disable_help_subcommand(true)
            .max_term_width(WIDTH)
            .help_template("{subcommands}");
        if group.has_subcommands() {
            output::raw(&format!("\n{}\n{}", heading.apply_to(format!("{title}:")), group.render_help()));
        }
    }
    let more = if shows_all { "`omghc --version` the version" } else { "`omghc help --all` every command" };
    output::line(format!("\n`omghc COMMAND --help` shows a command's flags, and {more}."));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    #[test]
    fn every_command_is_under_one_heading() {
        let cli = crate::cli::Cli::command();
        let commands: BTreeSet<_> = cli
            .get_subcommands()
            .filter(|command| !command.is_hide_set())
            .map(clap::Command::get_name)
            .collect();
        let mut listed: Vec<_> = super::GROUPS.iter().flat_map(|(_, names)| super::members(names)).collect();
        listed.sort_unstable();
        assert_eq!(listed, Vec::from_iter(commands));
    }
}
