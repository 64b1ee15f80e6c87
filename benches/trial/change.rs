//! An edit to one file of a project.

use crate::support::Sandbox;

#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// Creates the file if there is none.
    Append {
        file: &'static str,
        text: &'static str,
    },
    Replace {
        file: &'static str,
        old: &'static str,
        new: &'static str,
    },
}

impl Change {
    pub(crate) fn file(self) -> &'static str {
        match self {
            Self::Append { file, .. } | Self::Replace { file, .. } => file,
        }
    }

    /// What the file in the sandbox's project would hold after the change.
    pub(crate) fn result(self, sandbox: &Sandbox) -> String {
        match self {
            Self::Append { file, text } if sandbox.path(file).exists() => sandbox.read(file) + text,
            Self::Append { text, .. } => text.to_owned(),
            Self::Replace { file, old, new } => {
                let before = sandbox.read(file);
                assert_eq!(before.matches(old).count(), 1, "{old:?} must be in {file} once");
                before.replace(old, new)
            }
        }
    }
}
