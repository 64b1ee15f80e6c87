//! Adds flags to a check's command line, for the runners that have no safe variable for them.

use regex::{Captures, Regex};

/// Where a command's program stands: after a separator and any variables.
const COMMAND_START: &str = r"(?:^|&&|;)\s*(?:\w+=\S*\s+)*";

/// Matches the pattern `name` where it is the program of a command.
pub(super) fn program(name: &str) -> Regex {
    Regex::new(&format!(r"({COMMAND_START}{name})(\s|$)")).expect("the pattern is valid")
}

pub(super) fn add_flags(line: &str, program: &Regex, flags: &str) -> String {
    // A quoted command may be run by another program, and even on another machine.
    let (plain, rest) = line.split_at(line.find(['\'', '"', '`', '(']).unwrap_or(line.len()));
    let plain = program.replace_all(plain, |found: &Captures| format!("{} {flags}{}", &found[1], &found[2]));
    format!("{plain}{rest}")
}
