//! Who runs a command, and which session it is about.

use super::arguments::Invocation;
use crate::cli::output;
use crate::config::Context;
use crate::copilot::SessionId;
use crate::ops::Caller;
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
        let (flag, here) = (self.matches.get_one::<String>("session"), self.matches.get_flag("here"));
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
        let name = session::name(context, flag.map(String::as_str), here)?;
        let current = || session::current_id(context, &name, &mut output::note).map(|id| id.to_string());
        Ok(match self.area.name {
            "task" => Caller { session_name: Some(name), ..caller },
            "advisor" if !is_named => caller,
            "goal" if !is_named && self.operation.name != "create" => {
                Caller::user(Some(with_open_goal(context, current()?)?))
            }
            _ => Caller::user(Some(current()?)),
        })
    }
}

/// `omghc goal pause` is typed in a second terminal, where nobody knows the id of the session in the first.
fn with_open_goal(context: &Context, current: String) -> Result<String> {
    let open = Goal::open_in(&context.env, &context.project)?;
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
