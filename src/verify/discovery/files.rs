//! Reads the project's files as data.

use std::path::Path;

use serde_json::Value;

use crate::sys::fs;

/// Empty for a file that is missing or can't be read.
pub(super) fn text(path: &Path) -> String {
    read(path).unwrap_or_default()
}

fn read(path: &Path) -> Result<String, String> {
    // A pipe or a device would never end.
    if !path.is_file() {
        return Err("it is not a file".to_owned());
    }
    fs::read_text(path).map(Option::unwrap_or_default).map_err(|cause| format!("it can't be read: {cause}"))
}

/// The error is a reason to leave the file out.
pub(super) fn yaml(path: &Path) -> Result<Value, String> {
    serde_saphyr::from_str(&read(path)?).map_err(|cause| {
        format!("it is not valid YAML: {}", cause.to_string().lines().next().unwrap_or_default())
    })
}

pub(super) fn json(path: &Path) -> Value {
    jsonc_parser::parse_to_serde_value(&text(path), &jsonc_parser::ParseOptions::default())
        .unwrap_or_default()
}

pub(super) fn toml(path: &Path) -> Value {
    toml::from_str(&text(path)).unwrap_or_default()
}

pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

/// One value, or those of lists however nested.
pub(super) fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        _ => scalar(value).into_iter().collect(),
    }
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(super) fn first_present<'a>(dir: &Path, names: &[&'a str]) -> Option<&'a str> {
    names.iter().copied().find(|name| dir.join(name).is_file())
}

/// `path` from `base`, with forward slashes.
pub(super) fn relative(base: &Path, path: &Path) -> String {
    path.strip_prefix(base).unwrap_or(path).to_string_lossy().replace('\\', "/")
}

/// `*` stands for any text.
pub(super) fn matches(pattern: &str, name: &str) -> bool {
    globset::Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(name))
}
