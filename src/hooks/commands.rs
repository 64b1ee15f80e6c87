//! The keywords that omghc answers itself, with no model call.

use super::Hook;
use super::rounds::{first_word, unquoted};
use crate::ops;
use crate::project::{modes, session_mode};
use crate::run::background::{self, Task};
use crate::run::{Record, goal};
use crate::sys::{Env, Result, process, text};

pub(super) fn status(hook: &mut Hook) -> Result<String> {
    let mode = hook.mode().map(|mode| format!("This session: {}", mode.describe()));
    let goal = tell_goal(hook, "get");
    let restraint =
        restraint(hook).map(|mode| format!("This session is in {} mode; $cancel ends it.", mode.name()));
    let tasks = own_tasks(hook)?.into_iter();
    let tasks = tasks.map(|task| {
        format!("Task {} is {}: {}", task.id, task.status.name(), text::one_line(&task.prompt, 80))
    });
    let own: Vec<_> = mode.into_iter().chain(goal).chain(restraint).chain(tasks).collect();
    let others = hook.others()?.into_iter().map(|other| format!("- {other}"));
    let project = format!("In this project:\n{}", omghc(&hook.context.env, &["status".to_owned()])?);
    Ok(own.into_iter().chain([project]).chain(others).collect::<Vec<_>>().join("\n\n"))
}

/// Ends what holds this session. Only when nothing does, or a run is named, does it reach further.
pub(super) fn cancel(hook: &mut Hook, words: &str) -> Result<String> {
    let named = words
        .split_whitespace()
        .next()
        .filter(|word| *word == "--all" || Record::find(&hook.context.project, word).is_ok());
    let mut ended = if named.is_none_or(|word| word == "--all") { end_own_work(hook)? } else { Vec::new() };
    if named.is_some() || ended.is_empty() {
        let args: Vec<_> = ["cancel"].into_iter().chain(named).map(str::to_owned).collect();
        ended.push(omghc(&hook.context.env, &args)?);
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
    ended.extend(stopped.iter().map(|task| format!("Stopped task {}.", task.id)));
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
    let (staffing, task) = first_word(words);
    let is_staffing = staffing.split_once(':').is_some_and(|(count, _)| count.parse::<u32>().is_ok());
    let has_flags = task.split_whitespace().any(|word| word.starts_with("--"));
    let rest = match shell_words::split(task) {
        _ if !is_staffing || task.is_empty() => return Ok(None),
        Ok(words) if has_flags => words,
        _ if has_flags => return Ok(None),
        _ => vec!["--".to_owned(), unquoted(task).to_owned()],
    };
    let args = [vec!["team".to_owned(), staffing, "--detach".to_owned()], rest].concat();
    omghc(&hook.context.env, &args).map(Some)
}

/// What `$goal OPERATION` says, if the session is working on a goal.
fn tell_goal(hook: &mut Hook, operation: &str) -> Option<String> {
    let session = hook.session.to_string();
    goal::briefing(&hook.context.env, &session)?;
    let answer = ops::goal_keyword(&hook.context, &session, operation);
    hook.attempt(answer).map(|answer| answer.text)
}

/// All that the command prints.
fn omghc(env: &Env, args: &[String]) -> Result<String> {
    let mut command = process::omghc(env)?;
    command.args(args);
    let output = process::output(command, &[])?;
    Ok(text::fenced(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim_end()))
}
