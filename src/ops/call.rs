//! Checks an operation's input and runs it.

use std::time::Duration;

use serde_json::{Map, Value};

use super::{Access, Area, Envelope, Operation, Reply};
use crate::config::Context;
use crate::project::session_mode::{self, Mode};
use crate::sys::{Env, Error, Project, Result, text, time};

/// Who asks.
#[derive(Debug, Clone)]
pub(crate) struct Caller {
    /// Copilot's id for the session that the call is about.
    pub(crate) session: Option<String>,
    /// The `__` session that hears of a task's result.
    pub(crate) session_name: Option<String>,
    pub(crate) route: Route,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    User,
    /// A command that Copilot approved as it does any other.
    AgentShell,
    AgentTool,
}

impl Caller {
    pub(crate) fn user(session: Option<String>) -> Self {
        Self { session, session_name: None, route: Route::User }
    }

    /// Whoever runs a command: the agent if it is Copilot's shell.
    pub(crate) fn of_command(env: &Env) -> Self {
        let Self { session, .. } = Self::of_tool(env);
        Self { route: if session.is_some() { Route::AgentShell } else { Route::User }, ..Self::user(session) }
    }

    pub(crate) fn of_tool(env: &Env) -> Self {
        Self { route: Route::AgentTool, ..Self::user(env.var("COPILOT_AGENT_SESSION_ID").map(str::to_owned)) }
    }

    pub(crate) fn is_agent(&self) -> bool {
        self.route != Route::User
    }
}

/// What an operation is given. Its parameters have been checked against the table.
#[derive(Debug)]
pub(crate) struct Call<'a> {
    pub(super) context: &'a Context,
    pub(super) caller: &'a Caller,
    pub(super) input: Map<String, Value>,
}

impl Area {
    pub(crate) fn call(
        &self,
        operation: &Operation,
        context: &Context,
        caller: &Caller,
        given: Map<String, Value>,
    ) -> Result<Reply> {
        if caller.is_agent() && !(self.is_offered)(context) {
            return Err(Error::usage(format!("the agent does not have the {} tool here", self.name))
                .with_hint(format!(
                    "it is off in a background task, and when the setting agent.{} is false",
                    self.name
                )));
        }
        if caller.is_agent() && operation.access == Access::UserOnly {
            return Err(Error::usage(format!("only the user can {} a {}", operation.name, self.name))
                .with_hint(format!("ask them to type `${} {}`", self.name, operation.name)));
        }
        let (input, mut warnings) = self.checked(operation, given)?;
        let mut reply = (operation.run)(&Call { context, caller, input })?;
        warnings.append(&mut reply.warnings);
        Ok(Reply { warnings, ..reply })
    }

    /// The input under its parameters' own names, and a warning for each field that was left out.
    fn checked(
        &self,
        operation: &Operation,
        given: Map<String, Value>,
    ) -> Result<(Map<String, Value>, Vec<String>)> {
        let (mut input, mut warnings) = (Map::new(), Vec::new());
        let has_any_fields = operation.params.iter().any(|param| param.name == "fields");
        for (name, value) in given {
            match operation.params.iter().find(|param| param.name == name || param.alias == Some(&name)) {
                Some(param) if !value.is_null() => {
                    input.insert(param.name.to_owned(), param.accept(&value)?);
                }
                _ if has_any_fields => drop(input.insert(name, value)),
                // Some models fill in every field of the tool's schema.
                _ if value.is_null() || value == "" => {}
                _ => warnings.push(self.unused(operation, &name)?),
            }
        }
        match operation
            .params
            .iter()
            .find(|param| param.required && input.get(param.name).is_none_or(Value::is_null))
        {
            Some(missing) => {
                Err(Error::usage(format!("{} {} needs `{}`", self.name, operation.name, missing.name))
                    .with_hint(format!("`{}`: {}", missing.name, missing.about)))
            }
            None => Ok((input, warnings)),
        }
    }

    /// A misspelt field could be a budget, so the tools that spend refuse it.
    fn unused(&self, operation: &Operation, field: &str) -> Result<String> {
        let near = text::nearest(field, operation.params.iter().map(|param| param.name));
        let guess = near.map(|name| format!(" (did you mean `{name}`?)")).unwrap_or_default();
        let message = format!("{} {} takes no `{field}`{guess}", self.name, operation.name);
        let is_of_area =
            self.operations.iter().flat_map(|other| other.params).any(|param| param.name == field);
        if is_of_area || self.envelope == Envelope::Data {
            Ok(format!("{message}, so it was ignored"))
        } else {
            Err(Error::usage(message))
        }
    }
}

impl Call<'_> {
    pub(super) fn project(&self) -> &Project {
        &self.context.project
    }

    pub(super) fn session(&self) -> Result<&str> {
        self.caller.session.as_deref().ok_or_else(|| {
            Error::usage("this belongs to a Copilot CLI session, and there is none here")
                .with_hint("use the command, and name one with `--session`")
        })
    }

    /// For an operation that changes settings, which later runs outside the sandbox would obey.
    pub(super) fn refuse_in_sandbox(&self) -> Result<()> {
        if self.caller.is_agent() && self.context.is_sandboxed() {
            return Err(Error::usage("in the sandbox, only the user can change that"));
        }
        Ok(())
    }

    /// For an operation that edits the project's files.
    pub(super) fn refuse_in_plan_mode(&self) -> Result<()> {
        let session = self.caller.session.as_deref().filter(|_| self.caller.is_agent());
        if session.is_some_and(|session| session_mode::read(&self.context.env, session) == Mode::Plan) {
            return Err(Error::usage("in plan mode only .omghc/plans/ can be edited")
                .with_hint("leave it with plan_exit first"));
        }
        Ok(())
    }

    /// Empty when it was not given.
    pub(super) fn text(&self, name: &str) -> &str {
        self.input.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    /// `None` when it is missing or blank.
    pub(super) fn filled(&self, name: &str) -> Option<&str> {
        Some(self.text(name).trim()).filter(|text| !text.is_empty())
    }

    pub(super) fn count(&self, name: &str) -> Option<u64> {
        self.input.get(name)?.as_u64()
    }

    pub(super) fn number(&self, name: &str) -> Option<f64> {
        self.input.get(name)?.as_f64()
    }

    pub(super) fn switch(&self, name: &str) -> Option<bool> {
        self.input.get(name)?.as_bool()
    }

    pub(super) fn list(&self, name: &str) -> Option<Vec<String>> {
        Some(self.input.get(name)?.as_array()?.iter().filter_map(Value::as_str).map(str::to_owned).collect())
    }

    pub(super) fn object(&self, name: &str) -> Map<String, Value> {
        self.input.get(name).and_then(Value::as_object).cloned().unwrap_or_default()
    }

    pub(super) fn duration(&self, name: &str) -> Result<Option<Duration>> {
        self.filled(name).map(time::parse_seconds).transpose()
    }

    /// The `limit` parameter, which is lowered to `most`.
    pub(super) fn limit(&self, default: usize, most: usize) -> Result<usize> {
        match self.count("limit") {
            Some(0) => Err(Error::usage("`limit` must be 1 or more")),
            limit => Ok(limit.map_or(default, |limit| usize::try_from(limit).unwrap_or(most).min(most))),
        }
    }
}
