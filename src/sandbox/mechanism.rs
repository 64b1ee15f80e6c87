//! The strongest way to confine work that a machine has.

use std::fmt;

use super::bubblewrap;
use crate::sys::{Env, Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mechanism {
    Bubblewrap,
    Seatbelt,
}

impl Mechanism {
    /// Fails with the cause where there is none.
    pub(crate) fn find(env: &Env) -> Result<Self> {
        let found = match std::env::consts::OS {
            "linux" => bubblewrap::probe(env).map(|()| Self::Bubblewrap),
            "macos" => Ok(Self::Seatbelt),
            _ => Err(Error::not_found("it needs Linux or macOS")),
        };
        found.map_err(|cause| {
            Error::not_found(format!("the sandbox can't be had here: {cause}"))
                .with_hint("`--no-sandbox` runs the work with all your rights")
        })
    }
}

impl fmt::Display for Mechanism {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Seatbelt => "Seatbelt",
        })
    }
}
