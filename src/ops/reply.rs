//! An operation's result, for programs and for people.

use serde::Serialize;
use serde_json::{Value, json};

use crate::sys::Error;

#[derive(Debug, Default)]
pub(crate) struct Reply {
    /// One line that says what happened. People see it when there is no view.
    pub(crate) summary: String,
    pub(super) data: Option<Value>,
    pub(crate) view: Option<View>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Debug)]
pub(crate) enum View {
    Text(String),
    /// Rows of at most five cells.
    Table(Vec<Vec<String>>),
}

impl Reply {
    pub(super) fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    pub(super) fn data(self, data: impl Serialize) -> Self {
        Self { data: Some(json!(data)), ..self }
    }

    pub(super) fn text(self, text: &str) -> Self {
        let text = text.trim_end();
        Self { view: (!text.is_empty()).then(|| View::Text(text.to_owned())), ..self }
    }

    pub(super) fn table<const CELLS: usize>(self, rows: impl IntoIterator<Item = [String; CELLS]>) -> Self {
        let rows: Vec<_> = rows.into_iter().map(Vec::from).collect();
        Self { view: (!rows.is_empty()).then_some(View::Table(rows)), ..self }
    }

    pub(super) fn warnings(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    pub(crate) fn failure(error: &Error) -> Value {
        let mut body = json!({ "ok": false, "error": error.to_string() });
        if let Some(hint) = error.hint() {
            body["action"] = hint.into();
        }
        body
    }
}
