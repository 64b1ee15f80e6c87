//! When an agent's tools were running, which is when it can have changed a file.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde_json::Value;

use super::{SessionId, transcript};
use crate::sys::{Env, fs};

/// A file's time comes from a coarser clock than an event's.
const SLACK: Duration = Duration::from_millis(30);

/// For a tool that Copilot ends as it shuts down.
const TIME_TO_STOP: Duration = Duration::from_secs(2);

pub(crate) struct ToolCall {
    pub(crate) time: Range<SystemTime>,
    pub(crate) arguments: String,
}

/// Each turn is a session and its transcript's length at the start. `None` unless the transcripts have them whole.
pub(crate) fn of_turns(
    env: &Env,
    turns: impl IntoIterator<Item = (SessionId, u64)>,
) -> Option<Vec<ToolCall>> {
    let turns: Vec<_> =
        turns.into_iter().map(|(session, start)| since(env, session, start)).collect::<Option<_>>()?;
    (!turns.is_empty()).then(|| turns.into_iter().flatten().collect())
}

fn since(env: &Env, session: SessionId, start: u64) -> Option<Vec<ToolCall>> {
    let length = transcript::length(env, session).checked_sub(start)?;
    let lines = fs::read_tail(&transcript::path(env, session), length).ok()?;
    let (mut calls, mut is_whole, now) = (HashMap::new(), false, SystemTime::now());
    let mut running = HashSet::new();
    for event in lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let (data, id) = (&event["data"], event["data"]["toolCallId"].to_string());
        let at = || SystemTime::try_from(event["timestamp"].as_str()?.parse::<Timestamp>().ok()?).ok();
        match event["type"].as_str()? {
            "tool.execution_start" => {
                let time = at()? - SLACK..now + SLACK;
                running.insert(id.clone());
                calls.insert(id, ToolCall { time, arguments: data["arguments"].to_string() });
            }
            "tool.execution_complete" => {
                running.remove(&id);
                let call = calls.get_mut(&id)?;
                if !goes_on(&call.arguments, data["result"]["content"].as_str().unwrap_or_default()) {
                    call.time.end = at()? + SLACK;
                }
            }
            "session.shutdown" => {
                is_whole = true;
                for id in running.drain() {
                    calls.get_mut(&id)?.time.end = at()? + TIME_TO_STOP;
                }
            }
            _ => {}
        }
    }
    is_whole.then(|| calls.into_values().collect())
}

/// Whether a shell command may have been left running.
fn goes_on(arguments: &str, result: &str) -> bool {
    let has_ended = result.trim_end().lines().next_back().is_some_and(|mark| mark.contains("exit code"));
    let starts_job = arguments.replace("&&", "").replace(">&", "").contains('&');
    arguments.contains("\"command\":") && (!has_ended || starts_job)
}
