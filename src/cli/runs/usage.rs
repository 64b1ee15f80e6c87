use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::cli::{Exit, output};
use crate::config::Context;
use crate::copilot::{Usage, ledger};
use crate::sys::{Result, time};

const GROUPS: [&str; 3] = ["day", "model", "run"];

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Show this table alone
    #[arg(long, value_parser = GROUPS)]
    by: Option<String>,
    /// How far back to count, in days or as 12h
    #[arg(long, value_name = "TIME", default_value = "30d", value_parser = |typed: &str| time::parse_duration(typed, time::DAY))]
    since: Duration,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let (now, zone) = (Timestamp::now(), TimeZone::system());
        let mut tables: [BTreeMap<String, Usage>; 3] = Default::default();
        let mut total = Usage::default();
        for entry in ledger::entries(&context.env)?.filter(|entry| time::age(entry.at, now) <= self.since) {
            total += entry.usage;
            for (table, key) in
                tables.iter_mut().zip([zone.to_datetime(entry.at).date().to_string(), entry.model, entry.run])
            {
                *table.entry(key).or_default() += entry.usage;
            }
        }
        let shown =
            GROUPS.into_iter().zip(tables).filter(|(group, _)| self.by.as_ref().is_none_or(|by| by == group));
        if self.json {
            let mut json = serde_json::json!({ "total": total });
            shown.for_each(|(group, table)| json[format!("by_{group}")] = serde_json::json!(table));
            output::json(&json);
            return Ok(Exit::Done);
        }
        let row = |(name, usage): (String, Usage)| {
            [
                name,
                format!("{:.1}", usage.credits),
                usage.requests.to_string(),
                usage.input_tokens.to_string(),
                usage.output_tokens.to_string(),
            ]
        };
        let mut rows = Vec::new();
        for (group, table) in shown {
            rows.push([group, "credits", "requests", "tokens in", "tokens out"].map(str::to_uppercase));
            rows.extend(table.into_iter().map(row).chain([Default::default()]));
        }
        output::table(
            rows.into_iter().chain([row((format!("total in {}", time::brief(self.since)), total))]),
        );
        Ok(Exit::Done)
    }
}
