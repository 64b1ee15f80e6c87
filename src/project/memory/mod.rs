//! What the project remembers between sessions: a notepad, and standing directives.

mod entry;
pub(crate) mod facts;
pub(crate) mod notepad;
pub(crate) mod remember;

use crate::sys::{Error, Project};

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
