//! One question to a session: what `__` does.

mod call;
mod input;
pub(crate) mod model_word;
mod prepared;
mod question;
pub(crate) mod shell;
mod words;

pub(crate) use input::Attached;
pub(crate) use prepared::{Prepared, as_typed};
pub use question::Question;
pub(crate) use words::{COMMANDS, Words};
