//! The checks of an in-session `$ralph` or `$ultraqa`.

use std::cell::Cell;
use std::time::{Duration, Instant};

use serde_json::json;

use super::Hook;
use super::keyword_parser::LoopRequest;
use super::state::{Mode, Rounds, SessionState};
use crate::catalog::prompt;
use crate::copilot::reply;
use crate::run::in_session::InSession;
use crate::run::{Budget, Stop};
use crate::sys::{Error, Result, text};
use crate::verify::{
    self, Cause, CheckTarget, Checkout, Claim, Contract, Evidence, Expected, Feedback, Handover, JudgeState,
    Purpose, Report, Ruling, review,
};
use crate::workflow::WorkflowSpec;

/// Each line of progress stays in Copilot's timeline.
const PROGRESS_PAUSE: Duration = Duration::from_secs(20);

pub(super) struct Plan {
    pub(super) rounds: Option<Rounds>,
    pub(super) task: String,
    pub(super) budget: Budget,
    /// The checks before any work.
    pub(super) first: Option<Report>,
}

/// What a stop means for the mode.
pub(super) enum Round {
    Done(Box<Evidence>),
    /// With what to tell the agent.
    Again(String),
    Stop(Stop),
}

impl Rounds {
    pub(super) fn plan(hook: &mut Hook, mode: &str, words: &str) -> Result<Plan> {
        let LoopRequest { task, checks: terms, budget } = hook.parser.loop_request(words)?;
        let limit = budget
            .max_iterations
            .or(WorkflowSpec::find(mode).and_then(|spec| spec.rounds))
            .unwrap_or(hook.context.settings.run.max_iterations);
        let budget = Budget { max_iterations: Some(limit), ..budget.budget() };
        let mut contract = Contract::new(&hook.context, Purpose::Test, &terms)?;
        if mode == "ultraqa" && contract.checks.is_empty() {
            return Err(Error::usage("$ultraqa found no check to run in this project")
                .with_hint("name one: `$ultraqa --verify 'CMD'`"));
        }
        if mode == "ralph" && task.trim().is_empty() && !hook.context.project.dir().join("prd.json").exists()
        {
            return Err(
                Error::usage("$ralph needs a task").with_hint("for example: $ralph fix the failing tests")
            );
        }
        for warning in verify::unmatched_globs(&hook.context, &terms.protect)? {
            hook.progress(&warning);
        }
        let first = contract.pin_in_session(&mut check_target(hook))?;
        if let Some(report) = first.as_ref().filter(|report| !report.passed()) {
            hook.progress(&format!("at the start, {}", text::one_line(&report.describe(), 300)));
            hook.reply.context.push(text::abridge(&report.feedback(), 4000));
        }
        for check in first.iter().flat_map(Report::excused) {
            hook.progress(&format!("not required: `{}` {}", check.command, check.excuse()));
        }
        Ok(Plan {
            rounds: Some(Self { contract, judge_state: JudgeState::default(), limit }),
            task,
            budget,
            first,
        })
    }

    /// `first` is what the checks said at the start, if they ended in time.
    pub(super) fn rules(&self, first: Option<&Report>) -> String {
        self.contract.rules(first.is_some_and(Report::passed))
    }

    /// Keeps the contract for the run that `omghc continue` starts.
    pub(super) fn hand_over(&self, hook: &Hook, mode: &str) -> Result<()> {
        Handover::of(&hook.context, &hook.session.to_string(), mode)
            .leave(&self.contract, check_target(hook).store())
    }

    pub(super) fn commands(&self) -> &[String] {
        &self.contract.checks.commands
    }

    /// For `omghc continue`, which takes no command from a file.
    pub(super) fn flags(&self) -> String {
        let typed = self.commands().iter().filter(|_| self.contract.checks.source == "--verify");
        typed.flat_map(|command| [" --verify ".into(), shell_words::quote(command)]).collect()
    }

    pub(super) fn listed(&self) -> String {
        self.commands().iter().map(|command| format!("`{command}`")).collect::<Vec<_>>().join(", ")
    }

    /// Runs the checks and has the work judged.
    pub(super) fn judge(&mut self, hook: &Hook, mode: &Mode, answer: &str) -> Result<(Round, Report)> {
        let (check_target, contract) = (check_target(hook), &self.contract);
        let check_run = contract.examine(&check_target)?;
        for result in &check_run.report.0 {
            hook.trace(
                "check",
                json!({ "command": result.command, "passed": result.passed, "exit_code": result.exit_code }),
            );
        }
        let (name, round, task, said) =
            (&mode.name, mode.round, mode.short_task(), reply::without_marks(answer));
        let passes = contract.passes(&check_target, &check_run)?;
        let claims_done =
            reply::promise(answer).is_some() || passes && (name != "ralph" || self.judge_state.warned);
        let asked = if mode.task.is_empty() { &task } else { &mode.task };
        let run = InSession { context: &hook.context, session: &hook.session.to_string(), mode: name };
        let expected = if name == "ultraqa" { Expected::PassingChecks } else { Expected::Changes };
        let claim = Claim { task: &run.amend(asked)?, answer: &said, expected };
        let reviewer = &mut |question: &str| {
            hook.progress("a reviewer reads the work");
            review::ask(&hook.context, question)
        };
        let ruling = contract.judge(
            &check_target,
            &check_run,
            claims_done.then_some(&claim),
            &mut self.judge_state,
            reviewer,
        )?;
        hook.trace(
            "round",
            json!({ "mode": name, "round": round, "passed": passes && !self.judge_state.warned }),
        );
        let round = match ruling {
            Ruling::Done(evidence) => Round::Done(evidence),
            Ruling::Stop(halt) => Round::Stop(halt.into()),
            Ruling::Again(Feedback { cause: Cause::NotClaimed, .. }) => {
                Round::Again(prompt!("hooks/round-undeclared", mode = name, round = round, task = task))
            }
            Ruling::Again(Feedback { cause, remarks, .. }) => {
                let remarks = if cause == Cause::ChecksFail { String::new() } else { remarks };
                let feedback = format!("{}\n\n{remarks}", check_run.report.feedback());
                Round::Again(prompt!(
                    "hooks/round-failed",
                    mode = name,
                    round = round,
                    feedback = feedback.trim(),
                    task = task
                ))
            }
        };
        Ok((round, check_run.report))
    }
}

fn check_target<'h>(hook: &'h Hook) -> Checkout<'h> {
    let (env, checkout) = (&hook.context.env, &hook.context.project.checkout);
    let store =
        SessionState::dir(env, hook.session).join(text::digest(checkout.as_os_str().as_encoded_bytes()));
    let mut check_target = Checkout::new(&hook.context, &store);
    let shown = Cell::new(Instant::now());
    check_target.on_progress = Box::new(move |command, line| match line {
        Some(_) if shown.get().elapsed() < PROGRESS_PAUSE => {}
        _ => {
            shown.set(Instant::now());
            let line = line.map(|line| format!(": {line}")).unwrap_or_default();
            hook.progress(&format!("running `{}`{line}", text::one_line(command, 200)));
        }
    });
    check_target
}
