//! One line for every call that omghc has made for this user.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Usage;
use crate::sys::{Env, Result, fs};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) at: Timestamp,
    pub(crate) model: String,
    /// The run or team, else the kind of call.
    pub(crate) run: String,
    #[serde(flatten)]
    pub(crate) usage: Usage,
}

fn path(env: &Env) -> PathBuf {
    env.state_dir().join("usage.jsonl")
}

pub(crate) fn record(env: &Env, run: &str, model: &str, usage: Usage) -> Result<()> {
    if usage.requests == 0 {
        return Ok(());
    }
    let run = run.to_owned();
    fs::append_json(&path(env), &Entry { at: Timestamp::now(), model: model.to_owned(), run, usage })
}

/// Oldest first. A line that a crash tore is skipped.
pub(crate) fn entries(env: &Env) -> Result<impl Iterator<Item = Entry> + use<>> {
    let lines = fs::open(&path(env))?.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
    Ok(lines.map_while(std::result::Result::ok).filter_map(|line| serde_json::from_slice(&line).ok()))
}
