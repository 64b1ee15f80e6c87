//! One line for Copilot's status bar.

use super::payload::Payload;
use super::state::SessionState;
use crate::config::Context;
use crate::project::live::Board;
use crate::project::session_mode::{self, Mode};
use crate::run::{Record, goal};
use crate::sys::{Env, Result, text};

/// `input` is Copilot's payload. Without one, the line is about the working directory's project alone.
pub(crate) fn render(env: Env, input: &str) -> Result<String> {
    let payload = Payload::parse(if input.trim().is_empty() { "{}" } else { input })?;
    let context = Context::with_default_settings(env.with_dir(payload.cwd().unwrap_or_default()));
    let (env, session) = (&context.env, payload.session()?);
    let id = session.to_string();
    let mut parts = vec!["omghc".to_owned()];
    parts.extend(SessionState::read(env, session)?.mode.map(|mode| match mode.rounds {
        Some(_) => format!("{} round {}", mode.name, mode.round),
        None => mode.name,
    }));
    match session_mode::read(env, &id) {
        Mode::Plan => parts.push("plan mode".to_owned()),
        Mode::Vibe => parts.push("vibe mode".to_owned()),
        Mode::Normal => {}
    }
    parts.extend(goal::briefing(env, &id).map(|_| "goal".to_owned()));
    let runs = Record::live(&context.project)?.into_iter();
    parts.extend(runs.map(|run| format!("{} {}", run.name.unwrap_or(run.id), run.phase)));
    let others = Board::live_members(&context, &[&id])?.len();
    parts.extend((others > 0).then(|| text::count(others, "other session")));
    parts.extend(payload.context_used().map(|percent| format!("context {percent:.0}%")));
    Ok(text::one_line(&parts.join(" · "), 200))
}
