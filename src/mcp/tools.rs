//! The tools that each server lists, and the operation behind a call.

use std::str::FromStr;

use serde_json::{Map, Value, json};

use crate::config::Context;
use crate::ops::{AREAS, Access, Area, Caller, Operation};
use crate::sys::{Cancel, Env, Error, Result};
use crate::workspace::history;

/// Which server to be.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Target {
    /// A tool for each area, which takes an `op`.
    All,
    /// A tool for each of one area's operations.
    Area(&'static Area),
    /// Git's history, for a read-only turn.
    History,
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let name = typed.strip_prefix("omghc_").or(typed.strip_suffix("-server")).unwrap_or(typed);
        match Area::find(name).filter(|area| served(area).next().is_some()) {
            Some(area) => Ok(Self::Area(area)),
            None if name == "all" => Ok(Self::All),
            None if name == "history" => Ok(Self::History),
            None => Err(Error::usage("use all, state, memory, trace, wiki or history")),
        }
    }
}

impl Target {
    pub(super) fn server_name(self) -> String {
        match self {
            Self::All => "omghc".to_owned(),
            Self::History => "omghc_history".to_owned(),
            Self::Area(area) => format!("omghc_{}", area.name),
        }
    }

    pub(super) fn tools(self, env: &Env) -> Vec<Value> {
        match self {
            Self::History => {
                let properties = [
                    ("command", json!({ "type": "string", "enum": history::VERBS })),
                    ("args", json!({ "type": "array", "items": { "type": "string" } })),
                ];
                let about = include_str!("../../prompts/texts/tools/history.md").trim();
                vec![tool(
                    "git",
                    about,
                    properties.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect(),
                    &["command"],
                    true,
                )]
            }
            Self::Area(area) => {
                served(area).map(|(name, operation)| operation_tool(name, operation)).collect()
            }
            Self::All => {
                // With broken settings every tool is listed, so that calling one can say what is wrong.
                let context = Context::new(env.clone()).ok();
                let offered = AREAS.iter().filter(|area| context.as_ref().is_none_or(area.is_offered));
                offered.map(|area| area_tool(area)).collect()
            }
        }
    }

    pub(super) fn call(
        self,
        mut env: Env,
        tool: &str,
        mut input: Map<String, Value>,
        cancel: Cancel,
    ) -> Result<Value> {
        let unknown = || Error::usage(format!("there is no tool {tool:?}"));
        let (area, operation) = match self {
            Self::History => {
                let args: Vec<String> =
                    serde_json::from_value(input.shift_remove("args").unwrap_or(json!([])))
                        .map_err(|_| Error::usage("`args` must be a list of strings"))?;
                return history::read(
                    &env,
                    input.get("command").and_then(Value::as_str).unwrap_or_default(),
                    &args,
                )
                .map(Value::from);
            }
            Self::All => {
                let area = Area::find(tool).ok_or_else(unknown)?;
                (
                    area,
                    area.operation(
                        input.shift_remove("op").as_ref().and_then(Value::as_str).unwrap_or_default(),
                    )?,
                )
            }
            Self::Area(area) => {
                env = crate::ops::working_directory(env, &mut input)?;
                (area, served(area).find(|(name, _)| *name == tool).ok_or_else(unknown)?.1)
            }
        };
        let mut context = Context::new(env)?;
        context.cancel = cancel;
        let reply = area.call(operation, &context, &Caller::of_tool(&context.env), input)?;
        Ok(super::fit::fit(reply.json(area, operation), &format!("omghc {} {}", area.name, operation.name)))
    }
}

fn served(area: &Area) -> impl Iterator<Item = (&'static str, &'static Operation)> {
    area.operations.iter().filter_map(|operation| Some((operation.tool?, operation)))
}

fn operation_tool(name: &str, operation: &Operation) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for param in operation.params {
        let (name, mut schema) = (param.alias.unwrap_or(param.name), param.schema());
        schema["description"] = param.about.into();
        properties.insert(name.to_owned(), schema);
        required.extend(param.required.then_some(name));
    }
    let directory = json!({ "type": "string", "description": "A folder in the project" });
    properties.insert("workingDirectory".to_owned(), directory);
    tool(name, operation.about, properties, &required, operation.access == Access::Reads)
}

fn area_tool(area: &Area) -> Value {
    let operations = || area.operations.iter().filter(|operation| operation.access != Access::UserOnly);
    let names: Vec<_> = operations().map(|operation| operation.name).collect();
    let mut properties = Map::from_iter([("op".to_owned(), json!({ "type": "string", "enum": names }))]);
    let params = operations().flat_map(|operation| operation.params).filter(|param| param.listed);
    properties.extend(params.map(|param| (param.name.to_owned(), param.schema())));
    let only_reads = operations().all(|operation| operation.access == Access::Reads);
    tool(area.name, area.description.trim(), properties, &["op"], only_reads)
}

fn tool(
    name: &str,
    about: &str,
    properties: Map<String, Value>,
    required: &[&str],
    only_reads: bool,
) -> Value {
    let schema = json!({ "type": "object", "properties": Value::Object(properties), "required": required });
    json!({ "name": name, "description": about, "inputSchema": schema, "annotations": { "readOnlyHint": only_reads } })
}
