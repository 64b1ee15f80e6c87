use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::front_matter;
use crate::config::Tier;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Skill,
    Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Source {
    Project,
    User,
    Bundle,
}

/// One skill or role.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) description: String,
    pub(crate) source: Source,
    #[serde(serialize_with = "displayed")]
    pub(crate) path: Option<PathBuf>,
    /// Roles alone have one.
    pub(crate) tier: Option<Tier>,
    pub(crate) read_only: bool,
    #[serde(skip)]
    pub(crate) body: String,
    /// The whole file.
    #[serde(skip)]
    pub(crate) text: String,
}

/// JSON can't hold a path that is not UTF-8.
#[expect(clippy::ref_option, reason = "serde passes the field by reference")]
fn displayed<S: serde::Serializer>(path: &Option<PathBuf>, target: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(target)
}

impl Entry {
    pub(super) fn parse(
        kind: Kind,
        name: &str,
        source: Source,
        path: Option<PathBuf>,
        text: String,
    ) -> Result<Self, String> {
        let (fields, body) = front_matter::split(&text)?;
        if body.trim().is_empty() {
            return Err("it has no instructions".to_owned());
        }
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_lowercase);
        let tier = match fields.get("tier").map(word) {
            _ if kind == Kind::Skill => None,
            None => Some(Tier::Sonnet),
            Some(tier) => Some(
                serde_json::from_value(tier.clone().into())
                    .map_err(|_| format!("its tier is {tier:?}, not haiku, sonnet or opus"))?,
            ),
        };
        let read_only = match ["read-only", "read_only", "readonly"]
            .iter()
            .find_map(|name| fields.get(*name))
            .map(word)
            .as_deref()
        {
            None => kind == Kind::Role && fields.get("tools").is_some_and(only_read),
            Some("false" | "no") => false,
            Some("true" | "yes") => true,
            Some(other) => return Err(format!("`read-only` is {other:?}, not true or false")),
        };
        let description =
            fields.get("description").and_then(Value::as_str).unwrap_or_default().trim().to_owned();
        let body = body.trim().to_owned();
        Ok(Self { name: name.to_owned(), kind, description, source, path, tier, read_only, body, text })
    }

    /// Where a saved skill keeps its scripts and other files.
    pub(crate) fn folder(&self) -> Option<&std::path::Path> {
        self.path.as_deref()?.parent()
    }

    /// The instructions with the user's words in place of `$ARGUMENTS`, or after them.
    pub(crate) fn render(&self, arguments: &str) -> String {
        if self.body.contains("$ARGUMENTS") {
            self.body.replace("$ARGUMENTS", arguments)
        } else {
            format!("{}\n\n{arguments}", self.body).trim_end().to_owned()
        }
    }
}

/// Whether none of the tools that one of Copilot's agents lists could change anything.
fn only_read(tools: &Value) -> bool {
    let writing = [
        "*", "edit", "write", "create", "patch", "exec", "shell", "bash", "run", "terminal", "agent", "task",
        "new",
    ];
    let listed = tools.to_string().to_lowercase();
    !tools.is_null() && !writing.iter().any(|word| listed.contains(word))
}
