//! A check that is about to run, which each ecosystem may ask for more detail.

use std::path::Path;

use crate::sys::Env;

pub(super) struct Invocation<'a> {
    /// In the folder where it runs.
    pub(super) env: Env,
    pub(super) line: String,
    /// A new folder for this run's reports and plugins.
    pub(super) temp_dir: &'a Path,
    /// omghc chose the command, so it may add to it freely.
    pub(super) is_detected: bool,
}

impl Invocation<'_> {
    pub(super) fn set_var(&mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) {
        self.env = self.env.clone().with_var(name, value);
    }

    /// For a variable that holds flags.
    pub(super) fn add_to_var(&mut self, name: &str, flags: &str) {
        let value = format!("{} {flags}", self.env.var(name).unwrap_or_default());
        self.set_var(name, value.trim_start());
    }

    /// Whether its folder, or one above, has one of the `files`.
    pub(super) fn is_within(&self, files: &[&str]) -> bool {
        self.env.cwd().ancestors().any(|dir| files.iter().any(|file| dir.join(file).exists()))
    }
}
