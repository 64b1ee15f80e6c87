//! A program that counts as a check: a test runner, a linter, a type checker, a formatter or a compiler.

use serde::{Deserialize, Serialize};

/// The cheap ones come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CheckKind {
    Format,
    Lint,
    Types,
    Build,
    Tests,
}

pub(crate) struct Tool {
    /// The program, and the words that must follow it, as in `ruff format`.
    pub(crate) command: &'static str,
    pub(crate) kind: CheckKind,
    /// With one of these it edits files, so they are left out.
    pub(crate) fixing_flags: &'static [&'static str],
    /// Without one of these it edits files, or exits 0 whatever it finds. The first is added.
    pub(crate) checking_flags: &'static [&'static str],
    /// A setting, without its spaces, with which it edits files, and the flag that overrides it.
    pub(crate) fixing_setting: Option<(&'static str, &'static str)>,
    /// It prints the files at fault and exits 0.
    pub(crate) only_lists: bool,
    /// It may write files that git tracks.
    pub(crate) writes_files: bool,
    /// Globs of its settings files, or `NAME#/key/key` for a part of a JSON, TOML or INI file.
    pub(crate) settings: &'static [&'static str],
    /// Patterns for the start of each comment that silences it.
    pub(crate) silencing_comments: &'static [&'static str],
    /// Patterns for the whole of each attribute or directive that does.
    pub(crate) silencing_code: &'static [&'static str],
    /// What checks a project that has its settings, where nothing else says how.
    pub(crate) usual: Option<&'static str>,
}

impl Tool {
    pub(super) const fn new(command: &'static str, kind: CheckKind) -> Self {
        Self {
            command,
            kind,
            fixing_flags: &[],
            checking_flags: &[],
            fixing_setting: None,
            only_lists: false,
            writes_files: false,
            settings: &[],
            silencing_comments: &[],
            silencing_code: &[],
            usual: None,
        }
    }
}
