//! How a turn ended, from the end of its transcript.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::message;
use crate::sys::{Cancel, Result, fs, time};

/// The first is nearly always enough.
const TAIL_BYTES: [u64; 2] = [64 << 10, 4 << 20];
/// Copilot writes its transcript about a tenth of a second late.
const MAX_DELAY: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(5);

/// Starts each message that omghc sends in the user's place, so that it is known when it comes back as a prompt.
pub(crate) const OWN_MARK: &str = "[omghc]";

pub(crate) fn is_from_the_user(prompt: &str) -> bool {
    ![OWN_MARK, "<system_notification>"].iter().any(|mark| prompt.trim_start().starts_with(mark))
}

/// The main agent's last message in this turn. With `stopped_at`, it waits until the transcript reaches that moment.
pub(crate) fn answer(transcript: &Path, stopped_at: Option<Timestamp>, cancel: &Cancel) -> Result<String> {
    if let Some(stopped_at) = stopped_at {
        let patience = MAX_DELAY.saturating_sub(time::age(stopped_at, Timestamp::now()));
        let waiting = cancel.or_after(Some(patience));
        while !reaches(transcript, stopped_at)? && waiting.sleep(POLL).is_ok() {}
    }
    for bytes in TAIL_BYTES {
        let tail = fs::read_tail(transcript, bytes)?;
        let mut messages =
            newest_first(&tail, &["\"assistant.message\"", "\"user.message\"", "\"session.task_complete\""]);
        let is_last_word = |event: &Value| match event["type"].as_str() {
            _ if !event["agentId"].is_null() => false,
            Some("assistant.message" | "session.task_complete") => !content(event).trim().is_empty(),
            kind => kind == Some("user.message"),
        };
        if let Some(event) = messages.find(is_last_word) {
            let mut answer = if event["type"] == "user.message" { "" } else { content(&event) }.to_owned();
            let mut part = event;
            while message::continues(&part["data"])
                && let Some(earlier) = messages.find(|event| event["agentId"].is_null())
            {
                answer = message::join(content(&earlier), &answer);
                part = earlier;
            }
            return Ok(answer);
        }
    }
    Ok(String::new())
}

/// Whether the agent has only paused for subagents that it started since the user's last prompt.
pub(crate) fn awaits_subagents(transcript: &Path) -> Result<bool> {
    let (tail, mut ended) = (fs::read_tail(transcript, TAIL_BYTES[1])?, HashSet::new());
    for event in newest_first(&tail, &["\"subagent.", "\"user.message\""]) {
        let call = event["data"]["toolCallId"].to_string();
        match event["type"].as_str().unwrap_or_default() {
            "subagent.completed" | "subagent.failed" => drop(ended.insert(call)),
            "subagent.started" if !ended.contains(&call) => return Ok(true),
            "user.message" if event["agentId"].is_null() && is_from_the_user(content(&event)) => {
                break;
            }
            _ => {}
        }
    }
    Ok(false)
}

/// The last `$…` that the user typed while a tool ran. Copilot hands it to the model without calling a hook.
pub(crate) fn interjection(transcript: &Path, looks_far: bool) -> Result<Option<String>> {
    let tail = fs::read_tail(transcript, TAIL_BYTES[usize::from(looks_far)])?;
    if !tail.contains("\"steering\"") {
        return Ok(None);
    }
    let messages = newest_first(&tail, &["\"user.message\""])
        .filter(|event| event["type"] == "user.message" && event["agentId"].is_null());
    let mut typed = messages
        .take_while(|event| event["data"]["delivery"] == "steering")
        .map(|event| content(&event).trim().to_owned());
    Ok(typed.find(|text| text.starts_with('$')))
}

/// Copilot records the start of this very hook, so the turn is all there once that moment is.
fn reaches(transcript: &Path, moment: Timestamp) -> Result<bool> {
    let tail = fs::read_tail(transcript, TAIL_BYTES[0])?;
    let last = newest_first(&tail, &["\"timestamp\""]).next();
    Ok(last
        .and_then(|event| event["timestamp"].as_str()?.parse::<Timestamp>().ok())
        .is_some_and(|at| at >= moment))
}

/// Parses only the lines that hold one of `marks`.
fn newest_first<'a>(lines: &'a str, marks: &'a [&str]) -> impl Iterator<Item = Value> + 'a {
    let marked = lines.lines().rev().filter(|line| marks.iter().any(|mark| line.contains(mark)));
    marked.filter_map(|line| serde_json::from_str(line).ok())
}

fn content(event: &Value) -> &str {
    // In Copilot's Autopilot, the agent ends with a summary in place of a message.
    event["data"]["content"].as_str().or(event["data"]["summary"].as_str()).unwrap_or_default()
}
