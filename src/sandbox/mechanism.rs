//! The strongest way to confine work that a machine has.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use super::{bubblewrap, landlock};
use crate::config::allowance::with_system_programs;
use crate::sys::{Env, Error, Result};

/// By the `bwrap` that was tried, since a program may use the library with several environments.
static FOUND: Mutex<BTreeMap<Option<OsString>, Mechanism>> = Mutex::new(BTreeMap::new());

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mechanism {
    Bubblewrap,
    Landlock,
    Seatbelt,
    /// On Windows: Copilot's own for the agent. Checks only lose the secret variables.
    Container,
}

impl Mechanism {
    /// Fails with the cause where there is none.
    pub(crate) fn find(env: &Env) -> Result<Self> {
        let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
        let key = env.which("bwrap").map(OsString::from);
        if let Some(known) = found.get(&key) {
            return Ok(*known);
        }
        let mechanism = Self::probe(&with_system_programs(env.clone()))?;
        found.insert(key, mechanism);
        Ok(mechanism)
    }

    /// Whether Landlock can stand in for a sandbox that Copilot lacks.
    pub(crate) fn has_landlock(env: &Env) -> bool {
        landlock::probe(env).is_ok()
    }

    fn probe(env: &Env) -> Result<Self> {
        let found = match std::env::consts::OS {
            "linux" => bubblewrap::probe(env).map(|()| Self::Bubblewrap).or_else(|first| {
                landlock::probe(env)
                    .map(|()| Self::Landlock)
                    .map_err(|second| Error::not_found(format!("{first}, and {second}")))
            }),
            "windows" => super::container::probe(env).map(|()| Self::Container),
            "macos" => super::seatbelt::probe(env).map(|()| Self::Seatbelt),
            _ => Err(Error::not_found("it needs Linux, macOS or Windows")),
        };
        found.map_err(|cause| {
            Error::not_found(format!("the sandbox is not available here: {cause}"))
                .with_hint("`--no-sandbox` runs the work with all your rights")
        })
    }
}

impl fmt::Display for Mechanism {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "Landlock",
            Self::Seatbelt => "Seatbelt",
            Self::Container => "Copilot's container",
        })
    }
}
