//! What a command line would run, as far as can be told without running it.

mod lexer;
mod steps;

pub(super) use lexer::{Lexer, Simple, UNKNOWN};
pub(super) use steps::{Step, resolve, steps};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Posix,
    PowerShell,
}
