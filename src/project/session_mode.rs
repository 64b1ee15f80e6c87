//! Whether a session plans, directs or works as usual. The hooks enforce it.

use serde::Serialize;
use serde_json::json;

use super::{session_store, trace};
use crate::config::Context;
use crate::sys::{Env, Error, ErrorKind, Result, fs};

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

/// Says whether the mode changed. Being in `to` already is no error, but being in a third mode is.
pub(crate) fn switch(context: &Context, session: &str, from: Mode, to: Mode) -> Result<bool> {
    let env = &context.env;
    let _lock = session_store::lock(env, session)?;
    match read(env, session) {
        mode if mode == to => return Ok(false),
        mode if mode == from => write(env, session, to)?,
        mode => {
            return Err(Error::new(ErrorKind::Busy, format!("this session is in {} mode", mode.name()))
                .with_hint(format!("leave it with {}_exit", mode.name())));
        }
    }
    trace::record(context, "mode", json!({ "mode": to, "session": session }));
    Ok(true)
}

fn write(env: &Env, session: &str, mode: Mode) -> Result<()> {
    let file = session_store::dir(env, session).join("mode");
    if mode == Mode::Normal {
        fs::remove(&file).map(drop)
    } else {
        fs::write(&file, format!("{}\n", mode.name()))
    }
}
