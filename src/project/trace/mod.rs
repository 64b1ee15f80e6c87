//! The record of prompts, tools, rounds and checks: one JSON object a line.

mod query;

use std::path::PathBuf;

use jiff::Timestamp;
pub(crate) use query::{Filter, summary, timeline};
use serde_json::{Map, Value};

use super::secrets::Secrets;
use super::store;
use crate::config::Context;
use crate::sys::{IoContext, Project, Result, fs, text, time};

const ROTATE_AT_BYTES: u64 = 5 << 20;
const MAX_FIELD_BYTES: usize = 2000;
/// Redaction sees this much of a field, so that the cut can't leave the start of a secret.
const SCANNED_BYTES: usize = 4 * MAX_FIELD_BYTES;

/// Newest first.
const FILES: [&str; 3] = ["state/trace.jsonl", "state/trace.1.jsonl", "state/trace.2.jsonl"];

/// Adds an event with the fields of an object. Does nothing where there is no `.omghc/`.
///
/// The trace is an aid, so work goes on when it can't be written.
pub(crate) fn record(context: &Context, event: &str, fields: Value) {
    let project = &context.project;
    if project.dir().is_dir() {
        let _ = append(project, &entry(event, fields, &Secrets::nearby(context), Timestamp::now()));
    }
}

fn entry(event: &str, mut fields: Value, secrets: &Secrets, now: Timestamp) -> Map<String, Value> {
    shorten(&mut fields, SCANNED_BYTES);
    secrets.redact_json(&mut fields);
    shorten(&mut fields, MAX_FIELD_BYTES);
    let mut entry = Map::new();
    entry.insert("timestamp".to_owned(), time::iso(now).into());
    entry.insert("event".to_owned(), event.into());
    if let Value::Object(fields) = fields {
        for (name, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
            entry.entry(name).or_insert(value);
        }
    }
    entry
}

fn shorten(value: &mut Value, bytes: usize) {
    match value {
        Value::String(long) if long.len() > bytes => *long = format!("{}…", text::head(long, bytes)),
        Value::Array(items) => items.iter_mut().for_each(|item| shorten(item, bytes)),
        Value::Object(fields) => fields.values_mut().for_each(|field| shorten(field, bytes)),
        _ => {}
    }
}

fn append(project: &Project, entry: &Map<String, Value>) -> Result<()> {
    let _lock = store::lock(project, "trace")?;
    let current = store::path(project, FILES[0])?;
    if current.metadata().is_ok_and(|metadata| metadata.len() >= ROTATE_AT_BYTES) {
        for pair in files(project)?.windows(2).rev().filter(|pair| pair[0].exists()) {
            std::fs::rename(&pair[0], &pair[1]).or_cannot("rotate", &pair[0])?;
        }
    }
    fs::append_json(&current, entry)
}

fn files(project: &Project) -> Result<Vec<PathBuf>> {
    FILES.iter().map(|file| store::path(project, file)).collect()
}
