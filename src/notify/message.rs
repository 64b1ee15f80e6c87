//! A message as each service takes it: within its limit, and unable to mention anybody.

use serde_json::{Value, json};

use crate::project::secrets::Secrets;
use crate::sys::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    Slack,
    Discord,
}

impl Target {
    pub(crate) const ALL: [Self; 2] = [Self::Slack, Self::Discord];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Slack => "slack",
            Self::Discord => "discord",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Severity {
    Info,
    Warn,
    Error,
}

#[derive(Debug, Clone)]
pub(crate) struct Message {
    pub(crate) title: Option<String>,
    pub(crate) text: String,
    pub(crate) severity: Severity,
}

impl Message {
    pub(crate) fn body(&self, target: Target, secrets: &Secrets) -> Value {
        let emoji = match self.severity {
            Severity::Info => ":information_source:",
            Severity::Warn => ":warning:",
            Severity::Error => ":rotating_light:",
        };
        let title =
            self.title.iter().filter(|title| !title.is_empty()).map(|title| format!("{title}: ")).next();
        let line = text::printable(&format!("{emoji} {}{}", title.unwrap_or_default(), self.text));
        let line = secrets.redact(&line);
        match target {
            Target::Slack => json!({ "text": fit(line.chars().map(escape_for_slack), 4000) }),
            Target::Discord => {
                json!({ "content": fit(line.chars().map(String::from), 2000), "allowed_mentions": { "parse": [] } })
            }
        }
    }
}

fn escape_for_slack(c: char) -> String {
    match c {
        '&' => "&amp;".to_owned(),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        _ => c.to_string(),
    }
}

/// Cuts between pieces, so never inside an escape. Counts in UTF-16, the strictest reading of a limit.
fn fit(pieces: impl Iterator<Item = String>, limit: usize) -> String {
    let (mut fitted, mut length, mut room_for_mark) = (String::new(), 0, 0);
    for piece in pieces {
        length += piece.encode_utf16().count();
        if length > limit {
            return format!("{}…", &fitted[..room_for_mark]);
        }
        fitted.push_str(&piece);
        if length < limit {
            room_for_mark = fitted.len();
        }
    }
    fitted
}
