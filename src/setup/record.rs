//! `setup.json`: what setup did to files that are not omghc's own, so that uninstall can undo exactly that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::sys::{Env, Result, fs};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Installation {
    pub(super) files: BTreeMap<PathBuf, Edited>,
    pub(super) created_dirs: BTreeSet<PathBuf>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Edited {
    pub(super) created: bool,
    /// A copy from before setup's edits.
    pub(super) original: Option<PathBuf>,
    /// Of the file as setup left it.
    pub(super) digest: String,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Installation {
    pub(super) fn read(env: &Env) -> Result<Self> {
        Ok(fs::read_json(&path(env))?.unwrap_or_default())
    }

    pub(super) fn save(&self, env: &Env) -> Result<()> {
        if self.files.is_empty() && self.created_dirs.is_empty() && self.unknown.is_empty() {
            return fs::remove(&path(env)).map(drop);
        }
        fs::write_json(&path(env), self)
    }
}

fn path(env: &Env) -> PathBuf {
    env.state_dir().join("setup.json")
}
