//! How strong a model a role needs.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tier {
    Haiku,
    Sonnet,
    Opus,
}

impl Tier {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Haiku => "haiku",
            Self::Sonnet => "sonnet",
            Self::Opus => "opus",
        }
    }

    pub(super) fn default_model(self) -> &'static str {
        match self {
            Self::Haiku => "claude-haiku-4.5",
            Self::Sonnet => "claude-sonnet-5.5",
            Self::Opus => "claude-opus-5.5",
        }
    }

    pub(super) fn lower(self) -> Option<Self> {
        match self {
            Self::Haiku => None,
            Self::Sonnet => Some(Self::Haiku),
            Self::Opus => Some(Self::Sonnet),
        }
    }
}
