//! Runs one operation and prints its result: text at a terminal, JSON anywhere else.

use std::io::{self, IsTerminal};

use serde_json::{Map, Value};

use super::arguments::Invocation;
use crate::cli::{self, Exit, output};
use crate::ops::{self, Envelope, Reply, View};
use crate::setup;
use crate::sys::{Env, Result};

impl Invocation {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let has_input = self.matches.contains_id("input");
        let one_line = self.matches.get_flag("json");
        let input = self.input();
        // oh-my-ghcopilot gave 1 for a bad value inside `--input`, and 2 only when that was not JSON.
        let keeps_old_code = has_input && input.is_ok() && self.area.envelope == Envelope::Data;
        let result = input.and_then(|input| self.call(env, input));

        if self.matches.get_flag("as-text") || !one_line && !has_input && io::stdout().is_terminal() {
            show(result?);
            return Ok(Exit::Done);
        }
        let (body, exit) = match result {
            Ok(reply) => (reply.json(self.area, self.operation), Exit::Done),
            Err(error) => {
                (Reply::failure(&error), if keeps_old_code { Exit::Failed } else { Exit::from(&error) })
            }
        };
        if one_line {
            output::json(&body);
        } else {
            output::pretty_json(&body);
        }
        Ok(exit)
    }

    fn call(&self, env: Env, mut input: Map<String, Value>) -> Result<Reply> {
        let context = cli::context(ops::working_directory(env, &mut input)?)?;
        if self.area.is_about_a_session() {
            // After stdin is read, so that Ctrl-C can still end a wait for it.
            cli::cancel_on_signal(&context);
        }
        let caller = self.caller(&context)?;
        let mut reply = self.area.call(self.operation, &context, &caller, input)?;
        let needs_hooks = ["create", "resume", "plan_enter", "vibe_enter"].contains(&self.operation.name);
        if needs_hooks && !caller.is_agent() && !setup::plugin_is_enabled(&context.env).unwrap_or(false) {
            reply
                .warnings
                .push("omghc's plugin enforces this, and it is not installed: run `omghc setup`".to_owned());
        }
        Ok(reply)
    }
}

fn show(reply: Reply) {
    match reply.view {
        None => output::line(reply.summary),
        Some(View::Text(text)) => output::line(text),
        Some(View::Table(rows)) => {
            let cells = |row: Vec<String>| std::array::from_fn(|at| row.get(at).cloned().unwrap_or_default());
            output::table::<5>(rows.into_iter().map(cells));
        }
    }
    reply.warnings.iter().for_each(output::warning);
}
