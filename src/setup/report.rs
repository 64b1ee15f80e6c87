use std::path::PathBuf;

use serde::Serialize;

use crate::sys::Error;

/// What a setup or an uninstall did, or would do.
#[derive(Debug, Default)]
pub(crate) struct Report {
    pub(crate) changes: Vec<Change>,
    pub(crate) notes: Vec<String>,
    pub(crate) next_steps: Vec<String>,
    /// One part's failure does not hold up the others.
    pub(crate) failures: Vec<Error>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Change {
    pub(crate) action: Action,
    pub(crate) path: PathBuf,
    pub(crate) detail: String,
    pub(crate) backup: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Create,
    Update,
    Remove,
}
