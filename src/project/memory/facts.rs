//! Directives and lasting notes, in `.omghc/memory/project-memory.json`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::project::store;
use crate::sys::{Error, Project, Result, fs, time};

const FILE: &str = "memory/project-memory.json";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Facts {
    directives: Vec<Value>,
    notes: Vec<Value>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

impl Facts {
    pub(crate) fn directives(&self) -> Vec<String> {
        self.directives.iter().filter_map(text_of).map(str::to_owned).collect()
    }
}

/// People write a bare string where omghc writes `{text, timestamp}`.
pub(crate) fn text_of(entry: &Value) -> Option<&str> {
    entry.as_str().or(entry["text"].as_str())
}

pub(crate) fn read(project: &Project) -> Result<Facts> {
    Ok(fs::read_json(&store::path(project, FILE)?)?.unwrap_or_default())
}

pub(crate) fn add_directive(project: &Project, text: &str) -> Result<()> {
    add(project, text, |facts| &mut facts.directives)
}

pub(crate) fn add_note(project: &Project, text: &str) -> Result<()> {
    add(project, text, |facts| &mut facts.notes)
}

fn add(project: &Project, text: &str, list: fn(&mut Facts) -> &mut Vec<Value>) -> Result<()> {
    let text = super::entry::checked_entry(text)?;
    update(project, |facts| {
        if !list(facts).iter().any(|entry| text_of(entry) == Some(&text)) {
            list(facts).push(json!({ "text": text, "timestamp": time::iso(Timestamp::now()) }));
        }
        Ok(())
    })
}

/// Replaces the top-level fields that `fields` has, and keeps the others.
pub(crate) fn replace(project: &Project, fields: &Map<String, Value>) -> Result<()> {
    update(project, |facts| {
        let mut merged = json!(facts);
        for (name, value) in fields {
            merged[name] = value.clone();
        }
        *facts = serde_json::from_value(merged)
            .map_err(|_| Error::usage("`directives` and `notes` must be lists"))?;
        Ok(())
    })
}

/// Removes the directives and notes that are exactly `text`, and counts them.
pub(crate) fn forget(project: &Project, text: &str) -> Result<usize> {
    let matches = |entry: &Value| text_of(entry) == Some(text);
    let facts = read(project)?;
    let found = facts.directives.iter().chain(&facts.notes).filter(|entry| matches(entry)).count();
    if found > 0 {
        update(project, |facts| {
            facts.directives.retain(|entry| !matches(entry));
            facts.notes.retain(|entry| !matches(entry));
            Ok(())
        })?;
    }
    Ok(found)
}

fn update(project: &Project, change: impl FnOnce(&mut Facts) -> Result<()>) -> Result<()> {
    let _lock = store::lock(project, "memory")?;
    let mut facts = read(project)?;
    change(&mut facts)?;
    fs::write_json(&store::path(project, FILE)?, &facts)
}
