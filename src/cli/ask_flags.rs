//! The flags of `__`, on their way to the command that a keyword stands for.

use std::path::PathBuf;

use super::flags::ModelFlags;
use crate::sys::{Error, Result};

/// A command takes out those that it has, so whatever is left does not go with it.
#[derive(Debug)]
pub(super) struct AskFlags {
    pub(super) session: Option<String>,
    pub(super) here: bool,
    pub(super) model: Option<String>,
    pub(super) effort: Option<String>,
    pub(super) role: Option<String>,
    pub(super) eco: bool,
    pub(super) ultrawork: bool,
    pub(super) files: Vec<PathBuf>,
    pub(super) no_stdin: bool,
    pub(super) detach: bool,
    pub(super) dry_run: bool,
    pub(super) verbose: bool,
    pub(super) json: bool,
}

impl AskFlags {
    pub(super) fn move_session(&mut self, session: &mut Option<String>, here: &mut bool) -> Result<()> {
        move_value("--session", &mut self.session, session)?;
        move_switch(&mut self.here, here);
        refuse_both(("--here", *here), ("--session", session.is_some()))
    }

    pub(super) fn move_model(&mut self, flags: &mut ModelFlags) -> Result<()> {
        move_value("--model", &mut self.model, &mut flags.model)?;
        move_value("--effort", &mut self.effort, &mut flags.effort)?;
        refuse_both(("--escalate", flags.escalate), ("--model", flags.model.is_some()))
    }

    /// They come before the files that were named after the keyword.
    pub(super) fn move_files(&mut self, files: &mut Vec<PathBuf>) {
        files.splice(..0, self.files.drain(..));
    }

    /// `--no-stdin` is never left: it holds for a command that reads no input.
    pub(super) fn first_left(&self) -> Option<&'static str> {
        let flags = [
            ("--session", self.session.is_some()),
            ("--here", self.here),
            ("--model", self.model.is_some()),
            ("--effort", self.effort.is_some()),
            ("--role", self.role.is_some()),
            ("--eco", self.eco),
            ("$ultrawork", self.ultrawork),
            ("--file", !self.files.is_empty()),
            ("--bg", self.detach),
            ("--dry-run", self.dry_run),
            ("--verbose", self.verbose),
            ("--json", self.json),
        ];
        flags.into_iter().find(|(_, is_left)| *is_left).map(|(flag, _)| flag)
    }
}

pub(super) fn move_switch(from: &mut bool, to: &mut bool) {
    *to |= std::mem::take(from);
}

pub(super) fn move_value(flag: &str, from: &mut Option<String>, to: &mut Option<String>) -> Result<()> {
    let Some(value) = from.take() else { return Ok(()) };
    if to.is_some() {
        return Err(Error::usage(format!("{flag} is given both before and after the keyword")));
    }
    *to = Some(value);
    Ok(())
}

/// The parser sees no conflict between flags on different sides of the keyword.
pub(super) fn refuse_both((one, has_one): (&str, bool), (other, has_other): (&str, bool)) -> Result<()> {
    if has_one && has_other {
        return Err(Error::usage(format!("{one} does not go with {other}")));
    }
    Ok(())
}
