//! The top-level help. Clap has one list of commands, and fifty need headings.

use clap::{Command, CommandFactory};
use console::Style;

use super::{Cli, NAME, WIDTH, output};

const GROUPS: [(&str, &str); 7] = [
    ("Ask", "ask session list skill"),
    (
        "Work until the checks pass",
        "ralph team autopilot tdd ultraqa build-fix ultrawork pipeline autoresearch",
    ),
    ("Plan", "plan ralplan review deep-interview ralph-init"),
    ("Watch and steer a run", "status logs hud tell cancel continue diff undo report usage"),
    ("Project knowledge", "memory wiki trace state"),
    ("In a Copilot session", "goal mode task advisor claim release notify hook mcp-serve"),
    ("Install and configure", "setup doctor config update uninstall init completions man version"),
];

pub(super) fn show() {
    let (cli, heading) = (Cli::command(), Style::new().bold().underlined());
    let about = cli.get_about().map(ToString::to_string).unwrap_or_default();
    output::raw(&format!("{about}\n\n{} omghc COMMAND, or __ PROMPT\n", heading.apply_to("Usage:")));
    for (title, names) in GROUPS {
        let members = names.split(' ').filter_map(|name| cli.find_subcommand(name)).zip(0..);
        let mut group = Command::new(NAME)
            .subcommands(members.map(|(command, place)| command.clone().display_order(place)))
            .disable_help_subcommand(true)
            .max_term_width(WIDTH)
            .help_template("{subcommands}");
        output::raw(&format!("\n{}\n{}", heading.apply_to(format!("{title}:")), group.render_help()));
    }
    output::line("\n`omghc COMMAND --help` shows a command's flags, and `omghc --version` the version.");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_under_one_heading() {
        let cli = Cli::command();
        let shown = cli.get_subcommands().filter(|command| !command.is_hide_set());
        let mut commands: Vec<_> = shown.map(Command::get_name).collect();
        let mut listed: Vec<_> = GROUPS.iter().flat_map(|(_, names)| names.split(' ')).collect();
        commands.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, commands);
    }
}
