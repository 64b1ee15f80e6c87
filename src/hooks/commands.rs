//! The keywords that omghc answers itself, with no model call.

use super::Hook;
use crate::catalog::prose::Prose;
use crate::control::{self, Launch, Overview, Run};
use crate::ops;
use crate::project::{modes, session_mode};
use crate::run::background::{self, Task};
use crate::run::{goal, unheard};
use crate::sys::{Result, text};
use crate::team::{NoTerminal, Staffing};

pub(super) fn status(hook: &mut Hook) -> Result<String> {
    let mode = hook.mode().map(|mode| format!("This session: {}", mode.describe()));
    let goal = tell_goal(hook, "get");
    let restraint =
        restraint(hook).map(|mode| format!("This session is in {} mode; $cancel ends it.", mode.name()));
    let tasks = own_tasks(hook)?.into_iter();
    let tasks = tasks.map(|task| {
        format!("Background run {} is {}: {}", task.id, task.status.name(), text::one_line(&task.prompt, 80))
    });
    let own: Vec<_> = mode.into_iter().chain(goal).chain(restraint).chain(tasks).collect();
    let others = hook.others()?.into_iter().map(|other| format!("- {other}"));
    let project = format!(
        "In this project:\n{}",
        text::fenced(&Overview::of(&hook.context, false, &mut drop)?.to_string())
    );
    Ok(own.into_iter().chain([project]).chain(others).collect::<Vec<_>>().join("\n\n"))
}

/// Ends what holds this session. Only when nothing does, or a run is named, does it reach further.
pub(super) fn cancel(hook: &mut Hook, words: &str) -> Result<String> {
    let named = words
        .split_whitespace()
        .next()
        .filter(|word| *word == "--all" || Run::find(&hook.context, word).is_ok());
    let mut ended = if named.is_none_or(|word| word == "--all") { end_own_work(hook)? } else { Vec::new() };
    if named.is_some() || ended.is_empty() {
        let (name, all) = (named.filter(|word| *word != "--all"), named == Some("--all"));
        let cancelled = control::cancel(&hook.context, name, all)?;
        ended.push(cancelled.line(name));
        ended.extend(cancelled.going_on);
    }
    Ok(ended.join("\n\n"))
}

/// Ends the session's modes and tasks and pauses its goal, and says what it did.
pub(super) fn end_own_work(hook: &mut Hook) -> Result<Vec<String>> {
    let mut ended = Vec::new();
    for stored in hook.declared_modes() {
        let fields = serde_json::json!({ "active": false, "current_phase": "aborted" });
        modes::write(&hook.context.project, stored.mode(), fields, None)?;
        modes::hints::clear(&hook.context.project, stored.mode())?;
        ended.push(format!("Cancelled ${}.", stored.mode()));
    }
    if let Some(mode) = hook.mode() {
        // The phase `cancelled` would end this mode in every session.
        hook.finish_mode(&mode, "aborted");
        ended.push(format!("Cancelled ${} in round {}. The work so far is kept.", mode.name, mode.round));
    }
    ended.extend(tell_goal(hook, "pause"));
    if let Some(mode) = restraint(hook) {
        session_mode::switch(&hook.context, &hook.session.to_string(), mode, session_mode::Mode::Normal)?;
        ended.push(format!("Left {} mode.", mode.name()));
    }
    let stopped = background::cancel(&hook.context.env, &own_tasks(hook)?)?;
    ended.extend(stopped.iter().map(|task| format!("Stopped background run {}.", task.id)));
    Ok(ended)
}

fn restraint(hook: &Hook) -> Option<session_mode::Mode> {
    let mode = session_mode::read(&hook.context.env, &hook.session.to_string());
    (mode != session_mode::Mode::Normal).then_some(mode)
}

fn own_tasks(hook: &Hook) -> Result<Vec<Task>> {
    let session = Some(hook.session.to_string());
    Ok(background::list(&hook.context.env, |task| task.caller == session && !task.status.has_ended())?.0)
}

/// `$team 3:executor TASK` is a whole command, and starts at once. Looser words go to the model with the skill.
pub(super) fn team(hook: &Hook, words: &str) -> Result<Option<String>> {
    let staffed = words
        .trim()
        .split_once(char::is_whitespace)
        .filter(|(first, _)| Staffing::is_meant(first) && first.contains(':'));
    let Some((staffing, rest)) = staffed else {
        return Prose::refuse_budget_and_check_flags(words).map(|()| None);
    };
    let request = hook.parser.team_request(staffing.parse()?, rest)?;
    let Some(prepared) = request.prepare(&hook.context, &NoTerminal)? else {
        return Ok(Some("Every task is ticked or skipped, so there is nothing to do.".to_owned()));
    };
    let (mut said, name) = (prepared.warnings.clone(), prepared.team.name.clone());
    said.push(if prepared.manifest.actions.is_some() {
        prepared.dispatch(None, &unheard)?.unwrap_or_else(|summary| format!("Nothing was dispatched: {}", summary.detail))
    } else {
        let (run, _) = Launch::Team(prepared.into()).detach(&unheard)?;
        format!("team {name} is starting as {run}: `omghc hud --watch --team {name}` shows it, and `$cancel {run}` stops it")
    });
    Ok(Some(said.join("\n\n")))
}

/// What `$goal OPERATION` says, if the session is working on a goal.
fn tell_goal(hook: &mut Hook, operation: &str) -> Option<String> {
    let session = hook.session.to_string();
    goal::briefing(&hook.context.env, &session)?;
    let answer = ops::goal_keyword(&hook.context, &session, operation);
    hook.attempt(answer).map(|answer| answer.text)
}
