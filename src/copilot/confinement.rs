//! Puts a call to Copilot in the sandbox.

use std::process::Command;

use super::Copilot;
use super::turn::{TOKENS, Turn};
use crate::sandbox::{self, Policy};
use crate::sys::{Error, Result, fs};

impl Copilot<'_> {
    pub(super) fn confine(&self, turn: &Turn, command: &mut Command) -> Result<()> {
        if !self.context.is_sandboxed() {
            return Ok(());
        }
        if self
            .context
            .settings
            .copilot_args
            .iter()
            .chain(&turn.extra_args)
            .any(|arg| arg == "--no-sandbox" || arg.starts_with("--config-dir"))
        {
            return Err(Error::usage("Copilot's flags --no-sandbox and --config-dir would lift the sandbox"));
        }
        let env = turn.env.as_ref().unwrap_or(&self.context.env).clone();
        let env = turn.vars.iter().fold(env, |env, (name, value)| env.with_var(name, value));
        fs::create_private_dir(&env.copilot_home().join("session-state"))?;
        let policy = Policy::of(&env, &turn.dir, &[&turn.readable[..], &turn.attachments].concat())?
            .unwrap_or_default();
        command.envs(policy.stand_ins.vars.clone());
        // Copilot's own sandbox masks these, which it can't do once they are taken away.
        let masked = sandbox::masked_vars(&env);
        let hidden = sandbox::hidden_vars(&env).into_iter().filter(|name| !masked.contains(name));
        let hidden = [TOKENS.to_owned()].into_iter().chain(hidden).collect::<Vec<_>>();
        command.arg("--sandbox").arg(format!("--secret-env-vars={}", hidden.join(",")));
        command.env("COPILOT_HOME", super::confined_home::prepare(&env, &policy, &turn.dir)?);
        // The first would make the folder a trusted one, and the second names a file that git could not write.
        command.env_remove("COPILOT_ALLOW_ALL").env_remove("GIT_TRACE");
        Ok(())
    }
}
