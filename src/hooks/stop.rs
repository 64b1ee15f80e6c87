//! The agent wants to stop. It goes on if a check, a goal, an advisor or its own to-do list says so.

use super::mode::STOPPED;
use super::reply::Decision;
use super::rounds::Round;
use super::state::{Mode, Rounds};
use super::{Hook, keywords};
use crate::catalog::prompt;
use crate::copilot::reply::{Promise, promise};
use crate::copilot::turn_end::{self, OWN_MARK};
use crate::copilot::{Driver, todos};
use crate::project::memory::remember;
use crate::run::{Budget, Done, Spent, Stop, StopReason, background, goal};
use crate::sys::{ErrorKind, Result, text};
use crate::verify::{Evidence, Report};
use crate::workflow::advisor;

/// Copilot ends the turn without a word after eight. The eighth is kept for telling the user.
const MAX_BLOCKS: u32 = 7;
const MAX_TODO_REMINDERS: u32 = 3;
const TODOS_SHOWN: usize = 20;
/// These stop to ask the user, so an open item is no reason to go on.
const CONVERSATIONS: [&str; 2] = ["deep-interview", "ralplan"];

pub(super) fn handle(hook: &mut Hook) {
    let answer = if needs_transcript(hook) { last_answer(hook) } else { Ok(String::new()) };
    let answer = hook.attempt(answer).unwrap_or_default();
    if !matches!(hook.driver(), Some(Driver::Advisor | Driver::Ask)) {
        for saved in remember::save(&hook.context.project, &answer) {
            let notice = hook.attempt(saved);
            hook.notify_all(notice.as_slice());
        }
    }
    hook.update(|state| state.model_error = None);
    if hook.is_unattended() {
        return;
    }
    if hook.driver().is_none() {
        let heard = keywords::hear_interjection(hook);
        hook.attempt(heard);
    }
    let reason =
        if hook.state.blocks > MAX_BLOCKS || is_pause(hook) { None } else { reason_to_go_on(hook, &answer) };
    // A count that can't be saved would be no bound.
    let is_counted = hook.update(|state| {
        state.blocks = if reason.is_some() { state.blocks + 1 } else { 0 };
        true
    });
    hook.reply.decision =
        reason.filter(|_| is_counted).map(|reason| Decision::Continue(format!("{OWN_MARK} {reason}")));
}

fn last_answer(hook: &Hook) -> Result<String> {
    match (hook.payload.last_answer(), hook.payload.transcript()) {
        (None, Some(transcript)) => turn_end::answer(
            &transcript,
            hook.payload.time().filter(|_| hook.is_in_cli()),
            &hook.context.cancel,
        ),
        (answer, _) => Ok(answer.unwrap_or_default().to_owned()),
    }
}

/// Copilot writes it late, and `__` saves an answer's notes itself so that a plain call need not wait.
fn needs_transcript(hook: &Hook) -> bool {
    hook.driver() != Some(Driver::Ask)
        || hook.state.mode.is_some()
        || hook.state.has_delegated
        || advisor::is_enabled(&hook.context)
}

fn is_pause(hook: &mut Hook) -> bool {
    let transcript = hook.payload.transcript().filter(|_| hook.state.has_delegated);
    transcript.and_then(|path| hook.attempt(turn_end::awaits_subagents(&path))).unwrap_or(false)
}

fn reason_to_go_on(hook: &mut Hook, answer: &str) -> Option<String> {
    let (mut mode, promise) = (hook.mode(), promise(answer));
    if let (Some(mode), Some(Promise::Blocked(reason))) = (&mode, &promise) {
        hook.end_run(mode, Err(Stop::new(StopReason::Blocked, text::abridge(reason, 2000))));
        hook.leave_hint(mode, "blocked");
        announce(
            hook,
            &format!("${} needs you. Answer to go on, or end it with $cancel", mode.name),
            mode,
            false,
        );
        return None;
    }
    let (mut reasons, mut evidence, mut spent_budget) = (Vec::new(), None, None);
    if let Some(mode) = &mut mode {
        let (round, report) = match judge_round(hook, mode, answer) {
            Ok(judged) => judged,
            Err(error) if error.kind() == ErrorKind::Interrupted => return None,
            Err(error) => (Some(Round::Stop(error.into())), Report::default()),
        };
        // The checks take time, in which the user may have cancelled.
        hook.mode()?;
        let sequel = hook.on_run(&mode.name, |run| run.end_round(answer, &report, "")).unwrap_or_default();
        match round {
            None => {}
            Some(Round::Done(proof)) => evidence = Some(proof),
            Some(Round::Again(reason)) => reasons.push(reason),
            Some(Round::Stop(stop)) => return Some(wind_down(hook, Some(mode), stop, "")),
        }
        reasons.extend((!sequel.news.is_empty()).then_some(sequel.news));
        // The session's own count holds even where the run's record is gone.
        let limit =
            Budget { max_iterations: mode.rounds.as_ref().map(|rounds| rounds.limit), ..Budget::default() };
        spent_budget = limit
            .allow_round(&Spent { iterations: mode.round, ..Spent::default() })
            .err()
            .or(sequel.spent_budget);
    }
    let goal = hold_to_goal(hook);
    let is_in_mode = mode.is_some() || goal.is_some();
    reasons.extend(goal.into_iter().chain(open_todos(hook, is_in_mode)));
    reasons.extend(hook.check_in(&[], true));
    reasons.extend(background::take_news(&hook.context.env, &hook.session.to_string()));
    reasons.extend(advice(hook));

    let outstanding = reasons.join("\n\n");

    if reasons.is_empty() {
        if let Some(mode) = &mode {
            complete(hook, mode, evidence.as_deref());
        }
        None
    } else if let Some(stop) = spent_budget {
        Some(wind_down(hook, mode.as_ref(), stop, &outstanding))
    } else if hook.state.blocks == MAX_BLOCKS {
        Some(wind_down(
            hook,
            mode.as_ref(),
            Stop::new(StopReason::Interrupted, "Copilot continues a turn only eight times"),
            &outstanding,
        ))
    } else {
        if let Some(mode) = mode {
            hook.save_mode(Mode { round: mode.round + 1, ..mode }, "working");
        }
        Some(outstanding)
    }
}

/// No round for a mode that has no checks to be held to.
fn judge_round(hook: &Hook, mode: &mut Mode, answer: &str) -> Result<(Option<Round>, Report)> {
    let Some(mut rounds) = mode.rounds.clone() else { return Ok(Default::default()) };
    let (round, report) = rounds.judge(hook, mode, answer)?;
    mode.rounds = Some(rounds);
    Ok((Some(round), report))
}

fn complete(hook: &mut Hook, mode: &Mode, evidence: Option<&Evidence>) {
    let done = evidence.map_or(Done::without_code("it has no checks, so nothing was verified"), |evidence| {
        Done::proven(evidence.verdict(), evidence.clone())
    });
    hook.end_run(mode, Ok(done));
    hook.finish_mode(mode, "completed");
    let Some(evidence) = evidence else { return };
    let proof =
        if evidence.checks.is_empty() { "there was no check to run".to_owned() } else { evidence.verdict() };
    announce(hook, &format!("${} is done: {proof}; {}", mode.name, evidence.strength()), mode, true);
    hook.notify_all(&evidence.lines());
}

/// Ends the work unfinished. The model says so too, because not every host shows a hook's own words.
fn wind_down(hook: &mut Hook, mode: Option<&Mode>, stop: Stop, outstanding: &str) -> String {
    let hint = stop.hint.as_deref().unwrap_or_default();
    let (cause, outstanding) = match stop.reason {
        StopReason::NeedsReview => {
            ("it needs your review, and `--allow-test-changes` accepts it", stop.detail.clone())
        }
        StopReason::NotApproved => {
            ("the reviewer does not approve, and `--no-review` accepts it", stop.detail.clone())
        }
        StopReason::Stalled => ("it has stalled", text::paragraphs(&[&stop.detail, hint])),
        _ => (stop.detail.as_str(), text::paragraphs(&[outstanding, hint])),
    };
    let notice = match mode {
        Some(mode) => {
            let flags = mode.rounds.as_ref().map(Rounds::flags).unwrap_or_default();
            format!(
                "${} stopped unfinished: {cause}. To go on, run `omghc continue{flags}` in a shell.",
                mode.name
            )
        }
        None => format!("the work stopped unfinished: {cause}. Send another message to go on."),
    };
    match mode {
        Some(mode) => {
            hook.leave_hint(mode, STOPPED);
            hook.end_run(mode, Err(stop));
            announce(hook, &notice, mode, false);
        }
        None => hook.notify(&notice),
    }
    hook.update(|state| (state.mode, state.blocks) = (None, MAX_BLOCKS));
    prompt!("hooks/wind-down", notice = notice, outstanding = outstanding)
}

fn announce(hook: &mut Hook, notice: &str, mode: &Mode, succeeded: bool) {
    hook.notify(notice);
    let warnings = crate::notify::run_ended(&hook.context, notice, &mode.short_task(), succeeded);
    hook.notify_all(&warnings);
}

fn hold_to_goal(hook: &mut Hook) -> Option<String> {
    let verdict = goal::at_stop(&hook.context, &hook.session.to_string());
    match hook.attempt(verdict)? {
        goal::Verdict::Continue(reason) => return Some(reason),
        goal::Verdict::Stopped(notice) => hook.notify(&notice),
        goal::Verdict::Free => {}
    }
    None
}

fn open_todos(hook: &mut Hook, is_in_mode: bool) -> Option<String> {
    let has_declared = || hook.declared_modes().iter().any(|stored| !CONVERSATIONS.contains(&stored.mode()));
    if !(is_in_mode || has_declared()) {
        return None;
    }
    let open = Some(todos::open(&hook.context.env, hook.session)).filter(|open| !open.is_empty())?;
    if hook.state.todo_reminders >= MAX_TODO_REMINDERS {
        hook.notify(&format!("{} still open", text::count(open.len(), "to-do item")));
        return None;
    }
    hook.update(|state| state.todo_reminders += 1);
    let items: Vec<_> =
        open.iter().take(TODOS_SHOWN).map(|title| format!("- {}", text::one_line(title, 200))).collect();
    Some(prompt!("hooks/todos", items = items.join("\n")))
}

fn advice(hook: &mut Hook) -> Option<String> {
    let (transcript, session) = (hook.payload.transcript()?, hook.session.to_string());
    let review = advisor::review_turn(&hook.context, &session, &transcript, hook.state.blocks > 0);
    let review = hook.attempt(review)?;
    hook.notify_all(&review.warnings);
    review.message()
}
