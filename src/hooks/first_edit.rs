//! Saves the checkout before the first tool of a `__` call that may change it.

use super::Hook;
use super::guard::only_reads;
use super::tool::Kind;
use crate::copilot::plugin::HookEvent;
use crate::workspace::FirstEdit;

/// Copilot's other tools that write no file of the project.
const HARMLESS_TOOLS: [&str; 6] = ["report_intent", "skill", "sql", "update_todo", "web_fetch", "web_search"];

pub(super) fn handle(hook: &mut Hook) {
    let Some(first_edit) = FirstEdit::of(&hook.context.env).filter(|_| hook.event == HookEvent::BeforeTool)
    else {
        return;
    };
    let tool = hook.payload.tool();
    let is_harmless = match (tool.kind, tool.command()) {
        (_, Some((line, dialect))) => only_reads(line, dialect),
        // A subagent's tools come here themselves.
        (Kind::Search | Kind::ShellOutput | Kind::Delegate, None) => true,
        _ => tool.is_own_reading() || HARMLESS_TOOLS.contains(&tool.name.as_str()),
    };
    if !is_harmless {
        let session = hook.context.env.var("OMGHC_DRIVEN_SESSION").unwrap_or_default().to_owned();
        let saved = first_edit.snapshot_once(&hook.context.env, session);
        hook.attempt(saved);
    }
}
