use serde_json::{Map, Value, json};

use crate::ops::Kind::{Count, Object, Switch, Text};
use crate::ops::{Area, Call, Envelope, Operation, Param, Reply};
use crate::project::modes::{self, ModeState};
use crate::sys::{Error, Result, text};

const MODES: [&str; 13] = [
    "autopilot",
    "autoresearch",
    "build-fix",
    "deep-interview",
    "ecomode",
    "pipeline",
    "ralph",
    "ralplan",
    "skill-active",
    "tdd",
    "team",
    "ultraqa",
    "ultrawork",
];

const MODE: Param = Param::required("mode", Text, "A workflow, such as ralph or autopilot");

pub(super) static AREA: Area = Area {
    name: "state",
    about: "Read and write the saved state of a workflow",
    description: include_str!("../../../prompts/texts/tools/state.md"),
    envelope: Envelope::Data,
    is_offered: |_| true,
    operations: &[
        Operation::reads("list", "List every workflow that has saved state", list),
        Operation::reads("list-active", "List the active workflows", list_active)
            .served_as("state_list_active"),
        Operation::reads("read", "Show all of a workflow's state", read)
            .taking(&[MODE])
            .served_as("state_read"),
        Operation::reads("get-status", "Show whether a workflow is active, and its phase", status)
            .taking(&[MODE])
            .served_as("state_get_status"),
        Operation::writes("write", "Set fields in a workflow's state", write)
            .taking(&[
                MODE,
                Param::optional("fields", Object, "Any other fields"),
                Param::flag("active", Switch, "Whether it is running").unlisted(),
                Param::flag("current_phase", Text, "The phase that it is in").unlisted(),
                Param::flag("iteration", Count, "The rounds that it has done").unlisted(),
                Param::flag("max_iterations", Count, "The rounds that it may do").unlisted(),
                Param::flag("started_at", Text, "When it started").unlisted(),
                Param::flag("completed_at", Text, "When it ended").unlisted(),
                Param::flag("error", Text, "Why it failed").unlisted(),
                Param::flag("task_description", Text, "What it works on").unlisted(),
                Param::flag("plan_path", Text, "The file of its plan").unlisted(),
                Param::flag("state", Object, "Its own data").unlisted(),
            ])
            .served_as("state_write"),
        Operation::writes("clear", "Remove a workflow's state", clear)
            .taking(&[MODE])
            .served_as("state_clear"),
    ],
};

/// A known mode, or any that has state already.
fn mode<'a>(call: &'a Call) -> Result<&'a str> {
    let mode = call.text("mode");
    if MODES.contains(&mode) || modes::read(call.project(), mode)?.is_some() {
        return Ok(mode);
    }
    Err(Error::usage(format!("{mode:?} is not a mode"))
        .with_hint(format!("use one of: {}", MODES.join(", "))))
}

fn pick(state: &ModeState, names: &[&str]) -> Map<String, Value> {
    let value =
        |name| if name == "active" { Some(state.is_active().into()) } else { state.0.get(name).cloned() };
    names.iter().filter_map(|&name| Some((name.to_owned(), value(name)?))).collect()
}

fn row(state: &ModeState) -> [String; 4] {
    [
        state.mode().to_owned(),
        if state.is_active() { "active" } else { "inactive" }.to_owned(),
        state.phase().unwrap_or_default().to_owned(),
        state.iteration().map(|done| format!("iteration {done}")).unwrap_or_default(),
    ]
}

fn listing((states, warnings): (Vec<ModeState>, Vec<String>), noun: &str) -> Reply {
    let data: Vec<_> = states.iter().map(|state| pick(state, &["mode", "active", "current_phase"])).collect();
    Reply::new(text::count(states.len(), noun)).data(data).table(states.iter().map(row)).warnings(warnings)
}

#[expect(clippy::unnecessary_wraps, reason = "the table's signature")]
fn list(call: &Call) -> Result<Reply> {
    Ok(listing(modes::list(call.project()), "mode"))
}

#[expect(clippy::unnecessary_wraps, reason = "the table's signature")]
fn list_active(call: &Call) -> Result<Reply> {
    Ok(listing(modes::list_active(call.project()), "active workflow"))
}

fn read(call: &Call) -> Result<Reply> {
    let mode = mode(call)?;
    let state = modes::read(call.project(), mode)?;
    let shown = state.as_ref().map(|state| format!("{:#}", json!(state))).unwrap_or_default();
    Ok(Reply::new(format!("{mode} has no state")).data(state).text(&shown))
}

fn status(call: &Call) -> Result<Reply> {
    let mode = mode(call)?;
    let state = modes::read(call.project(), mode)?;
    let data = pick(&state.clone().unwrap_or_default(), &["active", "current_phase", "iteration"]);
    Ok(Reply::new(format!("{mode} has no state")).data(data).table(state.iter().map(row)))
}

fn write(call: &Call) -> Result<Reply> {
    let mode = mode(call)?;
    let mut fields = call.input.clone();
    fields.shift_remove("fields");
    fields.extend(call.object("fields"));
    let state = modes::write(call.project(), mode, fields.into(), call.caller.session.as_deref())?;
    Ok(Reply::new(format!("Saved the state of {mode}")).data(state))
}

fn clear(call: &Call) -> Result<Reply> {
    let mode = mode(call)?;
    let had_state = modes::clear(call.project(), mode)?;
    Ok(Reply::new(if had_state { format!("Cleared {mode}") } else { format!("{mode} has no state") }))
}
