//! An operation's parameter: a JSON field, and a plain argument or flag.

use serde_json::{Value, json};

use crate::sys::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Param {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) about: &'static str,
    pub(crate) required: bool,
    /// On the command line it is a plain argument, not a flag.
    pub(crate) positional: bool,
    /// Another name for it, which its area's own MCP server uses.
    pub(crate) alias: Option<&'static str>,
    /// Whether the schema of `mcp-serve all` spends bytes on it.
    pub(crate) listed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    /// Text that the command line may give as many words, or as `-` for stdin.
    Words,
    /// Text that the command line gives as one word, which may start with a dash, or as `-` for stdin.
    Document,
    Count,
    Number,
    Switch,
    List,
    Object,
}

impl Param {
    pub(super) const fn required(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self { name, kind, about, required: true, positional: true, alias: None, listed: true }
    }

    pub(super) const fn optional(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self { required: false, ..Self::required(name, kind, about) }
    }

    pub(super) const fn flag(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self { positional: false, ..Self::optional(name, kind, about) }
    }

    pub(super) const fn or(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub(super) const fn unlisted(self) -> Self {
        Self { listed: false, ..self }
    }

    pub(crate) fn schema(&self) -> Value {
        match self.kind {
            Kind::Text | Kind::Words | Kind::Document => json!({ "type": "string" }),
            Kind::Count => json!({ "type": "integer" }),
            Kind::Number => json!({ "type": "number" }),
            Kind::Switch => json!({ "type": "boolean" }),
            Kind::List => json!({ "type": "array", "items": { "type": "string" } }),
            Kind::Object => json!({ "type": "object" }),
        }
    }

    /// `value` as this kind. Command lines, and often models, give a number or an object as a string.
    pub(super) fn accept(&self, value: &Value) -> Result<Value> {
        let parsed =
            || value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value.clone());
        let (accepted, expected) = match self.kind {
            Kind::Text | Kind::Words | Kind::Document => {
                let text = if value.is_number() { value.to_string().into() } else { value.clone() };
                (Some(text).filter(Value::is_string), "text")
            }
            Kind::Count => (Some(parsed()).filter(Value::is_u64), "a whole number, 0 or more"),
            Kind::Number => {
                (Some(parsed()).filter(|n| n.as_f64().is_some_and(|n| n >= 0.0)), "a number, 0 or more")
            }
            Kind::Switch => (Some(parsed()).filter(Value::is_boolean), "true or false"),
            Kind::Object => (Some(parsed()).filter(Value::is_object), "a JSON object"),
            Kind::List => {
                let items =
                    |text: &str| text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
                let list = value.as_str().map_or_else(|| value.clone(), items);
                (
                    Some(list)
                        .filter(|list| list.as_array().is_some_and(|list| list.iter().all(Value::is_string))),
                    "a list of strings",
                )
            }
        };
        accepted.ok_or_else(|| Error::usage(format!("`{}` must be {expected}", self.name)))
    }
}
