//! A run's side of the sandbox: what a resume keeps, what the user and the agent are told, and what was denied.

use std::path::PathBuf;

use super::{ActiveRun, Record};
use crate::catalog::prompt;
use crate::config::{Permissions, allowance};
use crate::copilot::{Driver, Turn, transcript};
use crate::sandbox::{self, Denials, Mechanism};
use crate::sys::{Env, Error, Result, fs, text};

impl Record {
    /// What a resume goes by, where no flag says otherwise.
    pub(crate) fn sandbox_choice(&self, env: &Env) -> Option<bool> {
        if self.sandbox { Some(true) } else { self.waiver(env).exists().then_some(false) }
    }

    /// Marks a run that was given `--no-sandbox`. It is in the user's state folder, where no repository can supply one.
    pub(super) fn waiver(&self, env: &Env) -> PathBuf {
        env.state_dir().join("unconfined-runs").join(self.owner())
    }
}

impl ActiveRun<'_> {
    pub(super) fn record_confinement(&self) -> Result<()> {
        let (env, record) = (&self.context.env, self.record());
        let is_waived = allowance::is_waived(env);
        if record.sandbox && !self.context.is_sandboxed() && !is_waived {
            return Err(Error::usage("it ran in the sandbox, and leaves it only if you say so")
                .with_hint("add `--sandbox` or `--no-sandbox`"));
        }
        if is_waived && self.part_of().is_none() {
            fs::write(&record.waiver(env), "")?;
        }
        self.update(|record| (record.pid, record.sandbox) = (std::process::id(), self.context.is_sandboxed()))
    }

    pub(super) fn announce_confinement(&self) {
        if !self.context.is_sandboxed() || self.part_of().is_some() {
            return;
        }
        let Ok(mechanism) = Mechanism::find(&self.context.env) else { return };
        let hidden = sandbox::hidden_vars(&self.context.env);
        let without = if hidden.is_empty() {
            String::new()
        } else {
            format!(", without {} in their environment", text::listed(&hidden, 6))
        };
        self.notice(if mechanism == Mechanism::Container {
            format!("the agent runs in the sandbox ({mechanism}), and the checks outside it{without}")
        } else {
            format!("the agent and the checks run in the sandbox ({mechanism}){without}")
        });
    }

    /// An agent that can write hears of the sandbox in its first prompt.
    pub(super) fn with_note_on_sandbox(&self, turn: &Turn, prompt: &str) -> String {
        let is_new = transcript::length(&self.context.env, turn.session) == 0;
        if !self.context.is_sandboxed() || turn.permissions == Permissions::ReadOnly || !is_new {
            return prompt.to_owned();
        }
        let blocked =
            if turn.driver == Driver::Task { String::new() } else { prompt!("run/confined-blocked") };
        format!("{prompt}\n\n{} {blocked}", prompt!("run/confined")).trim_end().to_owned()
    }

    /// For the turn that began when its transcript was `start` bytes long.
    pub(super) fn name_denials(&self, turn: &Turn, start: u64) -> Result<()> {
        if !self.context.is_sandboxed() {
            return Ok(());
        }
        let env = turn.env.as_ref().unwrap_or(&self.context.env);
        let denials =
            Denials::in_output(env, &turn.dir, &transcript::tool_results(env, turn.session, start)?)?;
        if !denials.is_empty() {
            self.notice(format!("the sandbox denied the agent {denials}"));
        }
        Ok(())
    }
}
