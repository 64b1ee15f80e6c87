//! Who runs a command, and which session it is about.

use super::arguments::Invocation;
use crate::cli::output;
use crate::config::Context;
use crate::copilot::SessionId;
use crate::ops::Caller;
use crate::project::live::Board;
use crate::project::session_mode::{self, Mode};
use crate::run::goal::Goal;
use crate::session;
use crate::sys::{Error, Result, text};

impl Invocation {
    /// The agent's own session, else `--session`, else the one that `__` would use.
    pub(super) fn caller(&self, context: &Context) -> Result<Caller> {
        let caller = Caller::of_command(&context.env);
        if !self.area.is_about_a_session() {
            return Ok(caller);
        }
        let (flag, here) = (self.session.as_ref(), self.here);
        let is_named = flag.is_some() || here;
        if caller.is_agent() {
            return if is_named {
                Err(Error::usage("the agent can act only on its own session"))
            } else {
                Ok(caller)
            };
        }
        if let Some(id) = flag.and_then(|flag| flag.parse::<SessionId>().ok()) {
            return Ok(Caller::user(Some(id.to_string())));
        }
        if let Some(id) = flag.map(|flag| by_short_id(context, flag)).transpose()?.flatten() {
            return Ok(Caller::user(Some(id)));
        }
        let name = session::name(context, flag.map(String::as_str), here)?;
        let current = || session::current_id(context, &name, &mut output::note).map(|id| id.to_string());
        Ok(match self.area.name {
            "task" => Caller { session_name: Some(name), ..caller },
            "advisor" if !is_named => caller,
            "goal" if !is_named && self.operation.name != "create" => {
                Caller::user(Some(with_open_goal(context, current()?)?))
            }
            "mode" if !is_named && !self.operation.name.ends_with("_enter") => {
                Caller::user(Some(in_a_mode(context, current()?)?))
            }
            _ => Caller::user(Some(current()?)),
        })
    }
}

/// `omghc goal pause` is typed in a second terminal, where nobody knows the id of the session in the first.
fn with_open_goal(context: &Context, current: String) -> Result<String> {
    let mut open = Goal::all_in(&context.env, &context.project)?;
    open.retain(|goal| goal.status.is_open());
    match open.as_slice() {
        [] => Ok(current),
        [only] => Ok(only.session.clone()),
        several => {
            let lines = several
                .iter()
                .map(|goal| format!("\n  {}  {}", goal.session, text::one_line(&goal.objective, 60)));
            Err(Error::usage(format!("several sessions here have a goal:{}", lines.collect::<String>()))
                .with_hint("choose one with `--session ID`"))
        }
    }
}

/// The session to show or free from a second terminal: `current` if it is in a mode, else the live one that is.
fn in_a_mode(context: &Context, current: String) -> Result<String> {
    let has_mode = |id: &String| session_mode::read(&context.env, id) != Mode::Normal;
    let held: Vec<_> = live_sessions(context)?.filter(has_mode).collect();
    match held.as_slice() {
        _ if held.is_empty() || has_mode(&current) => Ok(current),
        [only] => Ok(only.clone()),
        several => Err(Error::usage(format!("several sessions here are in a mode: {}", several.join(", ")))
            .with_hint("choose one with `--session ID`")),
    }
}

/// The live session whose id omghc shows as these eight characters. `None` for a session's name.
fn by_short_id(context: &Context, typed: &str) -> Result<Option<String>> {
    let is_short_id = typed.len() == 8 && typed.chars().all(|c| c.is_ascii_hexdigit());
    if !is_short_id || session::names(&context.env).iter().any(|name| name == typed) {
        return Ok(None);
    }
    let found = live_sessions(context)?.find(|id| id.starts_with(typed));
    found.map(Some).ok_or_else(|| {
        Error::usage(format!("no live session in this checkout has the id {typed}"))
            .with_hint("give the whole id, or a name from `omghc session list`")
    })
}

fn live_sessions(context: &Context) -> Result<impl Iterator<Item = String>> {
    Ok(Board::live_members(context, &[])?.into_iter().map(|member| member.id))
}
