//! Sets a run of any kind going, and shows it to its end.

use std::io::{self, IsTerminal};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;

use super::render::{Format, Renderer};
use super::startup::cancel_on_signal;
use super::{Exit, output};
use crate::control::Launch;
use crate::run::RunEvent;
use crate::sys::{Cancel, Result};
use crate::team::{Phase, Prepared};
use crate::workflow::AskUser;

/// After this long, the user has probably turned to something else.
const LONG_RUN: Duration = Duration::from_mins(1);

/// Works on it here, unless that is left to another process or to Actions.
pub(super) fn follow(launch: &Launch, format: Format, in_background: bool) -> Result<Exit> {
    let renderer = match launch {
        Launch::Team(prepared) => {
            prepared.warnings.iter().for_each(output::warning);
            if prepared.manifest.actions.is_some() {
                return dispatch(prepared, format);
            }
            Renderer::for_team(prepared, format)
        }
        _ => Renderer::for_loop(format),
    };
    if in_background {
        return detach(launch, &renderer, format);
    }
    cancel_on_signal(launch.context());
    let ask = |question: &str, cancel: &Cancel| renderer.suspend(|| ask_at_terminal(question, cancel));
    let summary =
        launch.drive(&|event| renderer.show(event), io::stdin().is_terminal().then_some::<AskUser>(&ask))?;
    let exit = summary.stop_reason.into();
    if exit != Exit::Interrupted && summary.spent.time() >= LONG_RUN {
        output::bell();
    }
    renderer.close(summary);
    Ok(exit)
}

fn detach(launch: &Launch, renderer: &Renderer, format: Format) -> Result<Exit> {
    let (run, pid) = launch.detach(&|event| renderer.show(event))?;
    if format.json {
        output::json(&json!({ "type": "detached", "run": run, "pid": pid }));
    } else {
        output::line(&run);
        output::note(format!(
            "It runs as process {pid}. Follow it with `omghc logs {run} -f`, or stop it with `omghc cancel {run}`."
        ));
    }
    if let Launch::Team(prepared) = launch {
        output::note(format!(
            "team {0} is starting: `omghc hud --watch --team {0}` shows it",
            prepared.team.name
        ));
    }
    Ok(Exit::Done)
}

fn dispatch(prepared: &Prepared, format: Format) -> Result<Exit> {
    cancel_on_signal(&prepared.context);
    let renderer = Renderer::for_team(prepared, format);
    let name = &prepared.team.name;
    let sent = prepared.dispatch(&|event| match event {
        // A script reads the one line of the dispatch.
        RunEvent::Checks { .. } | RunEvent::Notice { .. } if format.json => {
            event.line(false).iter().for_each(output::note);
        }
        _ => renderer.show(event),
    })?;
    drop(renderer);
    match sent {
        Ok(message) if format.json => output::json(
            &json!({ "type": "team_dispatched", "phase": Phase::Exec, "team_name": name, "message": message }),
        ),
        Ok(message) => {
            output::line(message);
            output::note(format!("Follow it with `omghc team status {name}` or `gh run watch`."));
        }
        Err(summary) => {
            output::warning(format!("nothing was dispatched: {}", summary.detail));
            return Ok(summary.stop_reason.into());
        }
    }
    Ok(Exit::Done)
}

/// Reads on another thread, because a signal does not end a read.
fn ask_at_terminal(question: &str, cancel: &Cancel) -> Option<String> {
    let (sender, answer) = mpsc::channel();
    let question = format!("\n{question}\n(Enter alone ends the interview) > ");
    std::thread::spawn(move || sender.send(output::read_line(&question)));
    while cancel.check().is_ok() {
        if let Ok(answer) = answer.recv_timeout(Cancel::POLL) {
            return answer;
        }
    }
    None
}
