//! Keeps a result small enough for Copilot to pass on whole, and still JSON.

use serde_json::Value;

use crate::sys::text;

const MAX_RESULT_BYTES: usize = 14_000;

/// `command` is what gives the whole result.
pub(super) fn fit(mut body: Value, command: &str) -> Value {
    if size(&body) <= MAX_RESULT_BYTES {
        return body;
    }
    while let Some(excess) = size(&body).checked_sub(MAX_RESULT_BYTES).filter(|excess| *excess > 0) {
        shrink(&mut body, excess);
    }
    let warning =
        format!("parts of this result were left out for its size; `{command}` in the shell gives all of it");
    match &mut body["warnings"] {
        Value::Array(warnings) => warnings.push(warning.into()),
        none => *none = vec![warning].into(),
    }
    body
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// Makes the largest part smaller, by about `excess` bytes or a third, whichever is less.
fn shrink(value: &mut Value, excess: usize) {
    match value {
        Value::String(long) if long.len() > 200 => {
            *long = text::abridge(long, long.len() - excess.min(long.len() / 3) - 60);
        }
        Value::Array(items) if items.len() > 1 => items.truncate(items.len() - items.len().div_ceil(8)),
        Value::Array(items) if !items.is_empty() => shrink(&mut items[0], excess),
        Value::Object(fields) if fields.len() > 50 => {
            *fields = std::mem::take(fields).into_iter().take(50).collect();
        }
        Value::Object(fields) => match fields.values_mut().max_by_key(|field| size(field)) {
            Some(largest) if size(largest) > 200 => shrink(largest, excess),
            _ => fields.clear(),
        },
        other => *other = Value::Null,
    }
}
