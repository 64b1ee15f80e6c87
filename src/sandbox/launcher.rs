//! Running the project's commands under a policy.

use std::path::Path;
use std::process::Command;

use super::copilots_limits::require_open_network;
use super::{Mechanism, Policy, bubblewrap, hidden_vars, landlock, seatbelt};
use crate::sys::{Env, Result};

/// `line` for the shell, confined to `checkout` if `env` is.
pub(crate) fn confine(env: &Env, checkout: &Path, line: &str) -> Result<Command> {
    let Some(policy) = Policy::of(env, checkout, &[])? else { return Ok(env.shell_command(line)) };
    let shell = |mut wrapper: Command| {
        wrapper.args(["/bin/sh", "-c", line]);
        wrapper
    };
    let mut command = match Mechanism::find(env)? {
        Mechanism::Bubblewrap => shell(bubblewrap::command(env, &policy)?),
        Mechanism::Seatbelt => shell(seatbelt::command(env, &policy)),
        Mechanism::Landlock => {
            let mut command = env.shell_command(line);
            restrict(env, &mut command, &policy)?;
            // An omghc that it starts could neither read the user's settings nor take them for missing.
            let temp = command.get_envs().find(|(name, _)| *name == "TMPDIR").and_then(|(_, dir)| dir);
            let home = temp.map_or_else(|| env.temp_dir(), Into::into).join("omghc-confined");
            command.env("OMGHC_HOME", home);
            command
        }
        Mechanism::Container => require_open_network(env).map(|()| env.shell_command(line))?,
    };
    for name in hidden_vars(env) {
        command.env_remove(name);
    }
    command.envs(policy.stand_ins.vars);
    Ok(command)
}

/// Puts a whole program under Landlock.
pub(crate) fn restrict(env: &Env, command: &mut Command, policy: &Policy) -> Result<()> {
    require_open_network(env)?;
    landlock::restrict(env, command, policy)
}
