//! Edits the JSON files of Copilot and VS Code, and keeps their comments and layout.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use crate::sys::{Error, Result, encoding, fs};

/// `Null` for a file that is missing or empty.
pub(super) fn read(path: &Path) -> Result<Value> {
    let text = fs::read_text(path)?.unwrap_or_default();
    let value: Option<Value> = jsonc_parser::parse_to_serde_value(&text, &ParseOptions::default())
        .map_err(|cause| Error::corrupt(path, cause))?;
    match value.unwrap_or_default() {
        value @ (Value::Null | Value::Object(_)) => Ok(value),
        _ => Err(not_an_object(path, "its top level")),
    }
}

/// `saved` after `change`. A file that `change` leaves alone keeps its bytes, even an empty one.
pub(super) fn edit(
    path: &Path,
    saved: &[u8],
    change: impl FnOnce(&Document) -> Result<()>,
) -> Result<Vec<u8>> {
    let text = fs::read_limited(saved, path)?;
    let body = text.trim_start_matches('\u{feff}');
    let root = CstRootNode::parse(if body.is_empty() { "{}\n" } else { body }, &ParseOptions::default())
        .map_err(|cause| Error::corrupt(path, cause))?;
    let top = root.object_value_or_create().ok_or_else(|| not_an_object(path, "its top level"))?;
    let before = root.to_string();
    change(&Document { path, top })?;
    let after = root.to_string();
    if after == before {
        return Ok(saved.to_owned());
    }
    Ok(encoding::encode_like(saved, &format!("{}{after}", &text[..text.len() - body.len()])))
}

pub(super) struct Document<'a> {
    path: &'a Path,
    pub(super) top: CstObject,
}

impl Document<'_> {
    /// The object under `key`, which is added if it is missing.
    pub(super) fn section(&self, key: &str) -> Result<CstObject> {
        self.top.object_value_or_create(key).ok_or_else(|| not_an_object(self.path, &format!("`{key}`")))
    }

    /// Removes `key.name`, and `key` too if that empties it.
    pub(super) fn remove(&self, key: &str, name: &str) {
        if let Some(entry) = self.top.object_value(key).and_then(|section| section.get(name)) {
            entry.remove();
            remove_if_empty(&self.top, key);
        }
    }
}

pub(super) fn get(object: &CstObject, name: &str) -> Option<Value> {
    object.get(name)?.value().map(|value| parse(&value))
}

pub(super) fn parse(node: &impl ToString) -> Value {
    jsonc_parser::parse_to_serde_value(&node.to_string(), &ParseOptions::default()).unwrap_or_default()
}

pub(super) fn set(object: &CstObject, name: &str, value: &Value) {
    match object.get(name) {
        Some(_) if get(object, name).as_ref() == Some(value) => {}
        Some(entry) => entry.set_value(input(value)),
        None => drop(object.append(name, input(value))),
    }
}

/// One that holds a comment is not empty.
pub(super) fn remove_if_empty(object: &CstObject, name: &str) {
    let is_bare = |text: String| text.chars().all(|c| c.is_whitespace() || "{}[]".contains(c));
    if let Some(entry) =
        object.get(name).filter(|entry| entry.value().is_some_and(|v| is_bare(v.to_string())))
    {
        entry.remove();
    }
}

pub(super) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}

fn not_an_object(path: &Path, what: &str) -> Error {
    Error::corrupt(path, format!("{what} is not a JSON object"))
}
