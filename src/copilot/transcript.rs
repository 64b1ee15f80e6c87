//! The record that Copilot keeps of each session.

use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::{SessionId, Usage, message};
use crate::sys::{Env, IoContext, Result, fs};

/// Only this much of a transcript's end is read for its last exchanges.
const RECENT_BYTES: u64 = 2 << 20;

/// One prompt and the last message that followed it.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Exchange {
    pub(crate) at: Option<jiff::Timestamp>,
    /// Where it was asked.
    pub(crate) dir: Option<PathBuf>,
    pub(crate) prompt: String,
    pub(crate) answer: String,
}

pub(crate) fn session_dir(env: &Env, session: SessionId) -> PathBuf {
    env.copilot_home().join("session-state").join(session.to_string())
}

pub(crate) fn path(env: &Env, session: SessionId) -> PathBuf {
    session_dir(env, session).join("events.jsonl")
}

/// Zero when Copilot has no history for the session, and would silently start anew.
pub(crate) fn length(env: &Env, session: SessionId) -> u64 {
    path(env, session).metadata().map_or(0, |metadata| metadata.len())
}

/// Where Copilot can't store a session, it ends as silently as on a corrupt one.
pub(super) fn check_writable(env: &Env) -> Result<()> {
    let dir = env.copilot_home().join("session-state");
    let tried = std::fs::create_dir_all(&dir).and_then(|()| tempfile::tempfile_in(&dir)?.write_all(b"\n"));
    tried.or_cannot("store Copilot's session in", &dir).map_err(|error| {
        error.with_hint("make room there, or set COPILOT_HOME to a folder that you can write")
    })
}

/// The main agent's last exchanges, oldest first.
pub(crate) fn recent(transcript: &Path, most: usize) -> Result<Vec<Exchange>> {
    let mut exchanges: Vec<Exchange> = Vec::new();
    let mut dir = None;
    let tail = fs::read_tail(transcript, RECENT_BYTES)?;
    let events = tail.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    for event in events.filter(|event| event["agentId"].is_null()) {
        let content = event["data"]["content"].as_str().unwrap_or_default().trim().to_owned();
        match (event["type"].as_str(), exchanges.last_mut()) {
            (Some("session.start" | "session.resume"), _) => {
                dir = event["data"]["context"]["cwd"].as_str().map(PathBuf::from);
            }
            (Some("session.context_changed"), _) => dir = event["data"]["cwd"].as_str().map(PathBuf::from),
            (Some("user.message"), _) => {
                let at = event["timestamp"].as_str().and_then(|at| at.parse().ok());
                exchanges.push(Exchange { at, dir: dir.clone(), prompt: content, answer: String::new() });
            }
            (Some("assistant.message"), Some(exchange)) if message::continues(&event["data"]) => {
                exchange.answer = message::join(&exchange.answer, &content);
            }
            (Some("assistant.message"), Some(exchange)) if !content.is_empty() => exchange.answer = content,
            _ => {}
        }
    }
    Ok(exchanges.split_off(exchanges.len().saturating_sub(most)))
}

/// What its tools have given since it was `start` bytes long, as far as that is recent.
pub(crate) fn tool_results(env: &Env, session: SessionId, start: u64) -> Result<String> {
    let added = length(env, session).saturating_sub(start);
    let tail = fs::read_tail(&path(env, session), added.min(RECENT_BYTES))?;
    let mut results = String::new();
    for line in tail.lines().filter(|line| line.contains("tool.execution_complete")) {
        let data = &serde_json::from_str::<Value>(line).unwrap_or_default()["data"];
        let said = data["result"]["content"].as_str().or(data["error"]["message"].as_str());
        results.extend([said.unwrap_or_default(), "\n"]);
    }
    Ok(results)
}

/// Whether the session has been compacted since its transcript was `start` bytes long.
pub(crate) fn was_compacted(env: &Env, session: SessionId, start: u64) -> bool {
    let since =
        fs::read_tail(&path(env, session), length(env, session).saturating_sub(start)).unwrap_or_default();
    let mut events = since.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    events.any(|event| event["type"] == "session.compaction_complete" && event["data"]["success"] == true)
}

/// What the session has spent since its transcript was `start` bytes long.
///
/// Copilot's usage file would not do: it totals the whole session, and a killed call writes none.
pub(crate) fn usage(env: &Env, session: SessionId, start: u64) -> Usage {
    let mut total = Usage::default();
    for (_, event) in events_of(env, session, start, &["session.usage_record"]) {
        let usage = &event["data"]["usage"];
        total += read_usage(1, usage, &usage["copilotUsage"]);
    }
    if total.requests > 0 || length(env, session) == start {
        total
    } else {
        usage_by_call(env, session, start)
    }
}

/// Older versions record no requests, only a total at each call's end: some the call's, some the whole session's.
fn usage_by_call(env: &Env, session: SessionId, start: u64) -> Usage {
    let (mut spent, mut last, mut answers) = (Usage::default(), Usage::default(), 0);
    for (offset, event) in events_of(env, session, 0, &["session.shutdown", "assistant.message"]) {
        if event["type"] == "assistant.message" {
            answers += u64::from(!message::continues(&event["data"]));
            continue;
        }
        let mut total = Usage::default();
        for model in event["data"]["modelMetrics"].as_object().into_iter().flat_map(|models| models.values())
        {
            total += read_usage(model["requests"]["count"].as_u64().unwrap_or(0), &model["usage"], model);
        }
        let adds_up = total
            .requests
            .checked_sub(last.requests)
            .is_some_and(|added| added.abs_diff(answers) < total.requests.abs_diff(answers));
        if offset >= start {
            spent += if adds_up { Usage::between(last, total) } else { total };
        }
        (last, answers) = (total, 0);
    }
    spent
}

/// The events of these types from byte `start` on, each with its place.
fn events_of(
    env: &Env,
    session: SessionId,
    start: u64,
    types: &[&str],
) -> impl Iterator<Item = (u64, Value)> {
    let file = std::fs::File::open(path(env, session))
        .and_then(|mut file| file.seek(SeekFrom::Start(start)).map(|_| file));
    let lines = file
        .into_iter()
        .flat_map(|file| BufReader::new(file).split(b'\n').map_while(std::result::Result::ok));
    let mut end = start;
    lines.filter_map(move |line| {
        let offset = end;
        end += line.len() as u64 + 1;
        let line =
            std::str::from_utf8(&line).ok().filter(|line| types.iter().any(|name| line.contains(name)))?;
        let event: Value = serde_json::from_str(line).ok()?;
        types.contains(&event["type"].as_str()?).then_some((offset, event))
    })
}

fn read_usage(requests: u64, tokens: &Value, cost: &Value) -> Usage {
    Usage {
        requests,
        input_tokens: tokens["inputTokens"].as_u64().unwrap_or(0),
        output_tokens: tokens["outputTokens"].as_u64().unwrap_or(0),
        credits: cost["totalNanoAiu"].as_f64().unwrap_or(0.0) / 1e9,
    }
}
