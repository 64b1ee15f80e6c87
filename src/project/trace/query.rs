//! Reads the trace a line at a time, so that its size never matters to memory.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::sys::{IoContext, Project, Result, fs, time};

#[derive(Debug, Default)]
pub(crate) struct Filter {
    pub(crate) since: Option<Timestamp>,
    pub(crate) until: Option<Timestamp>,
    /// A part of the event's name, in any letter case.
    pub(crate) event: Option<String>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Summary {
    total_events: u64,
    by_event: Map<String, Value>,
    span: Span,
}

#[derive(Debug, Default, Serialize)]
struct Span {
    earliest: Option<String>,
    latest: Option<String>,
}

#[derive(Deserialize)]
struct Head {
    timestamp: Timestamp,
    event: String,
}

pub(crate) fn summary(project: &Project, filter: &Filter) -> Result<Summary> {
    let mut summary = Summary::default();
    let mut span: Option<(Timestamp, Timestamp)> = None;
    for file in super::files(project)?.iter().rev() {
        scan(file, filter, |Head { timestamp: at, event }, _| {
            summary.total_events += 1;
            let count = summary.by_event.entry(event).or_insert(Value::Null);
            *count = (count.as_u64().unwrap_or(0) + 1).into();
            span = Some(span.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
        })?;
    }
    let (earliest, latest) = span.unzip();
    summary.span = Span { earliest: earliest.map(time::iso), latest: latest.map(time::iso) };
    Ok(summary)
}

/// The last `limit` events, newest first.
pub(crate) fn timeline(project: &Project, filter: &Filter, limit: usize) -> Result<Vec<Value>> {
    let mut events = Vec::new();
    for file in super::files(project)? {
        let wanted = limit - events.len();
        if wanted == 0 {
            break;
        }
        let mut last = VecDeque::new();
        scan(&file, filter, |_, line| {
            last.truncate(wanted - 1);
            last.push_front(line.to_owned());
        })?;
        events.extend(last.iter().filter_map(|line| serde_json::from_str::<Value>(line).ok()));
    }
    Ok(events)
}

/// A line that a crash tore is skipped.
fn scan(path: &Path, filter: &Filter, mut visit: impl FnMut(Head, &str)) -> Result<()> {
    let Some(file) = fs::open(path)? else { return Ok(()) };
    let part = filter.event.as_deref().map(str::to_lowercase);
    for line in BufReader::new(file).split(b'\n') {
        let line = line.or_cannot("read", path)?;
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{feff}');
        if let Ok(head) = serde_json::from_str::<Head>(line)
            && filter.since.is_none_or(|since| head.timestamp >= since)
            && filter.until.is_none_or(|until| head.timestamp <= until)
            && part.as_ref().is_none_or(|part| head.event.to_lowercase().contains(part))
        {
            visit(head, line);
        }
    }
    Ok(())
}
