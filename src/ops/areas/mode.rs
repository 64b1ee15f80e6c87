use serde_json::json;

use crate::catalog::prompt;
use crate::ops::{Area, Call, Envelope, Operation, Reply};
use crate::project::session_mode::{self, Mode};
use crate::project::store;
use crate::run::background;
use crate::sys::{Error, Result, fs, text};

pub(super) static AREA: Area = Area {
    name: "mode",
    about: "Limit a session to planning, or to delegating",
    description: include_str!("../../../prompts/texts/tools/mode.md"),
    envelope: Envelope::Summary,
    is_offered: |context| context.settings.agent.mode,
    operations: &[
        Operation::writes("plan_enter", "Deny edits, except to .omghc/plans/", plan_enter),
        Operation::writes("plan_exit", "Leave plan mode", plan_exit),
        Operation::writes("vibe_enter", "Deny edits, so that background runs make them", vibe_enter),
        Operation::writes("vibe_exit", "Leave vibe mode, and stop the session's background runs", vibe_exit),
        Operation::reads("status", "Show the session's mode", status),
    ],
};

fn switch(call: &Call, from: Mode, to: Mode) -> Result<bool> {
    session_mode::switch(call.context, call.session()?, from, to)
}

fn shown(mode: Mode) -> Reply {
    let summary = match mode {
        Mode::Normal => "Neither plan mode nor vibe mode is on".to_owned(),
        Mode::Plan => prompt!("mode/plan"),
        Mode::Vibe => prompt!("mode/vibe"),
    };
    Reply::new(summary).data(json!({ "mode": mode }))
}

fn status(call: &Call) -> Result<Reply> {
    Ok(shown(session_mode::read(&call.context.env, call.session()?)))
}

fn plan_enter(call: &Call) -> Result<Reply> {
    let plans = store::path(call.project(), "plans")?;
    switch(call, Mode::Normal, Mode::Plan)?;
    // Copilot's tool for new files makes no folders, and `mkdir` is denied from now on.
    fs::create_dir(&plans).map(|()| shown(Mode::Plan))
}

fn plan_exit(call: &Call) -> Result<Reply> {
    switch(call, Mode::Plan, Mode::Normal).map(|_| shown(Mode::Normal))
}

fn vibe_enter(call: &Call) -> Result<Reply> {
    if !(super::task::AREA.is_offered)(call.context) {
        return Err(Error::usage("vibe mode needs background runs, and they are off here"));
    }
    switch(call, Mode::Normal, Mode::Vibe).map(|_| shown(Mode::Vibe))
}

fn vibe_exit(call: &Call) -> Result<Reply> {
    if !switch(call, Mode::Vibe, Mode::Normal)? {
        return Ok(shown(Mode::Normal));
    }
    let env = &call.context.env;
    let (tasks, warnings) = background::list(env, |task| task.caller == call.caller.session)?;
    let stopped: Vec<_> = background::cancel(env, &tasks)?.iter().map(|task| task.id.to_string()).collect();
    let summary = format!("Left vibe mode and stopped {}", text::count(stopped.len(), "background run"));
    Ok(Reply::new(summary).data(json!({ "mode": Mode::Normal, "stopped": stopped })).warnings(warnings))
}
