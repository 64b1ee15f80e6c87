//! A silenced check has not passed. Where the work changes what a linter, a type checker or a coverage threshold
//! enforces, the check is run without those changes.

mod comments;
mod linter_files;
mod ruling;
mod settings;

pub(super) use linter_files::LinterFiles;
pub(super) use ruling::check;
