//! Running the project's commands under a policy.

use std::path::Path;
use std::process::Command;

use super::copilots_limits::require_open_network;
use super::{Mechanism, Policy, bubblewrap, hidden_vars, landlock, seatbelt};
use crate::sys::shell::{self, Part};
use crate::sys::{Env, Result};

/// The processes that run `line`, confined to `checkout` if `env` is.
pub(crate) fn confine(env: &Env, checkout: &Path, line: &str) -> Result<Vec<Part>> {
    let Some(policy) = Policy::of(env, checkout, &[])? else { return shell::parts(env, line) };
    let in_shell = |mut wrapper: Command| {
        wrapper.args(["/bin/sh", "-c", line]);
        vec![Part::from(wrapper)]
    };
    let mut parts = match Mechanism::find(env)? {
        Mechanism::Bubblewrap => in_shell(bubblewrap::command(env, &policy)?),
        Mechanism::Seatbelt => in_shell(seatbelt::command(env, &policy)),
        Mechanism::Landlock => {
            let mut command = env.shell_command(line);
            restrict(env, &mut command, &policy)?;
            // An omghc that it starts could neither read the user's settings nor take them for missing.
            let temp = command.get_envs().find(|(name, _)| *name == "TMPDIR").and_then(|(_, dir)| dir);
            let home = temp.map_or_else(|| env.temp_dir(), Into::into).join("omghc-confined");
            command.env("OMGHC_HOME", home);
            vec![command.into()]
        }
        Mechanism::Container => require_open_network(env).and_then(|()| shell::parts(env, line))?,
    };
    for Part { command, .. } in &mut parts {
        for name in hidden_vars(env) {
            command.env_remove(name);
        }
        command.envs(policy.stand_ins.vars.clone());
    }
    Ok(parts)
}

/// Puts a whole program under Landlock.
pub(crate) fn restrict(env: &Env, command: &mut Command, policy: &Policy) -> Result<()> {
    require_open_network(env)?;
    landlock::restrict(env, command, policy)
}
