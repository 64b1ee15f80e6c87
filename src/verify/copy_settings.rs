//! Makes a true copy ready for the checks, by the settings `team.copy` and `team.setup`. Every kind of run does it here.

use serde::{Deserialize, Serialize};

use super::checks::{Checks, Runner};
use crate::config::Context;
use crate::sys::{Error, ErrorKind, Result};
use crate::workspace::{Recipe, TrueCopy};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CopySettings {
    /// The command that finishes each new copy.
    pub(crate) setup: Option<String>,
    /// Globs of the untracked or very large files that a copy gets too.
    #[serde(rename = "copy")]
    pub(crate) files: Vec<String>,
}

impl CopySettings {
    pub(crate) fn of(context: &Context) -> Self {
        let settings = &context.settings.team;
        Self {
            setup: settings.setup.clone().filter(|command| !command.trim().is_empty()),
            files: settings.copy.clone(),
        }
    }

    /// Makes `copy` at `commit`, with what `checks` and the set-up command need. [`Self::set_up`] comes next.
    pub(crate) fn create(
        &self,
        context: &Context,
        copy: &TrueCopy,
        checks: &Checks,
        commit: &str,
    ) -> Result<()> {
        let project = &context.project;
        let commands: Vec<_> = checks.commands.iter().chain(&self.setup).cloned().collect();
        let env = context.env.clone().with_dir(project.checkout.join(&checks.subdir));
        copy.create(&Recipe { env: &env, project, commands: &commands, files: &self.files }, commit)
    }

    /// Runs the set-up command there, with the time that one of `checks` has.
    pub(crate) fn set_up(&self, copy: &TrueCopy, checks: &Checks, runner: Runner) -> Result<()> {
        let Some(command) = &self.setup else { return Ok(()) };
        let report = checks.at_root(command).run_in_copy(runner, copy)?;
        let Some(failed) = report.failed().next() else { return Ok(()) };
        let detail =
            format!("the set-up command `{command}` failed in a new copy:\n{}", failed.output.trim_end());
        Err(Error::new(ErrorKind::Io, detail).with_hint("correct the setting team.setup"))
    }
}
