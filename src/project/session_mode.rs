//! Whether a session plans, directs or works as usual. The hooks enforce it.

use serde::Serialize;

use super::session_store;
use crate::sys::{Env, Result, fs};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    Normal,
    /// The agent only reads, and writes plans.
    Plan,
    /// The agent only directs, and background tasks edit.
    Vibe,
}

impl Mode {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::Plan => "plan",
            Self::Vibe => "vibe",
        }
    }
}

/// A file that says something else counts as plan mode, the one that allows least.
pub(crate) fn read(env: &Env, session: &str) -> Mode {
    match fs::read_text(&session_store::dir(env, session).join("mode")) {
        Ok(None) => Mode::Normal,
        Ok(Some(name)) if name.trim() == Mode::Vibe.name() => Mode::Vibe,
        _ => Mode::Plan,
    }
}

pub(crate) fn write(env: &Env, session: &str, mode: Mode) -> Result<()> {
    let file = session_store::dir(env, session).join("mode");
    if mode == Mode::Normal {
        fs::remove(&file).map(drop)
    } else {
        fs::write(&file, format!("{}\n", mode.name()))
    }
}
