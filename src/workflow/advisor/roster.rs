//! Who the advisors are: `advisors.toml`, the project's laid over the user's.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::config::{Context, ModelRequest, Tier};
use crate::copilot::approvals::READING_TOOLS;
use crate::project::store;
use crate::sys::{Error, Result, fs, text};

pub(super) const DEFAULT: &str = "default";
const BROWSER: &str = "web_fetch";
const MOST_AT_WORK: usize = 5;
const FIELDS: [&str; 5] = ["name", "model", "instructions", "tools", "enabled"];
const WRITING_TOOLS: [&str; 9] =
    ["edit", "create", "write", "apply_patch", "bash", "shell", "powershell", "task", "sql"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scope {
    Project,
    User,
    /// Of the `default` advisor, which stands in when no file names any.
    Implicit,
}

impl Scope {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::User => "user",
            Self::Implicit => "implicit",
        }
    }

    pub(super) fn file(self, context: &Context) -> Result<PathBuf> {
        match self {
            Self::Project => store::path(&context.project, "advisors.toml"),
            Self::User | Self::Implicit => Ok(context.env.config_dir().join("advisors.toml")),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Advisor {
    pub(crate) name: String,
    /// A model's id or a tier's name.
    pub(crate) model: Option<String>,
    pub(crate) instructions: String,
    pub(crate) tools: Vec<String>,
    pub(crate) enabled: bool,
    #[serde(skip_deserializing)]
    pub(crate) scope: Scope,
}

impl Default for Advisor {
    fn default() -> Self {
        let tools = ["view", "grep", "glob"].map(str::to_owned).into();
        Self {
            name: String::new(),
            model: None,
            instructions: String::new(),
            tools,
            enabled: true,
            scope: Scope::Implicit,
        }
    }
}

impl Advisor {
    pub(crate) fn model_request(&self) -> ModelRequest {
        let tier = self
            .model
            .as_ref()
            .map_or(Some(Tier::Sonnet), |model| serde_json::from_value(model.to_lowercase().into()).ok());
        match tier {
            Some(tier) => ModelRequest {
                role: Some(("advisor".to_owned(), tier)),
                tier: self.model.as_ref().map(|_| tier),
                ..ModelRequest::default()
            },
            None => ModelRequest { model: self.model.clone(), ..ModelRequest::default() },
        }
    }

    /// Every advisor reads and searches files. A repository can't give it the network as well.
    pub(super) fn may_browse(&self) -> bool {
        self.scope == Scope::User && self.tools.iter().any(|tool| tool.eq_ignore_ascii_case(BROWSER))
    }

    fn tool_warnings(&self) -> impl Iterator<Item = String> {
        self.tools.iter().filter_map(|tool| {
            let why = match tool.to_lowercase().as_str() {
                BROWSER if !self.may_browse() => "only your own roster can grant it".to_owned(),
                known if READING_TOOLS.contains(&known) || ["read", "search"].contains(&known) => {
                    return None;
                }
                known if WRITING_TOOLS.contains(&known) => "it can write, and advisors only read".to_owned(),
                _ => format!("it is unknown; use {}", READING_TOOLS.join(", ")),
            };
            Some(format!("advisor `{}` does not get the tool `{tool}`: {why}", self.name))
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Roster {
    /// Instructions for every advisor.
    pub(crate) shared: String,
    pub(crate) advisors: Vec<Advisor>,
    pub(crate) warnings: Vec<String>,
}

/// `[[advisors]]`, as people also spell it.
pub(super) fn is_list_key(key: &str) -> bool {
    ["advisors", "advisor"].iter().any(|known| key.eq_ignore_ascii_case(known))
}

impl Roster {
    /// One file's roster.
    pub(crate) fn read(context: &Context, scope: Scope) -> Result<Self> {
        let file = scope.file(context)?;
        Self::parse(&fs::read_text(&file)?.unwrap_or_default(), &file, scope)
    }

    pub(super) fn parse(text: &str, file: &Path, scope: Scope) -> Result<Self> {
        let mut roster = Self::default();
        let table: Table = text.parse().map_err(|cause: toml::de::Error| {
            let line = text::head(text, cause.span().map_or(0, |span| span.start)).matches('\n').count() + 1;
            Error::corrupt(file, format!("line {line}: {}", cause.message()))
        })?;
        for (key, value) in table {
            match value {
                Value::String(shared) if key.eq_ignore_ascii_case("shared") => roster.shared = shared,
                Value::Array(entries) if is_list_key(&key) => {
                    for entry in entries {
                        roster.add(entry, scope).map_err(|cause| Error::corrupt(file, cause))?;
                    }
                }
                _ if is_list_key(&key) => {
                    return Err(Error::corrupt(file, "each advisor must start with the line `[[advisors]]`"));
                }
                _ if key.eq_ignore_ascii_case("enabled") => {
                    roster.warnings.push(
                        "`enabled` is ignored: only `omghc advisor enable` starts the advisors".to_owned(),
                    );
                }
                _ => roster
                    .warnings
                    .push(format!("`{key}` is ignored: a roster has the text `shared`, and `[[advisors]]`")),
            }
        }
        for warning in &mut roster.warnings {
            *warning = format!("{}: {warning}", file.display());
        }
        Ok(roster)
    }

    fn add(&mut self, entry: Value, scope: Scope) -> Result<(), String> {
        let Value::Table(entry) = entry else {
            return Err("an advisor must be a table with a `name`".to_owned());
        };
        let entry: Table = entry.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect();
        let advisor: Advisor = entry
            .clone()
            .try_into()
            .map_err(|cause: toml::de::Error| cause.to_string().trim().replace('\n', " "))?;
        let name = advisor.name.trim().to_owned();
        if name.is_empty() {
            return Err("an advisor has no `name`".to_owned());
        }
        for key in entry.keys().filter(|key| !FIELDS.contains(&key.as_str())) {
            let guess = text::nearest(key, FIELDS).map(|near| format!(" (did you mean `{near}`?)"));
            self.warnings
                .push(format!("advisor `{name}` has the unknown key `{key}`{}", guess.unwrap_or_default()));
        }
        let advisor = Advisor { name: name.clone(), scope, ..advisor };
        self.warnings.extend(advisor.tool_warnings());
        if self.take(&name).is_some() {
            self.warnings.push(format!("advisor `{name}` is a duplicate: the last one counts"));
        }
        self.advisors.push(advisor);
        Ok(())
    }

    fn take(&mut self, name: &str) -> Option<Advisor> {
        let at = self.advisors.iter().position(|advisor| advisor.name.eq_ignore_ascii_case(name))?;
        Some(self.advisors.remove(at))
    }

    /// Both files together.
    pub(crate) fn effective(context: &Context) -> Result<Self> {
        let (mut roster, project) = (Self::read(context, Scope::User)?, Self::read(context, Scope::Project)?);
        let shared =
            [roster.shared.trim(), project.shared.trim()].into_iter().filter(|text| !text.is_empty());
        roster.shared = shared.collect::<Vec<_>>().join("\n\n");
        roster.warnings.extend(project.warnings);
        for advisor in project.advisors {
            if roster.take(&advisor.name).is_some() {
                roster.warnings.push(format!("your advisor `{}` is shadowed by the project's", advisor.name));
            }
            roster.advisors.push(advisor);
        }
        if roster.advisors.is_empty() {
            roster.advisors.push(Advisor { name: DEFAULT.to_owned(), ..Advisor::default() });
        }
        if roster.advisors.iter().filter(|advisor| advisor.enabled).count() > MOST_AT_WORK {
            roster.warnings.push(format!("only the first {MOST_AT_WORK} enabled advisors review"));
        }
        Ok(roster)
    }

    pub(crate) fn at_work(&self) -> impl Iterator<Item = &Advisor> {
        self.advisors.iter().filter(|advisor| advisor.enabled).take(MOST_AT_WORK)
    }

    pub(crate) fn get(&self, name: &str) -> Result<&Advisor> {
        self.advisors.iter().find(|advisor| advisor.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::not_found(format!("there is no advisor {name:?}"))
                .with_hint("`omghc advisor list` shows them")
        })
    }
}
