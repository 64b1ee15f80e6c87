use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::ops::Kind::{Count, Text};
use crate::ops::{Area, Call, Envelope, Operation, Param, Reply};
use crate::project::trace::{self, Filter};
use crate::sys::{Error, Result, time};

const SINCE: Param = Param::flag("since", Text, "The earliest time: ISO 8601, a date, or an age such as 2h");
const UNTIL: Param = Param::flag("until", Text, "The latest time, in the same forms");
const NO_EVENTS: &str = "No events";

pub(super) static AREA: Area = Area {
    name: "trace",
    about: "Show the recorded prompts, tools, rounds and checks",
    description: include_str!("../../../prompts/texts/tools/trace.md"),
    envelope: Envelope::Data,
    is_offered: |_| true,
    operations: &[
        Operation::reads("summary", "Count the events by kind", summary)
            .taking(&[SINCE, UNTIL])
            .served_as("trace_summary"),
        Operation::reads("timeline", "List the last events", timeline)
            .taking(&[
                Param::optional("event", Text, "Only events whose name contains this").or("eventFilter"),
                Param::flag("limit", Count, "The most events to give (100, and at most 1000)"),
                SINCE,
                UNTIL,
            ])
            .served_as("trace_timeline"),
    ],
};

fn filter(call: &Call) -> Result<Filter> {
    let bound = |name| call.filled(name).map(|text| moment(name, text)).transpose();
    Ok(Filter {
        since: bound("since")?,
        until: bound("until")?,
        event: call.filled("event").map(str::to_owned),
    })
}

/// A time with no offset is in UTC, like the trace itself.
fn moment(name: &str, text: &str) -> Result<Timestamp> {
    let civil = || {
        Some(text.parse::<jiff::civil::DateTime>().ok()?.to_zoned_datetime(TimeZone::UTC).ok()?.timestamp())
    };
    let age = || time::parse_seconds(text).ok().filter(|_| text.ends_with(char::is_alphabetic));
    text.parse().ok().or_else(civil).or_else(|| Timestamp::now().checked_sub(age()?).ok()).ok_or_else(|| {
        Error::usage(format!("`{name}` is {text:?}, which is not a time"))
            .with_hint("write it as 2026-01-31T09:00:00Z, 2026-01-31 or 2h")
    })
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn summary(call: &Call) -> Result<Reply> {
    let summary = json!(trace::summary(call.project(), &filter(call)?)?);
    let counts = summary["byEvent"].as_object().into_iter().flatten();
    let mut rows: Vec<_> = counts.map(|(event, count)| [plain(count), event.clone()]).collect();
    if !rows.is_empty() {
        let [from, to] = ["earliest", "latest"].map(|end| plain(&summary["span"][end]));
        rows.push([plain(&summary["totalEvents"]), format!("in all, from {from} to {to}")]);
    }
    Ok(Reply::new(NO_EVENTS).data(summary).table(rows))
}

fn timeline(call: &Call) -> Result<Reply> {
    let events = trace::timeline(call.project(), &filter(call)?, call.limit(100, 1000)?)?;
    let row = |event: &Value| {
        let fields = event.as_object().into_iter().flatten();
        let details = fields.filter(|(name, _)| !["timestamp", "event", "session"].contains(&name.as_str()));
        let details: Vec<_> = details.map(|(name, value)| format!("{name}={}", plain(value))).collect();
        [plain(&event["timestamp"]), plain(&event["event"]), details.join("  ")]
    };
    // At a terminal the newest belongs at the bottom, next to the prompt.
    Ok(Reply::new(NO_EVENTS).table(events.iter().rev().map(row)).data(events))
}
