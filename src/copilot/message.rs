//! One answer of the model's, which Copilot may split into several `assistant.message` events.

use serde_json::Value;

pub(super) fn continues(data: &Value) -> bool {
    data["chunkIndex"].as_u64().is_some_and(|index| index > 0)
}

pub(super) fn is_last(data: &Value) -> bool {
    data["chunkIndex"]
        .as_u64()
        .zip(data["chunkCount"].as_u64())
        .is_none_or(|(index, count)| index.saturating_add(1) >= count)
}

/// The split is where the model stopped to reason, so parts that would run into each other become paragraphs.
pub(super) fn join(start: &str, rest: &str) -> String {
    let touch =
        start.ends_with(|c: char| !c.is_whitespace()) && rest.starts_with(|c: char| !c.is_whitespace());
    [start, rest].join(if touch { "\n\n" } else { "" })
}
