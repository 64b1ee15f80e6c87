//! One question to a session: what `__` does.

mod call;
mod input;
pub(crate) mod model_word;
mod prepared;
mod question;
pub(crate) mod shell;

pub(crate) use input::Attached;
pub(crate) use prepared::{Prepared, as_typed};
pub use question::Question;
