//! What a command line would run, as far as can be told without running it.

mod dialect;
mod lexer;
mod steps;

pub(crate) use dialect::Dialect;
pub(crate) use lexer::{Lexer, Simple, UNKNOWN};
pub(crate) use steps::{Step, resolve, steps};
