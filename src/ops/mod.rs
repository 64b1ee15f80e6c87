//! One table of JSON operations. The commands and the MCP servers are both thin over it.

mod areas;
mod call;
mod dispatch;
mod goal_keyword;
mod param;
mod reply;
mod table;

pub(crate) use areas::AREAS;
pub(crate) use call::{Call, Caller};
pub(crate) use goal_keyword::{goal_keyword, refuse_misspelt_operation};
pub(crate) use param::{Kind, Param};
pub(crate) use reply::{Reply, View};
use serde_json::{Map, Value};
pub(crate) use table::{Access, Area, Envelope, Operation};

use crate::sys::{Env, Error, Result};

/// Takes `workingDirectory` out of an input, and moves there.
pub(crate) fn working_directory(env: Env, input: &mut Map<String, Value>) -> Result<Env> {
    let Some(dir) = input.shift_remove("workingDirectory").filter(|dir| !dir.is_null()) else {
        return Ok(env);
    };
    let moved = dir.as_str().map(|dir| env.with_dir(dir)).filter(|env| env.cwd().is_dir());
    moved.ok_or_else(|| Error::usage(format!("`workingDirectory` is {dir}, which is not a folder")))
}

/// The operation that a call of one of the plugin's tools, such as `omghc-wiki`, asks for.
fn requested(tool: &str, arguments: &Value) -> Option<(&'static Area, &'static Operation)> {
    let area = Area::find(tool.strip_prefix("omghc-")?)?;
    Some((area, area.operation(arguments["op"].as_str()?).ok()?))
}

/// Whether a tool call only reads. Copilot approves whole tools, so a hook has to allow these.
pub(crate) fn is_reading(tool: &str, arguments: &Value) -> bool {
    requested(tool, arguments).is_some_and(|(_, operation)| operation.access == Access::Reads)
}

/// Whether `omghc WORDS` is an operation that only reads.
pub(crate) fn is_reading_command(words: &[impl AsRef<str>]) -> bool {
    let [area, name, ..] = words else { return false };
    let operation = Area::find(area.as_ref()).and_then(|area| area.operation(name.as_ref()).ok());
    operation.is_some_and(|operation| operation.access == Access::Reads)
}

/// The shell command that a tool call would have omghc run.
pub(crate) fn shell_command<'a>(tool: &str, arguments: &'a Value) -> Option<&'a str> {
    requested(tool, arguments).filter(|(area, _)| area.name == "goal")?;
    arguments["check"].as_str().filter(|check| !check.trim().is_empty())
}
