//! The Copilot process that this one runs inside: as a hook, an MCP server or the agent's command.
//!
//! Copilot withholds its provider's variables and its offline flag from all three, so a Copilot that they
//! start would go to GitHub's models instead. omghc looks up where the enclosing one sends its requests.
//! Keys, tokens and headers stay withheld.

use std::collections::BTreeMap;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::config::Context;
use crate::copilot::Driver;
use crate::sys::{Env, Error, ErrorKind, Result};

const HOST_PID: &str = "COPILOT_LOADER_PID";
const BASE_URL: &str = "COPILOT_PROVIDER_BASE_URL";
const OFFLINE: &str = "COPILOT_OFFLINE";
pub(super) const ALLOW_ALL: &str = "COPILOT_ALLOW_ALL";
/// Tells a detached process, which has lost its ancestors, that its variables are complete.
const RESTORED: &str = "OMGHC_PROVIDER_OF";
const MOST_GENERATIONS: usize = 64;

/// Says where requests go, and holds no secret.
const ROUTING: [&str; 10] = [
    OFFLINE,
    BASE_URL,
    "COPILOT_PROVIDER_TYPE",
    "COPILOT_PROVIDER_WIRE_API",
    "COPILOT_PROVIDER_TRANSPORT",
    "COPILOT_PROVIDER_AZURE_API_VERSION",
    "COPILOT_PROVIDER_MODEL_ID",
    "COPILOT_PROVIDER_WIRE_MODEL",
    "COPILOT_PROVIDER_MAX_PROMPT_TOKENS",
    "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS",
];

#[derive(Debug)]
pub(super) struct Host {
    pub(super) args: Vec<String>,
    /// Only [`ROUTING`] and [`ALLOW_ALL`].
    pub(super) vars: BTreeMap<String, String>,
}

impl Host {
    /// It must be an ancestor, because the id of a Copilot that has ended may be a stranger's by now.
    pub(super) fn find(env: &Env) -> Option<Self> {
        let host = Pid::from_u32(env.var(HOST_PID)?.parse().ok()?);
        let mut system = System::new();
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        let ancestors = std::iter::successors(sysinfo::get_current_pid().ok(), |&pid| {
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
            system.process(pid)?.parent()
        });
        ancestors.take(MOST_GENERATIONS).find(|pid| *pid == host)?;

        let details = nothing.with_cmd(UpdateKind::Always).with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[host]), false, details);
        let process = system.process(host).filter(|process| !process.environ().is_empty())?;
        let vars = process.environ().iter().filter_map(|var| var.to_str()?.split_once('='));
        let vars = vars.filter(|(name, _)| ROUTING.contains(name) || *name == ALLOW_ALL);
        Some(Self {
            args: process.cmd().iter().map(|arg| arg.to_string_lossy().into_owned()).collect(),
            vars: vars.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        })
    }
}

/// A context in which a new Copilot uses the enclosing one's provider, and is offline if that is.
///
/// Outside Copilot it is the same context. It fails when it can't tell, so that nothing goes online by mistake.
pub(crate) fn restore(context: &Context) -> Result<Context> {
    let mut env = context.env.clone();
    if env.var(HOST_PID).is_none() && env.var("COPILOT_AGENT_SESSION_ID").is_none()
        || env.var(RESTORED) == Some(&mark(&env))
    {
        return Ok(context.clone());
    }
    let refusal = |cause: &str| {
        Error::new(ErrorKind::Io, format!("cannot start Copilot from inside this session: {cause}"))
            .with_hint("run the command in a terminal of your own")
    };
    match Host::find(&env) {
        Some(host) if host.vars.get(BASE_URL).is_some_and(|url| url.contains(['@', '?'])) => {
            return Err(refusal("its provider's URL may hold a secret, which omghc does not pass on"));
        }
        Some(host) => {
            for (name, value) in host.vars.iter().filter(|(name, _)| *name != ALLOW_ALL) {
                env = env.with_var(name, value);
            }
        }
        // A Copilot that omghc started carries these variables down by itself.
        None if env.var(OFFLINE) == Some("true") || Driver::above(&env).is_some() => {}
        None => return Err(refusal("omghc can't tell which provider it uses, or whether it is offline")),
    }
    if let Some(command) =
        context.settings.agent.provider_key_command.as_ref().filter(|_| env.var(BASE_URL).is_some())
    {
        env = env.with_var("COPILOT_PROVIDER_API_KEY_COMMAND", command);
    }
    let mut restored = context.clone();
    restored.env = env.clone().with_var(RESTORED, mark(&env));
    Ok(restored)
}

/// Differs under every Copilot, so the mark means nothing below the next one.
fn mark(env: &Env) -> String {
    format!(
        "{}:{}",
        env.var(HOST_PID).unwrap_or_default(),
        env.var("COPILOT_AGENT_SESSION_ID").unwrap_or_default()
    )
}

/// Adds the likely cause to a refused login, when the call came from inside Copilot.
pub(crate) fn explain(env: &Env, error: Error) -> Error {
    if error.kind() == ErrorKind::Login && env.var(RESTORED).is_some() && env.var(BASE_URL).is_some() {
        return error.with_hint(
            "Copilot keeps the provider's key from what it starts: set agent.provider_key_command to a command that prints it",
        );
    }
    error
}
