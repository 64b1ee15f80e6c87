//! Command lines: what one would run, as far as can be told without running it, and the processes that run it.

mod cmdlets;
mod dialect;
mod lexer;
mod part;
mod simple_line;
mod steps;
mod windows;

pub(crate) use dialect::Dialect;
pub(crate) use lexer::{Lexer, Simple, UNKNOWN};
pub(crate) use part::Part;
pub(crate) use steps::{Step, resolve, steps};
pub(crate) use windows::local_programs;

use super::{Env, Result};

/// The processes that run a line which the user wrote, in their order. Where the system has `sh`, that is the only one.
pub(crate) fn parts(env: &Env, line: &str) -> Result<Vec<Part>> {
    if cfg!(windows) { windows::parts(env, line) } else { Ok(vec![env.shell_command(line).into()]) }
}

/// `text` as one word of such a line.
pub(crate) fn quote(text: &str) -> String {
    let quoted = shell_words::quote(text);
    if cfg!(windows) { quoted.replace(r"'\''", "''") } else { quoted.into_owned() }
}
