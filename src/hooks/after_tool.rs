//! After a tool has run or failed: the trace, and whatever the agent should hear now.

use serde_json::json;

use super::guard::Effects;
use super::tool::{self, Kind, Tool};
use super::{Hook, briefing};
use crate::catalog::prompt;
use crate::copilot::plugin::HookEvent;
use crate::run::background;

const SEARCHES_BEFORE_REMINDER: u32 = 8;

pub(super) fn handle(hook: &mut Hook) {
    let tool = hook.payload.tool();
    let has_run =
        hook.event == HookEvent::AfterTool && hook.payload.result_type().is_none_or(|kind| kind == "success");
    // Copilot calls a shell command a success whatever its exit status.
    let exit_code = tool::exit_status(hook.payload.result_text())
        .filter(|_| matches!(tool.kind, Kind::Shell(_) | Kind::ShellOutput));
    let ok = has_run && exit_code.is_none_or(|code| code == 0);
    let error = hook.payload.error();
    hook.trace("tool", json!({ "tool": tool.name, "ok": ok, "exit_code": exit_code, "subject": tool.subject(), "error": error }));

    let effects = Effects::of(&tool, &hook.context.env);
    if effects.steps.iter().any(|step| step.program == "omghc") {
        hook.withdraw_announcement();
    }
    let is_main_agent = !hook.payload.is_subagent();
    let told = hook.check_in(if has_run { &effects.changed } else { &[] }, is_main_agent);
    if is_main_agent {
        hook.reply.context.extend(told);
        briefing::give_if_due(hook);
        count_search(hook, &tool, &effects);
        hook.reply.context.extend(background::take_news(&hook.context.env, &hook.session.to_string()));
    }
}

fn count_search(hook: &mut Hook, tool: &Tool, effects: &Effects) {
    if hook.state.mode.as_ref().is_none_or(|mode| mode.searches.is_none()) {
        return;
    }
    let by_shell =
        effects.steps.first().is_some_and(|step| matches!(step.program.as_str(), "grep" | "rg" | "find"));
    let is_due = hook.update(|state| {
        let Some(mode) = &mut state.mode else { return false };
        let searches = mode
            .searches
            .map(|searches| if tool.kind == Kind::Search || by_shell { searches + 1 } else { 0 });
        mode.searches = searches.filter(|searches| *searches < SEARCHES_BEFORE_REMINDER);
        searches == Some(SEARCHES_BEFORE_REMINDER)
    });
    if is_due {
        hook.reply.context.push(prompt!("hooks/delegate", count = SEARCHES_BEFORE_REMINDER));
    }
}
