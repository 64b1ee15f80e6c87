//! Tells a session of each of its tasks' results, once.

use std::path::PathBuf;

use super::{Task, task};
use crate::catalog::prompt;
use crate::project::session_store;
use crate::sys::{Env, ErrorKind, Result, fs, text};

/// Copilot cuts a hook's context at 10 KiB, so further results wait for the next hook.
const MOST_AT_ONCE: usize = 2;
const OUTPUT_BYTES: usize = 2500;

/// Holds an empty file for each task whose result the session has not heard.
fn awaited(env: &Env, session: &str) -> PathBuf {
    session_store::dir(env, session).join("awaited")
}

fn mark(env: &Env, task: &Task) -> Option<PathBuf> {
    Some(awaited(env, task.caller.as_ref()?).join(task.id.to_string()))
}

pub(super) fn await_result(env: &Env, task: &Task) -> Result<()> {
    mark(env, task).map_or(Ok(()), |mark| fs::write(&mark, ""))
}

/// For a caller that has been given the result some other way.
pub(crate) fn mark_heard(env: &Env, task: &Task) -> Result<()> {
    mark(env, task).filter(|_| task.status.has_ended()).map_or(Ok(()), |mark| fs::remove(&mark).map(drop))
}

/// The results that the session has not heard yet.
pub(crate) fn take_news(env: &Env, session: &str) -> Vec<String> {
    let dir = awaited(env, session);
    let news = task::ids_in(&dir).unwrap_or_default().into_iter().filter_map(|id| {
        let news = match Task::read(env, id) {
            Ok(task) if !task.status.has_ended() => return None,
            Ok(task) => Some(report(&task)),
            Err(error) => (error.kind() != ErrorKind::NotFound).then(|| error.to_string()),
        };
        // Of two hooks that run at once, the one that removes the mark tells.
        if fs::remove(&dir.join(id.to_string())).ok()? { news } else { None }
    });
    news.take(MOST_AT_ONCE).collect()
}

pub(super) fn report(task: &Task) -> String {
    let files: Vec<_> = task.changed_files.iter().map(|file| file.to_string_lossy()).collect();
    let changed = (!files.is_empty()).then(|| format!("Changed: {}", files.join(", ")));
    let details: Vec<_> = task.error.iter().chain(&task.notices).cloned().chain(changed).collect();
    prompt!(
        "task/result",
        label = task.label(),
        id = task.id,
        status = task.status.name(),
        prompt = text::one_line(&task.prompt, 120),
        details = text::abridge(&details.join("\n"), 600),
        output = if task.output.is_empty() {
            String::new()
        } else {
            text::fenced(&text::abridge(&task.output, OUTPUT_BYTES))
        },
    )
}
