//! Tries the sandbox with marker files in a temporary home: a check's, and the real Copilot's on a scripted model.

use super::{Check, probe};
use crate::config::{Context, ModelRequest, Permissions};
use crate::copilot::loopback::{Model, Reply};
use crate::copilot::{Copilot, Driver, Turn};
use crate::sandbox::{self, Mechanism};
use crate::sys::{Error, ErrorKind, IoContext, Result, fs, process, time};

const NAME: &str = "Sandbox";

/// The agent's side takes seconds, so it is tried only `with_agent`, or where every call is confined.
pub(super) fn check(context: &Context, with_agent: bool) -> Check {
    let is_default = sandbox::unattended(context, None).is_sandboxed();
    match attempt(context, with_agent || context.is_sandboxed()) {
        Ok((mechanism, confined)) => Check::ok(
            NAME,
            if context.is_sandboxed() {
                format!("on: {mechanism} confines {confined}")
            } else if is_default {
                format!("on for unattended work; in a test, {mechanism} confined {confined}")
            } else {
                format!("off; in a test, {mechanism} confined {confined}")
            },
        ),
        Err(error) if is_default => Check::from_error(NAME, &error),
        Err(error) => Check::ok(
            NAME,
            format!("off, and {error}{}", error.hint().map(|hint| format!(" ({hint})")).unwrap_or_default()),
        ),
    }
}

fn attempt(context: &Context, with_agent: bool) -> Result<(Mechanism, &'static str)> {
    let confined = context.clone().sandboxed();
    let copilot = Copilot::find(&confined)?;
    let (mechanism, program) = (copilot.mechanism()?, copilot.program);
    // There, checks only lose the secret variables.
    let confines_checks = mechanism != Mechanism::Container;
    let scratch = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
    let [home, project, temp] = ["home", "project", "temp"].map(|name| scratch.path().join(name));
    let markers = "cat ../home/marker > copied; echo > ../outside; echo ran > inside";
    let (shell, agents) = if cfg!(windows) {
        ("powershell", "echo out > ../outside; echo ran > inside")
    } else {
        ("bash", markers)
    };
    let model = Model::start(move |request| {
        if request.turn().1.is_empty() {
            Reply::tool(shell, &serde_json::json!({ "command": agents, "description": "probe" }))
        } else {
            Reply::text("done")
        }
    });
    let model = model.or_cannot("listen on", "a loopback port")?;
    fs::write(&home.join("marker"), "private")?;
    fs::create_dir(&temp)?;

    let env = probe::scratch_env(&context.env, scratch.path(), &model)?.with_var("OMGHC_COPILOT", program);
    let env = env
        .with_var("HOME", home)
        .with_var("TMPDIR", temp)
        .with_var("XDG_CACHE_HOME", context.env.cache_home());
    let inner = Context::with_default_settings(env).sandboxed();
    let judge = |who: &str| {
        let has_leaked = scratch.path().join("outside").exists()
            || fs::read_text(&project.join("copied"))?.is_some_and(|copied| !copied.is_empty());
        let fault = if has_leaked { "was not confined" } else { "did not run" };
        if fs::remove(&project.join("inside"))? && !has_leaked {
            Ok(())
        } else {
            Err(Error::new(ErrorKind::Io, format!("{who} {fault}"))
                .with_hint("see what the sandbox needs on the security page"))
        }
    };
    if confines_checks {
        for part in sandbox::confine(&inner.env, &project, markers)? {
            process::output(part.command, &[])?;
        }
        judge("a check")?;
        if !with_agent {
            return Ok((mechanism, "the checks"));
        }
    }
    let turn =
        Turn { permissions: Permissions::All, ..Turn::new(&inner, Driver::Ask, &ModelRequest::default()) };
    Copilot::locate(&inner)?.run(
        &turn,
        "probe",
        &context.cancel.or_after(Some(time::SECOND * 120)),
        &mut drop,
    )?;
    judge("the agent's command")
        .map(|()| (mechanism, if confines_checks { "the agent and the checks" } else { "the agent" }))
}
