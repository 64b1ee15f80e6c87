//! What a session is told when it starts, and again after compaction.

use super::Hook;
use crate::catalog::prompt;
use crate::project::memory;
use crate::project::modes::hints;
use crate::project::session_mode::{self, Mode};
use crate::run::{Record, goal};
use crate::sys::text;

const MAX_BYTES: usize = 2000;
const MAX_LINE_BYTES: usize = 400;
const RUNS_LOOKED_AT: usize = 10;

pub(super) fn give(hook: &mut Hook) {
    // The agent whose work is reviewed can write the notes.
    if hook.driver() == Some(crate::copilot::Driver::Advisor) {
        return;
    }
    let essentials = memory::essentials(&hook.context.project);
    let newest_first = |lines: Vec<String>| lines.into_iter().rev().collect();
    let others = hook.others();
    let sections = [
        (prompt!("hooks/heading-session"), this_session(hook)),
        (prompt!("hooks/heading-directives"), newest_first(essentials.directives)),
        (prompt!("hooks/heading-notes"), newest_first(essentials.priority)),
        (prompt!("hooks/heading-others"), hook.attempt(others).unwrap_or_default()),
        (prompt!("hooks/heading-runs"), if hook.is_unattended() { Vec::new() } else { unfinished(hook) }),
        (prompt!("hooks/heading-faults"), essentials.warnings),
    ];
    if sections.iter().any(|(_, lines)| !lines.is_empty()) {
        hook.reply.context.push(fit(&sections));
    }
}

pub(super) fn give_if_due(hook: &mut Hook) {
    if hook.state.needs_briefing && hook.update(|state| std::mem::take(&mut state.needs_briefing)) {
        give(hook);
    }
}

fn this_session(hook: &mut Hook) -> Vec<String> {
    let mode = hook.mode().map(|mode| mode.describe());
    let (env, session) = (&hook.context.env, hook.session.to_string());
    let restraint = match session_mode::read(env, &session) {
        Mode::Plan => Some(prompt!("mode/plan")),
        Mode::Vibe => Some(prompt!("mode/vibe")),
        Mode::Normal => None,
    };
    let texts = [goal::briefing(env, &session), restraint].into_iter().flatten();
    // A goal's objective and its instruction are cut apart, so that a long objective can't push the other out.
    texts.flat_map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>()).chain(mode).collect()
}

fn unfinished(hook: &Hook) -> Vec<String> {
    let project = &hook.context.project;
    let records = Record::list(project).into_iter().flatten().take(RUNS_LOOKED_AT).flatten();
    let runs = records.filter(|record| record.is_live() || record.is_resumable());
    let runs = runs.map(|run| format!("{} ({}): {}", run.id, run.status(), text::one_line(&run.task, 100)));
    let hints = hints::list(project).0.into_iter().map(|hint| {
        let task = hint.state_snapshot.get("task_description").and_then(|task| task.as_str());
        format!(
            "{} (`omghc continue`): {}",
            hint.mode,
            text::one_line(task.unwrap_or(&hint.next_action), 100)
        )
    });
    runs.chain(hints).collect()
}

/// The sections take a line each in turn, so that a long one can't push the others out.
fn fit(sections: &[(String, Vec<String>)]) -> String {
    let total: usize = sections.iter().map(|(_, lines)| lines.len()).sum();
    let cut = |count: usize| prompt!("hooks/briefing-cut", count = count);
    let mut room = MAX_BYTES - prompt!("hooks/briefing", sections = cut(total)).len();
    let (mut kept, mut shown) = (vec![String::new(); sections.len()], 0);
    for index in 0..MAX_BYTES / 40 {
        for ((heading, lines), kept) in sections.iter().zip(&mut kept) {
            let Some(line) = lines.get(index).map(|line| text::one_line(line, MAX_LINE_BYTES)) else {
                continue;
            };
            let heading = if kept.is_empty() { format!("{heading}\n") } else { String::new() };
            let more = if line.len() > MAX_LINE_BYTES { "…" } else { "" };
            let addition = format!("{heading}- {}{more}\n", text::head(&line, MAX_LINE_BYTES));
            if let Some(left) = room.checked_sub(addition.len()) {
                (room, shown) = (left, shown + 1);
                *kept += &addition;
            }
        }
    }
    kept.extend((shown < total).then(|| cut(total - shown)));
    prompt!("hooks/briefing", sections = kept.concat().trim_end())
}
