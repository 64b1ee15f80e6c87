//! Running the project's commands under a policy.

use std::path::Path;
use std::process::Command;

use super::{Mechanism, Policy, bubblewrap, hidden_vars, seatbelt};
use crate::sys::{Env, Result};

/// `line` for the shell, confined to `checkout` if `env` is.
pub(crate) fn confine(env: &Env, checkout: &Path, line: &str) -> Result<Command> {
    let Some(policy) = Policy::of(env, checkout, &[])? else { return Ok(env.shell_command(line)) };
    let mut command = match Mechanism::find(env)? {
        Mechanism::Bubblewrap => bubblewrap::command(env, &policy)?,
        Mechanism::Seatbelt => seatbelt::command(env, &policy),
    };
    for name in hidden_vars(env) {
        command.env_remove(name);
    }
    command.envs(policy.stand_ins.vars).args(["/bin/sh", "-c", line]);
    Ok(command)
}
