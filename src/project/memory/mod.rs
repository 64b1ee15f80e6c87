//! What the project remembers between sessions: a notepad, and standing directives.

pub(crate) mod facts;
pub(crate) mod notepad;
pub(crate) mod remember;

use crate::sys::{Error, Project, Result, text};

const MAX_ENTRY_BYTES: usize = 64 << 10;

/// What every session starts with, oldest first.
#[derive(Debug, Default)]
pub(crate) struct Essentials {
    pub(crate) priority: Vec<String>,
    pub(crate) directives: Vec<String>,
    /// Files that could not be read.
    pub(crate) warnings: Vec<String>,
}

/// Takes no lock, and reads only the end of the priority notes.
pub(crate) fn essentials(project: &Project) -> Essentials {
    let priority = notepad::recent(project, notepad::Section::Priority);
    let directives = facts::read(project).map(|facts| facts.directives());
    let errors = [&priority, &directives].into_iter().filter_map(|read| read.as_ref().err());
    let warnings = errors.map(Error::to_string).collect();
    Essentials {
        priority: priority.unwrap_or_default(),
        directives: directives.unwrap_or_default(),
        warnings,
    }
}

fn checked_entry(typed: &str) -> Result<String> {
    if typed.len() > MAX_ENTRY_BYTES {
        return Err(Error::usage(format!("the text is longer than {} KB", MAX_ENTRY_BYTES >> 10))
            .with_hint("put it in the wiki: `omghc wiki write SLUG TITLE BODY`"));
    }
    let entry = text::printable(typed).trim().to_owned();
    if entry.is_empty() { Err(Error::usage("there is no text to remember")) } else { Ok(entry) }
}
