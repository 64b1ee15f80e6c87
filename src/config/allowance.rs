//! Whether work is confined. It travels in a variable, so that whatever omghc starts is confined too.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Context;
use crate::sys::Env;

const VARIABLE: &str = "OMGHC_CONFINED";
/// `--no-sandbox` was given.
const WAIVED: &str = "OMGHC_UNCONFINED";

/// What the user lets into the sandbox, besides the usual.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Allowance {
    pub(crate) read: Vec<PathBuf>,
    pub(crate) write: Vec<PathBuf>,
    pub(crate) vars: Vec<String>,
}

impl Allowance {
    /// `None` where nothing is confined.
    pub(crate) fn of(env: &Env) -> Option<Self> {
        env.var(VARIABLE).map(|json| serde_json::from_str(json).unwrap_or_default())
    }
}

pub(crate) fn is_waived(env: &Env) -> bool {
    env.var(WAIVED).is_some() && env.var(VARIABLE).is_none()
}

/// For one command, which then has the user's rights.
pub(crate) fn unconfined(env: &Env) -> Env {
    env.clone().without_var(VARIABLE)
}

impl Context {
    /// The same, with the agent and the project's commands confined, as by `--sandbox`.
    #[must_use]
    pub fn sandboxed(mut self) -> Self {
        let place = |typed: &String| {
            typed
                .strip_prefix("~/")
                .map_or_else(|| self.project.root.join(typed), |rest| self.env.home().join(rest))
        };
        let settings = &self.settings;
        let [read, mut write]: [Vec<_>; 2] =
            [&settings.sandbox_read, &settings.sandbox_write].map(|paths| paths.iter().map(place).collect());
        // Work in a copy gets a folder of its own in it, which not every program heeds.
        write.push(self.env.temp_dir());
        let allowance =
            serde_json::to_string(&Allowance { read, write, vars: settings.sandbox_vars.clone() });
        // A repository that the agent makes inside the project could name one, and omghc's git would run it.
        self.env = self.env.with_git_settings(&[("core.fsmonitor", "false")]);
        self.env = self.env.with_var(VARIABLE, allowance.unwrap_or_else(|_| "{}".to_owned()));
        self
    }

    /// The same, with nothing confined, as by `--no-sandbox`.
    #[must_use]
    pub fn unsandboxed(mut self) -> Self {
        self.env = unconfined(&self.env).with_var(WAIVED, "1");
        self
    }

    /// `choice` is that of `--sandbox` or `--no-sandbox`.
    pub(crate) fn with_sandbox(&self, choice: Option<bool>) -> Self {
        match choice {
            Some(true) => self.clone().sandboxed(),
            Some(false) => self.clone().unsandboxed(),
            None => self.clone(),
        }
    }

    pub(crate) fn sandboxed_if(self, wanted: bool) -> Self {
        if wanted { self.sandboxed() } else { self }
    }

    pub(crate) fn is_sandboxed(&self) -> bool {
        self.env.var(VARIABLE).is_some()
    }
}
