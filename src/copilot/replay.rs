//! A turn of a session as text that another model can review.

use std::path::Path;

use serde_json::Value;

use crate::sys::{Result, fs, text};

const RECENT_BYTES: u64 = 2 << 20;
const MESSAGE_BYTES: usize = 4000;
const TOOL_BYTES: usize = 800;

/// The main agent's last prompt, and all that it said and did since.
pub(crate) fn last_turn(transcript: &Path) -> Result<String> {
    let tail = fs::read_tail(transcript, RECENT_BYTES)?;
    let events = tail.lines().rev().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let mut steps = Vec::new();
    for event in events.filter(|event| event["agentId"].is_null()) {
        steps.extend(step(&event));
        if event["type"] == "user.message" {
            break;
        }
    }
    steps.reverse();
    Ok(steps.join("\n"))
}

fn step(event: &Value) -> Option<String> {
    let data = &event["data"];
    let (label, words, bytes) = match event["type"].as_str()? {
        "user.message" => ("user", data["content"].as_str()?.to_owned(), MESSAGE_BYTES),
        "assistant.message" => ("agent", data["content"].as_str()?.to_owned(), MESSAGE_BYTES),
        "tool.execution_start" => {
            ("tool", format!("{} {}", data["toolName"].as_str()?, data["arguments"]), TOOL_BYTES)
        }
        "tool.execution_complete" => {
            let said = data["result"]["content"].as_str().or(data["error"]["message"].as_str())?;
            (if data["success"] == false { "tool failed" } else { "result" }, said.to_owned(), TOOL_BYTES)
        }
        _ => return None,
    };
    (!words.trim().is_empty()).then(|| format!("[{label}] {}", text::abridge(words.trim(), bytes)))
}
