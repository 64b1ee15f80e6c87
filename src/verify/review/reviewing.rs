//! When work is reviewed.

use serde::{Deserialize, Serialize};

/// When work is reviewed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reviewing {
    #[default]
    Always,
    /// Where tests have not settled it. For a program that brings its own reviewer.
    WhereNeeded,
    /// The workflow has all of its work reviewed at its end.
    Later,
    Off,
}

impl Reviewing {
    /// Whether a reviewer will read any work.
    pub(in crate::verify) fn is_certain(self) -> bool {
        matches!(self, Self::Always | Self::Later)
    }
}
