//! Runs one operation and prints its result: text at a terminal, JSON anywhere else.

use std::io::{self, IsTerminal};

use serde_json::{Map, Value};

use super::arguments::Invocation;
use crate::cli::{self, Exit, output};
use crate::config::Context;
use crate::ops::{self, Area, Caller, Envelope, Reply, View};
use crate::setup;
use crate::sys::{Env, Result};

impl Invocation {
    pub(in crate::cli) fn run(self, env: Env) -> Result<Exit> {
        let has_input = self.matches.contains_id("input");
        let one_line = self.json;
        let input = self.input();
        // oh-my-ghcopilot gave 1 for a bad value inside `--input`, and 2 only when that was not JSON.
        let keeps_old_code = has_input && input.is_ok() && self.area.envelope == Envelope::Data;
        let result = input.and_then(|input| self.call(env, input));

        if self.matches.get_flag("as-text") || !one_line && !has_input && io::stdout().is_terminal() {
            show(result?);
            return Ok(Exit::Done);
        }
        let exit = print_json(result.map(|reply| reply.json(self.area, self.operation)), one_line);
        Ok(if keeps_old_code && exit != Exit::Done { Exit::Failed } else { exit })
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

/// For `__ --bg`, whose session hears of the result.
pub(in crate::cli) fn start_task(
    context: &Context,
    session: Option<String>,
    input: Map<String, Value>,
    json: bool,
) -> Result<Exit> {
    let area = Area::find("task").expect("the table has it");
    let (start, caller) = (area.operation("start")?, Caller::of_command(&context.env));
    let result = area.call(
        start,
        context,
        &Caller { session_name: session.filter(|_| !caller.is_agent()), ..caller },
        input,
    );
    if !json && io::stdout().is_terminal() {
        show(result?);
        return Ok(Exit::Done);
    }
    Ok(print_json(result.map(|reply| reply.json(area, start)), json))
}

fn print_json(result: Result<Value>, one_line: bool) -> Exit {
    let (body, exit) =
        result.map_or_else(|error| (Reply::failure(&error), Exit::from(&error)), |body| (body, Exit::Done));
    if one_line {
        output::json(&body);
    } else {
        output::pretty_json(&body);
    }
    exit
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
