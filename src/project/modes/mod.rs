//! Each mode's state, in `.omghc/state/MODE-state.json`.

pub(crate) mod hints;

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::store;
use crate::sys::{Project, Result, fs, text, time};

const SUFFIX: &str = "-state.json";

/// Any fields at all. A few have a meaning to omghc.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ModeState(pub(crate) Map<String, Value>);

impl ModeState {
    pub(crate) fn text(&self, field: &str) -> Option<&str> {
        self.0.get(field)?.as_str()
    }

    pub(crate) fn mode(&self) -> &str {
        self.text("mode").unwrap_or_default()
    }

    pub(crate) fn is_active(&self) -> bool {
        self.0.get("active") == Some(&Value::Bool(true))
    }

    pub(crate) fn phase(&self) -> Option<&str> {
        self.text("current_phase")
    }

    pub(crate) fn iteration(&self) -> Option<u64> {
        self.0.get("iteration")?.as_u64()
    }

    /// The Copilot session that wrote it last, if one did.
    pub(crate) fn session(&self) -> Option<&str> {
        self.0.get("_meta")?["sessionId"].as_str()
    }

    /// Its session has stopped working on it.
    pub(crate) fn is_handed_over(&self) -> bool {
        matches!(self.phase(), Some("stopped" | "interrupted" | "blocked"))
    }

    /// Active, and in no phase that means the end.
    pub(crate) fn is_unfinished(&self) -> bool {
        self.is_active()
            && !matches!(self.phase(), Some("completed" | "failed" | "aborted" | "done" | "finished"))
    }
}

fn path(project: &Project, mode: &str, suffix: &str) -> Result<PathBuf> {
    text::check_name("mode", mode)?;
    store::path(project, format!("state/{mode}{suffix}"))
}

/// The modes that have a file whose name ends in `suffix`.
fn names(project: &Project, suffix: &str) -> Vec<String> {
    let files = fs::list(&project.state_dir()).unwrap_or_default();
    files
        .iter()
        .filter_map(|file| Some(file.file_name()?.to_str()?.strip_suffix(suffix)?.to_owned()))
        .collect()
}

/// What `read` finds for each mode with such a file, and a warning for each file that it can't read.
fn read_all<T>(
    project: &Project,
    suffix: &str,
    read: fn(&Project, &str) -> Result<Option<T>>,
) -> (Vec<T>, Vec<String>) {
    let (mut found, mut warnings) = (Vec::new(), Vec::new());
    for mode in names(project, suffix) {
        match read(project, &mode) {
            Ok(item) => found.extend(item),
            Err(error) => warnings.push(error.to_string()),
        }
    }
    (found, warnings)
}

pub(crate) fn read(project: &Project, mode: &str) -> Result<Option<ModeState>> {
    let mut state: Option<ModeState> = fs::read_json(&path(project, mode, SUFFIX)?)?;
    if let Some(ModeState(fields)) = &mut state {
        fields.insert("mode".to_owned(), mode.into());
    }
    Ok(state)
}

/// Lays the fields of an object over the stored ones, and gives the result.
pub(crate) fn write(
    project: &Project,
    mode: &str,
    fields: Value,
    session: Option<&str>,
) -> Result<ModeState> {
    let file = path(project, mode, SUFFIX)?;
    let _lock = store::lock(project, "modes")?;
    let fresh = || Map::from_iter([("mode".to_owned(), mode.into()), ("active".to_owned(), false.into())]);
    let mut state = read(project, mode)?.map_or_else(fresh, |state| state.0);
    if let Value::Object(fields) = fields {
        state.extend(fields.into_iter().filter(|(name, _)| name != "mode" && name != "_meta"));
    }
    let meta = state.entry("_meta").or_insert(Value::Null);
    if !meta.is_object() {
        *meta = json!({});
    }
    meta["mode"] = mode.into();
    meta["updatedAt"] = time::iso(Timestamp::now()).into();
    meta["updatedBy"] = "state_operations".into();
    meta["sessionId"] = session.map_or(meta["sessionId"].clone(), Value::from);
    fs::write_json(&file, &state)?;
    Ok(ModeState(state))
}

/// Removes the mode's state, and says whether it had any. Its resume hint stays.
pub(crate) fn clear(project: &Project, mode: &str) -> Result<bool> {
    remove(project, mode, SUFFIX)
}

fn remove(project: &Project, mode: &str, suffix: &str) -> Result<bool> {
    let file = path(project, mode, suffix)?;
    if !file.exists() {
        return Ok(false);
    }
    let _lock = store::lock(project, "modes")?;
    fs::remove(&file)
}

/// Every stored state, and a warning for each file that can't be read.
pub(crate) fn list(project: &Project) -> (Vec<ModeState>, Vec<String>) {
    read_all(project, SUFFIX, read)
}

/// The active ones of [`list`].
pub(crate) fn list_active(project: &Project) -> (Vec<ModeState>, Vec<String>) {
    let (mut states, warnings) = list(project);
    states.retain(ModeState::is_active);
    (states, warnings)
}
