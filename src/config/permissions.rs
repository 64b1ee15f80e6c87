//! The setting `permissions`.

use serde::{Deserialize, Serialize};

/// What the agent may do without asking, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Permissions {
    /// Read and search files.
    ReadOnly,
    /// Use every tool, on paths in the working directory.
    Workspace,
    /// Use every tool, path and URL.
    All,
}

impl Permissions {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::Workspace => "workspace",
            Self::All => "all",
        }
    }
}
