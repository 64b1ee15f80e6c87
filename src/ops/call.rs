//! What an operation is given: who asks, and the input.

use std::time::Duration;

use serde_json::{Map, Value};

use crate::config::Context;
use crate::project::session_mode::{self, Mode};
use crate::sys::{Env, Error, Project, Result, time};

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
