//! Puts a call to Copilot in the sandbox.

use std::process::Command;

use super::Copilot;
use super::turn::{TOKENS, Turn};
use crate::sandbox::{self, Access, Mechanism, Policy};
use crate::sys::guarded::Guard;
use crate::sys::{Env, Error, Result, fs};

impl Copilot<'_> {
    pub(super) fn is_under_landlock(&self) -> bool {
        self.context.is_sandboxed()
            && self.mechanism().is_ok_and(|mechanism| mechanism == Mechanism::Landlock)
    }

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
        let mut policy = Policy::of(&env, &turn.dir, &[&turn.readable[..], &turn.attachments].concat())?
            .unwrap_or_default();
        command.envs(policy.stand_ins.vars.clone());
        // The hook saves the files there before the first edit.
        policy.set(Access::Write, turn.hook_folder.clone());
        let mechanism = self.mechanism()?;
        // Copilot's own sandbox masks these, which it can't do once they are taken away.
        let masked = if mechanism == Mechanism::Landlock { Vec::new() } else { sandbox::masked_vars(&env) };
        let hidden = sandbox::hidden_vars(&env).into_iter().filter(|name| !masked.contains(name));
        let hidden = [TOKENS.to_owned()].into_iter().chain(hidden).collect::<Vec<_>>();
        command.arg(format!("--secret-env-vars={}", hidden.join(",")));
        if mechanism == Mechanism::Landlock {
            self.restrict(&env, turn, policy, command)?;
        } else {
            if mechanism == Mechanism::Container {
                // It can't deny a path, so it is shown no folder that holds a hidden one.
                let hidden: Vec<_> = policy.with(Access::Hidden).cloned().collect();
                policy.paths.retain(|path, access| {
                    *access == Access::Write || !hidden.iter().any(|inner| inner.starts_with(path))
                });
            }
            command.arg("--sandbox");
            command.env("COPILOT_HOME", super::confined_home::prepare(&env, &policy, &turn.dir)?);
        }
        // The first would make the folder a trusted one, and the second names a file that git could not write.
        command.env_remove("COPILOT_ALLOW_ALL").env_remove("GIT_TRACE");
        Ok(())
    }

    /// Puts the whole of Copilot under Landlock, with its hooks and servers.
    fn restrict(&self, env: &Env, turn: &Turn, mut policy: Policy, command: &mut Command) -> Result<()> {
        // The agent can read Copilot's variables, so Copilot keeps only its own login.
        let is_login =
            |name: &String| name.starts_with("COPILOT_") || TOKENS.split(',').any(|token| token == name);
        for name in sandbox::hidden_vars(env).into_iter().filter(|name| !is_login(name)) {
            command.env_remove(name);
        }
        let programs = [self.program.clone(), self.unpacked()?];
        policy.set(Access::Read, programs.into_iter().chain(super::plugin::program(env).map(Into::into)));
        policy.set(Access::Read, env.path_var("COPILOT_PROVIDERS_CONFIG"));
        super::private_home::prepare(env, turn, &mut policy, command)?;
        sandbox::restrict(env, command, &policy)
    }

    /// For the time of a turn. `None` where it needs no guard.
    pub(super) fn guard(&self, turn: &Turn) -> Result<Option<Guard>> {
        let is_needed = self.context.is_sandboxed() && self.mechanism()? == Mechanism::Landlock;
        is_needed.then(|| sandbox::guard(&self.context.env, &turn.dir)).transpose()
    }
}
