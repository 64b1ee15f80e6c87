//! What a command line would run, as far as can be told without running it.

mod lexer;
mod steps;

pub(crate) use lexer::{Lexer, Simple, UNKNOWN};
pub(crate) use steps::{Step, resolve, steps};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Posix,
    PowerShell,
}

impl Dialect {
    pub(crate) const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };
}
