//! Whether this Windows can run Copilot's own sandbox. Only recent builds of Windows 11 can.

use std::path::PathBuf;

use crate::sys::{Env, Error, Result, fs};

pub(super) fn probe(env: &Env) -> Result<()> {
    // Copilot makes its containers with this library.
    let library = env.path_var("SystemRoot").unwrap_or_default().join("System32/processmodel.dll");
    if library.exists() && !refusal_file(env).exists() {
        return Ok(());
    }
    Err(Error::not_found("Copilot's container needs a newer Windows"))
}

/// A build may have the library with the feature turned off, which only Copilot's refusal shows.
pub(crate) fn remember_refusal(env: &Env) -> Result<()> {
    fs::write(&refusal_file(env), "")
}

/// An update of Windows gets another try.
fn refusal_file(env: &Env) -> PathBuf {
    let build = sysinfo::System::kernel_version().unwrap_or_default();
    env.state_dir().join(format!("cache/no-container-in-{build}"))
}
