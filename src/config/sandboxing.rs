//! Turns the sandbox on or off for a context.

use super::Context;
use super::allowance::{Allowance, VARIABLE, WAIVED, unconfined, with_system_programs};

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
        self.env = with_system_programs(self.env);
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
