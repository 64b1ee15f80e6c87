//! A prompt on its way to the model.

use serde_json::json;

use super::reply::Decision;
use super::{Hook, briefing, keywords};
use crate::catalog::prompt;
use crate::copilot::turn_end::is_from_the_user;
use crate::run::background;
use crate::sys::text;
use crate::workflow::advisor;

pub(super) fn handle(hook: &mut Hook) {
    let typed = hook.payload.prompt().to_owned();
    if is_from_the_user(&typed) {
        hook.update(|state| {
            (state.blocks, state.todo_reminders, state.has_delegated) = (0, 0, false);
            state.read_only_role = None;
            state.last_keyword = Some(typed.trim()).filter(|typed| typed.starts_with('$')).map(text::digest);
        });
        // omghc has already read the keywords of a prompt that it sends, and the rest of it is data.
        let answer = match hook.driver() {
            Some(_) => None,
            None => keywords::act(hook, &typed).unwrap_or_else(|error| {
                Some(format!(
                    "omghc: {error}{}",
                    error.hint().map(|hint| format!("\n\n{hint}")).unwrap_or_default()
                ))
            }),
        };
        hook.trace("prompt", json!({ "text": typed }));
        match answer.as_deref().map(text::printable) {
            Some(answer) if hook.is_in_cli() => return hook.reply.decision = Some(Decision::Answer(answer)),
            // An editor always calls the model.
            Some(answer) => {
                hook.reply.context = vec![prompt!("hooks/answered", text = text::fenced(&answer))];
            }
            None => {
                recall_after_error(hook);
                hook.resume_run();
            }
        }
        if !hook.is_unattended() {
            let marked = advisor::mark_start_of_turn(&hook.context, &hook.session.to_string());
            hook.attempt(marked);
        }
    }
    briefing::give_if_due(hook);
    let told = hook.check_in(&[], true);
    hook.reply.context.extend(told);
    hook.reply.context.extend(background::take_news(&hook.context.env, &hook.session.to_string()));
}

fn recall_after_error(hook: &mut Hook) {
    let Some(error) = hook.update(|state| state.model_error.take()) else { return };
    let declared = hook.declared_modes().into_iter().map(|stored| {
        let (round, task) =
            (stored.iteration().unwrap_or(1), stored.text("task_description").unwrap_or("as before"));
        prompt!("hooks/mode", mode = stored.mode(), round = round, task = text::one_line(task, 400))
    });
    let modes: Vec<_> = hook.mode().map(|mode| mode.describe()).into_iter().chain(declared).collect();
    if !modes.is_empty() {
        hook.reply.context.push(prompt!("hooks/after-error", error = error, mode = modes.join("\n")));
    }
}
