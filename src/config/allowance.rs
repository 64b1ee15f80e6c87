//! Whether work is confined. It travels in a variable, so that whatever omghc starts is confined too.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::sys::Env;

pub(super) const VARIABLE: &str = "OMGHC_CONFINED";
/// `--no-sandbox` was given.
pub(super) const WAIVED: &str = "OMGHC_UNCONFINED";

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

/// Copilot's sandbox needs iptables, which Debian keeps in a folder that only root has on `PATH`.
pub(crate) fn with_system_programs(env: Env) -> Env {
    let mut folders: Vec<_> = env.var_os("PATH").map(std::env::split_paths).into_iter().flatten().collect();
    if !cfg!(target_os = "linux") || env.which("iptables-restore").is_some() {
        return env;
    }
    folders.push("/usr/sbin".into());
    match std::env::join_paths(folders) {
        Ok(path) => env.with_var("PATH", path),
        Err(_) => env,
    }
}
