//! The Copilot process that this one runs inside: as a hook, an MCP server or the agent's command.
//!
//! Copilot withholds its provider's variables and its offline flag from all three, so a Copilot that they
//! start would go to GitHub's models instead. omghc looks up where the enclosing one sends its requests.
//! Keys, tokens and headers stay withheld.

use std::collections::BTreeMap;
use std::path::Path;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::sys::{Env, Error, ErrorKind, Result};

const HOST_PID: &str = "COPILOT_LOADER_PID";
const SESSION: &str = "COPILOT_AGENT_SESSION_ID";
const BASE_URL: &str = "COPILOT_PROVIDER_BASE_URL";
const OFFLINE: &str = "COPILOT_OFFLINE";
pub(crate) const ALLOW_ALL: &str = "COPILOT_ALLOW_ALL";
/// Tells a detached process, which has lost its ancestors, that its variables are complete.
const ADOPTED: &str = "OMGHC_PROVIDER_OF";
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
pub(crate) struct Host {
    pub(crate) args: Vec<String>,
    /// Only [`ROUTING`] and [`ALLOW_ALL`].
    pub(crate) vars: BTreeMap<String, String>,
}

impl Host {
    /// It must be an ancestor, because the id of a Copilot that has ended may be a stranger's by now.
    pub(crate) fn find(env: &Env) -> Option<Self> {
        let named = env.var(HOST_PID).and_then(|pid| pid.parse::<Pid>().ok());
        let mut system = System::new();
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        let mut pid = sysinfo::get_current_pid().ok()?;
        for _ in 0..MOST_GENERATIONS {
            system.refresh_processes_specifics(
                ProcessesToUpdate::Some(&[pid]),
                false,
                nothing.with_exe(UpdateKind::Always),
            );
            let process = system.process(pid)?;
            // Older versions do not name themselves.
            if named.map_or_else(
                || process.exe().and_then(Path::file_stem).is_some_and(|name| name == "copilot"),
                |named| named == pid,
            ) {
                return Self::read(system, pid);
            }
            pid = process.parent()?;
        }
        None
    }

    fn read(mut system: System, pid: Pid) -> Option<Self> {
        let details = ProcessRefreshKind::nothing()
            .without_tasks()
            .with_cmd(UpdateKind::Always)
            .with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, details);
        let process = system.process(pid).filter(|process| !process.environ().is_empty())?;
        let vars = process.environ().iter().filter_map(|var| var.to_str()?.split_once('='));
        let vars = vars.filter(|(name, _)| ROUTING.contains(name) || *name == ALLOW_ALL);
        Some(Self {
            args: process.cmd().iter().map(|arg| arg.to_string_lossy().into_owned()).collect(),
            vars: vars.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        })
    }
}

/// An environment in which a new Copilot uses the enclosing one's provider, and is offline if that is.
///
/// Where that can't be had it is unchanged, and [`require_provider`] refuses it.
pub(super) fn adopt_provider(env: Env) -> Env {
    let may_hold_a_key = |host: &Host| host.vars.get(BASE_URL).is_some_and(|url| url.contains(['@', '?']));
    let Some(host) =
        lacks_provider(&env).then(|| Host::find(&env)).flatten().filter(|host| !may_hold_a_key(host))
    else {
        return env;
    };
    let routing = host.vars.iter().filter(|(name, _)| *name != ALLOW_ALL);
    let mark = mark(&env);
    routing.fold(env, |env, (name, value)| env.with_var(name, value)).with_var(ADOPTED, mark)
}

/// Keeps the work of a local or offline session from going to GitHub by mistake.
pub(crate) fn require_provider(env: &Env) -> Result<()> {
    if !lacks_provider(env) {
        return Ok(());
    }
    let cause = "omghc can't tell which provider it uses, or the provider's URL may hold a secret";
    Err(Error::new(ErrorKind::Io, format!("cannot start Copilot from inside this session: {cause}"))
        .with_hint("run the command in a terminal of your own"))
}

/// Whether the provider is an enclosing Copilot's, so that its key is missing.
pub(crate) fn borrows_provider(env: &Env) -> bool {
    env.var(ADOPTED).is_some() && env.var(BASE_URL).is_some()
}

fn lacks_provider(env: &Env) -> bool {
    let is_inside = env.var(HOST_PID).or(env.var(SESSION)).is_some();
    is_inside && env.var(BASE_URL).or(env.var(OFFLINE)).is_none() && env.var(ADOPTED) != Some(&mark(env))
}

/// Differs under every Copilot, so the mark means nothing below the next one.
fn mark(env: &Env) -> String {
    format!("{}:{}", env.var(HOST_PID).unwrap_or_default(), env.var(SESSION).unwrap_or_default())
}
