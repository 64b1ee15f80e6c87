//! What may be stored as a note or a fact.

use crate::sys::{Error, Result, text};

const MAX_ENTRY_BYTES: usize = 64 << 10;

pub(super) fn checked_entry(typed: &str) -> Result<String> {
    if typed.len() > MAX_ENTRY_BYTES {
        return Err(Error::usage(format!("the text is longer than {} KB", MAX_ENTRY_BYTES >> 10))
            .with_hint("put it in the wiki: `omghc wiki write SLUG TITLE BODY`"));
    }
    let entry = text::printable(typed).trim().to_owned();
    if entry.is_empty() { Err(Error::usage("there is no text to remember")) } else { Ok(entry) }
}
