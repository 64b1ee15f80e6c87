//! What omghc keeps for one Copilot session.
//!
//! It is in the user's state folder: a goal holds a command to run, so no repository may supply one.

use std::path::PathBuf;

use crate::sys::{Env, Lock, Result, text};

/// Holds a folder for each session.
pub(crate) fn root(env: &Env) -> PathBuf {
    env.state_dir().join("agents")
}

/// May not exist.
pub(crate) fn dir(env: &Env, session: &str) -> PathBuf {
    root(env).join(folder_name(session))
}

/// The id itself, unless it could leave its folder.
pub(crate) fn folder_name(id: &str) -> String {
    if text::check_name("id", id).is_ok() { id.to_lowercase() } else { text::digest(id) }
}

pub(crate) fn lock(env: &Env, session: &str) -> Result<Lock> {
    Lock::acquire(&dir(env, session).join("lock"))
}
