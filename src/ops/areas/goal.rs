use serde_json::json;

use crate::copilot::approvals::Approvals;
use crate::ops::Kind::{Count, Number, Switch, Text, Words};
use crate::ops::call::Route;
use crate::ops::{Area, Call, Envelope, Operation, Param, Reply};
use crate::run::goal::{self, Goal, NewGoal, Status};
use crate::sys::{Error, Result, text};
use crate::verify::{Amendment, Evidence};

const NO_REVIEW: Param = Param::flag("no_review", Switch, "For the user: finish with no reviewer");

pub(super) static AREA: Area = Area {
    name: "goal",
    about: "Keep a session working until a goal's check passes",
    description: include_str!("../../../prompts/texts/tools/goal.md"),
    envelope: Envelope::Summary,
    is_offered: |context| context.settings.agent.goal,
    operations: &[
        Operation::writes("create", "Set the session's goal", create).taking(&[
            Param::required("objective", Words, "What must be true at the end"),
            Param::flag("check", Text, "A shell command that must pass"),
            Param::flag("max_rounds", Count, "How often the agent may be sent back to work"),
            Param::flag("max_credits", Number, "The credits that the session may spend on it"),
            Param::flag("timeout", Text, "The time that it may take, such as 30m"),
            NO_REVIEW,
        ]),
        Operation::reads("get", "Show the goal", get),
        Operation::writes("complete", "End the goal, if its check passes and a reviewer approves", complete)
            .taking(&[
                Param::flag("allow_test_changes", Switch, "For the user: accept changed tests"),
                NO_REVIEW,
            ]),
        Operation::writes("pause", "Let the agent stop, and keep the goal", |call| {
            set_aside(call, Status::Paused)
        })
        .user_only(),
        Operation::writes("resume", "Continue a paused or stopped goal", resume),
        Operation::writes("drop", "Abandon the goal", |call| set_aside(call, Status::Dropped)),
    ],
};

fn shown(goal: &Goal) -> Reply {
    let why = goal.stop_reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    let summary =
        format!("The goal is {}{why}: {}", goal.status.name(), text::one_line(&goal.objective, 200));
    let check = goal.check.as_deref().unwrap_or("none");
    let text = format!("{summary}\nCheck: {check}\nRounds: {} of {}", goal.rounds, goal.max_rounds);
    let text = [text]
        .into_iter()
        .chain(goal.evidence.iter().map(Evidence::strength))
        .chain(goal.evidence.iter().flat_map(Evidence::lines))
        .collect::<Vec<_>>()
        .join("\n");
    let fields = json!({ "objective": goal.objective, "status": goal.status, "stop_reason": goal.stop_reason, "check": goal.check,
        "rounds": goal.rounds, "max_rounds": goal.max_rounds, "max_credits": goal.max_credits,
        "max_seconds": goal.max_seconds, "started_at": goal.started_at, "session": goal.session, "evidence": goal.evidence, });
    Reply::new(summary).data(json!({ "goal": fields })).text(&text)
}

fn create(call: &Call) -> Result<Reply> {
    let (session, objective, check) = (call.session()?, call.text("objective"), call.filled("check"));
    // Approving this tool is not approving a command. The agent's shell has Copilot's own approval.
    if let Some(check) = check
        && call.caller.route == Route::AgentTool
        && !Approvals::of_session(&call.context.env, Some(session)).runs_any_command()
    {
        let command =
            shell_words::join(["omghc", "goal", "create", &format!("--check={check}"), "--", objective]);
        return Err(Error::usage(
            "a check is a shell command, and this session does not run those without approval",
        )
        .with_hint(format!("run this with your shell tool instead: {command}")));
    }
    let most = u64::from(call.context.settings.run.max_iterations);
    let max_rounds = call.count("max_rounds");
    if call.caller.is_agent() && max_rounds.is_some_and(|rounds| rounds > most) {
        return Err(Error::usage(format!("`max_rounds` can be {most} at most")));
    }
    let new = NewGoal {
        objective,
        check,
        max_rounds,
        max_credits: call.number("max_credits"),
        timeout: call.duration("timeout")?,
        terms: terms(call)?,
    };
    Ok(shown(&goal::create(call.context, session, &new)?))
}

fn get(call: &Call) -> Result<Reply> {
    let none = || Reply::new("This session has no goal").data(json!({ "goal": null }));
    Ok(Goal::read(&call.context.env, call.session()?)?.as_ref().map_or_else(none, shown))
}

/// An agent can't loosen what it is held to.
fn terms(call: &Call) -> Result<Amendment> {
    let allow_test_changes = call.switch("allow_test_changes") == Some(true);
    let no_review = call.switch("no_review") == Some(true);
    if allow_test_changes && call.caller.is_agent() {
        return Err(Error::usage("only the user can accept changes to the tests")
            .with_hint("they can type `$goal complete --allow-test-changes`"));
    }
    if no_review && call.caller.is_agent() {
        return Err(Error::usage("only the user can turn the review off")
            .with_hint("they can type `$goal complete --no-review`"));
    }
    Ok(Amendment { allow_test_changes, no_review, ..Amendment::default() })
}

fn complete(call: &Call) -> Result<Reply> {
    let (goal, warnings) = goal::complete(call.context, call.session()?, &terms(call)?)?;
    Ok(shown(&goal).warnings(warnings))
}

fn resume(call: &Call) -> Result<Reply> {
    Ok(shown(&goal::resume(call.context, call.session()?, !call.caller.is_agent())?))
}

fn set_aside(call: &Call, status: Status) -> Result<Reply> {
    Ok(shown(&goal::set_aside(call.context, call.session()?, status)?))
}
