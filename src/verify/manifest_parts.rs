//! Reads and writes a manifest, and puts parts of it back as they were.

use serde_json::Value;

use crate::sys::text;

/// JSON or TOML.
pub(super) fn parse(saved: &str, is_json: bool) -> Option<Value> {
    match text::normalize(saved) {
        text if text.is_empty() => Some(serde_json::json!({})),
        text if is_json => serde_json::from_str(&text).ok(),
        text => toml::from_str(&text).ok(),
    }
}

pub(super) fn write(manifest: &Value, is_json: bool) -> Option<String> {
    if is_json {
        serde_json::to_string_pretty(manifest).ok().map(|json| json + "\n")
    } else {
        toml::to_string(manifest).ok()
    }
}

/// `after`, with the parts that the JSON pointers in `keys` name as they were `before`.
pub(super) fn with_old_parts(before: &Value, after: &Value, keys: &[&str]) -> Option<Value> {
    let mut mixed = after.clone();
    for key in keys.iter().filter(|key| before.pointer(key) != after.pointer(key)) {
        let (parent, own) = key.rsplit_once('/')?;
        let table = parent.split('/').skip(1).try_fold(&mut mixed, |outer, name| {
            Some(outer.as_object_mut()?.entry(name).or_insert(serde_json::json!({})))
        })?;
        match before.pointer(key) {
            Some(value) => table.as_object_mut()?.insert(own.to_owned(), value.clone()),
            None => table.as_object_mut()?.shift_remove(own),
        };
    }
    Some(mixed)
}
