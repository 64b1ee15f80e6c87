//! Takes secrets out of a run's events, before anyone hears or stores them.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{RunEvent, Summary};
use crate::project::secrets::{self, Secrets};

/// The fields that programs match or follow. They hold no free text.
const IDENTIFIERS: [&str; 12] = [
    "type",
    "run",
    "mode",
    "team",
    "stop_reason",
    "review",
    "kind",
    "task_id",
    "worker",
    "commit",
    "branch",
    "pull_request",
];

impl RunEvent {
    pub(crate) fn redacted(&self, secrets: &Secrets) -> Self {
        match self {
            Self::End(summary) => Self::End(summary.redacted(secrets).into()),
            event => redacted(event, secrets).unwrap_or_else(|| Self::Notice {
                message: "an event is left out, because it holds a secret".to_owned(),
            }),
        }
    }
}

impl Summary {
    pub(super) fn redacted(&self, secrets: &Secrets) -> Self {
        let without_evidence =
            || Self { evidence: None, detail: secrets.redact(&self.detail), ..self.clone() };
        Self { error: self.error.clone(), ..redacted(self, secrets).unwrap_or_else(without_evidence) }
    }
}

/// By way of its JSON, so that a new field is covered too. `None` if that no longer parses.
fn redacted<T: Clone + Serialize + DeserializeOwned>(data: &T, secrets: &Secrets) -> Option<T> {
    let original = serde_json::json!(data);
    let mut json = original.clone();
    secrets::redact_fields(&mut json, &IDENTIFIERS, &|text| secrets.redact(text));
    if json == original {
        return Some(data.clone());
    }
    serde_json::from_value(json).ok()
}
