//! Sets a run of any kind going, and shows it to its end.

use std::io::{self, IsTerminal};

use std::time::Duration;

use serde_json::json;

use super::render::{Format, Renderer};
use super::startup::cancel_on_signal;
use super::teams::plan_question;
use super::{Exit, output};
use crate::control::{Launch, Person};
use crate::run::RunEvent;
use crate::sys::{Cancel, Result};
use crate::team::{Phase, Prepared, ReviewPlan};

/// After this long, the user has probably turned to something else.
const LONG_RUN: Duration = Duration::from_mins(1);

/// Works on it here, unless that is left to another process or to Actions.
pub(super) fn follow(launch: &Launch, format: Format, in_background: bool) -> Result<Exit> {
    let renderer = match launch {
        Launch::Team(prepared) => {
            prepared.warnings.iter().for_each(output::warning);
            if prepared.manifest.actions.is_some() {
                return dispatch(prepared, format, in_background);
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
    let review =
        |plan, cancel: &Cancel| renderer.suspend(|| plan_question::ask(launch.context(), plan, cancel));
    let person = Person {
        ask_user: io::stdin().is_terminal().then_some(&ask),
        review_plan: can_show_plan(format).then_some(&review),
    };
    let summary = launch.drive(&|event| renderer.show(event), person)?;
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

fn dispatch(prepared: &Prepared, format: Format, in_background: bool) -> Result<Exit> {
    cancel_on_signal(&prepared.context);
    let renderer = Renderer::for_team(prepared, format);
    let name = &prepared.team.name;
    let review =
        |plan, cancel: &Cancel| renderer.suspend(|| plan_question::ask(&prepared.context, plan, cancel));
    let review_plan = (can_show_plan(format) && !in_background).then_some::<ReviewPlan>(&review);
    let sent = prepared.dispatch(review_plan, &|event| match event {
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

fn ask_at_terminal(question: &str, cancel: &Cancel) -> Option<String> {
    output::read_line_until(&format!("\n{question}\n(Enter alone ends the interview) > "), cancel)
}

/// Whether a person is there to look at a team's plan.
fn can_show_plan(format: Format) -> bool {
    !format.json && io::stdin().is_terminal() && io::stderr().is_terminal()
}
