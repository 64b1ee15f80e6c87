//! A run and its events in words.

use std::time::Duration;

use super::{Record, RunEvent, Spent, StopReason, Summary};
use crate::sys::{text, time};
use crate::verify::{CheckResult, Evidence};

const SHOWN_LINES: usize = 15;
const NAMED_TESTS: usize = 5;
/// A longer command would push a round's line past 80 columns.
const NAMED_CHECK_WIDTH: usize = 12;

impl RunEvent {
    /// Its lines for a person, if it has any. `verbose` adds each tool call and each failure's output.
    pub fn line(&self, verbose: bool) -> Option<String> {
        Some(match self {
            Self::Start { run, mode, task, resumed, budget } => {
                // A team goes by its name, which this event lacks.
                let run = if mode == "team" { mode } else { run };
                format!(
                    "{run}{}: {} ({budget})",
                    if *resumed { " resumed" } else { "" },
                    text::one_line(task, 100)
                )
            }
            Self::Checks { commands, .. } if commands.is_empty() => {
                "no check was found; name one with --verify CMD".to_owned()
            }
            Self::Checks { commands, source, sources, note } => {
                let line =
                    |(at, command)| format!("check ({}): {command}", sources.get(at).unwrap_or(source));
                commands.iter().enumerate().map(line).chain(note.clone()).collect::<Vec<_>>().join("\n")
            }
            Self::Phase { name } => format!("» {name}"),
            Self::Baseline { checks } => first_failures(checks, verbose)?,
            Self::Review { role, approved, findings, .. } if verbose => format!(
                "  the {role} {}\n{}",
                if *approved { "approves" } else { "objects" },
                indented(findings)
            )
            .trim_end()
            .to_owned(),
            Self::Turn { role, model, model_reason } if verbose => {
                format!("  {role} on {model}: {model_reason}")
            }
            Self::Tool { name, detail } if verbose => format!("  {name} {detail}"),
            Self::Reply { text } if verbose => indented(text),
            Self::Waiting { seconds_left, seconds, is_outage } if seconds_left == seconds => {
                format!(
                    "{}: trying again in {}",
                    hindrance(*is_outage),
                    time::brief(Duration::from_secs(*seconds))
                )
            }
            Self::Notice { message } => message.clone(),
            Self::RoundEnd { round, checks, files_changed, credits, seconds, remark } => {
                let files = files_changed
                    .map(|files| format!("{} changed", text::count(files, "file")))
                    .unwrap_or_default();
                let time = time::brief(Duration::try_from_secs_f64(*seconds).unwrap_or_default());
                let parts =
                    [verdict(checks), text::one_line(remark, 100), files, spent_credits(*credits), time];
                let failures = checks
                    .iter()
                    .filter(|check| verbose && check.blocks())
                    .map(|check| indented(&check.output));
                let line = format!("round {round}: {}", joined(parts));
                failures.chain([line]).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
            }
            Self::End(summary) => {
                let warnings = summary.warnings.iter().map(|warning| format!("warning: {warning}"));
                [conclusion(summary)].into_iter().chain(warnings).collect::<Vec<_>>().join("\n")
            }
            Self::Attempt { attempt, event } => format!(
                "attempt {attempt}: {}",
                match &**event {
                    Self::End(summary) if summary.stop_reason == StopReason::Done => "accepted".to_owned(),
                    Self::End(summary) => format!(
                        "stopped as {}: {}",
                        summary.stop_reason,
                        text::one_line(summary.detail.lines().next().unwrap_or_default(), 200)
                    ),
                    // They all begin alike.
                    Self::Baseline { .. } if *attempt > 1 => return None,
                    other => other.line(verbose)?,
                }
            ),
            _ => return self.task_line(verbose),
        })
    }

    fn task_line(&self, verbose: bool) -> Option<String> {
        let short = |text: &str| text::one_line(text.lines().next().unwrap_or_default(), 200);
        Some(match self {
            Self::TaskStart { task_id, worker, subject } => {
                format!("{worker} took task {task_id}: {}", short(subject))
            }
            Self::Activity { worker, activity, .. } if verbose => format!("{worker}: {activity}"),
            Self::TaskConflict { task_id, worker, files } => {
                format!("task {task_id} conflicts in {}, and {worker} resolves it", short(files))
            }
            Self::TaskRetry { task_id, worker, attempts, reason } => {
                format!("task {task_id} goes back to {worker} after try {attempts}: {}", short(reason))
            }
            Self::TaskCompleted { task_id, commit: Some(commit), .. } => {
                format!("task {task_id} is merged as {}", text::head(commit, 7))
            }
            Self::TaskCompleted { task_id, .. } => format!("task {task_id} is completed"),
            Self::TaskFailed { task_id, reason, .. } => format!("task {task_id} failed: {}", short(reason)),
            Self::TaskReleased { task_id, worker } => format!("{worker} stopped working on task {task_id}"),
            _ => return None,
        })
    }

    /// What is going on now, for a line that is replaced.
    pub(crate) fn activity(&self) -> Option<String> {
        Some(match self {
            Self::Turn { role, model, .. } => format!("{role} on {model}"),
            Self::Phase { name } => name.clone(),
            Self::Tool { name, detail } => format!("{name} {detail}"),
            Self::CheckStart { command } => format!("checking {command}"),
            Self::CheckOutput { command, line } => {
                format!("checking {}: {line}", text::one_line(command, 24))
            }
            Self::Waiting { seconds_left, is_outage, .. } => {
                format!("{}, trying again in {seconds_left}s", hindrance(*is_outage))
            }
            _ => return None,
        })
    }
}

impl Record {
    /// On one line.
    pub(crate) fn details(&self) -> String {
        if self.is_ask() {
            return joined([self.title(), text::one_line(&self.task, 60)]);
        }
        let unsaved =
            if self.is_live() { time::age(self.updated_at, jiff::Timestamp::now()) } else { Duration::ZERO };
        joined([
            self.title(),
            self.name.clone().filter(|name| name != self.handle()).unwrap_or_default(),
            iterations(&self.mode, &self.spent),
            spent_credits(self.spent.usage.credits),
            time::brief(self.spent.time() + unsaved),
            text::one_line(&self.task, 60),
        ])
    }
}

pub(super) fn hindrance(is_outage: bool) -> &'static str {
    if is_outage { "the model is unreachable" } else { "rate limited" }
}

fn first_failures(checks: &[CheckResult], verbose: bool) -> Option<String> {
    let named = |check: &CheckResult| {
        let failed = check.tests.filter(|tests| tests.failed > 0)?;
        let more = failed.failed - check.failing.len().min(NAMED_TESTS);
        let names = text::listed(&check.failing[..check.failing.len().min(NAMED_TESTS)], NAMED_TESTS);
        Some(format!(
            "at the start, {failed}: {names}{}",
            if more > 0 { format!(" and {more} more") } else { String::new() }
        ))
    };
    let shown = |check: &CheckResult| {
        verbose.then(|| format!("at the start, `{}` fails:\n{}", check.command, indented(&check.output)))
    };
    let lines = checks
        .iter()
        .filter(|check| check.blocks())
        .flat_map(|check| [shown(check), named(check)])
        .flatten()
        .chain(excused(checks));
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|lines| !lines.is_empty())
}

/// A line for each check that blocks nothing, and one with the way to require them.
fn excused(checks: &[CheckResult]) -> Vec<String> {
    let line = |check: &CheckResult| format!("not required: `{}` {}", check.command, check.excuse());
    let mut lines: Vec<_> = checks.iter().filter(|check| check.excused).map(line).collect();
    let usable = || checks.iter().filter(|check| check.exit_code.is_some());
    if usable().any(|check| check.excused) {
        let flags = shell_words::join(usable().flat_map(|check| ["--verify", &check.command]));
        lines.push(format!("to require what fails, use {flags}"));
    }
    if checks.iter().any(|check| check.excused && check.exit_code.is_none() && !check.timed_out) {
        lines.push("to require what can't run, install it and start again".to_owned());
    }
    lines
}

/// The end of a text, set off from omghc's own lines.
fn indented(text: &str) -> String {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let end = lines[lines.len().saturating_sub(SHOWN_LINES)..].iter();
    end.map(|line| format!("  │ {}", text::head(line, 400))).collect::<Vec<_>>().join("\n")
}

fn verdict(checks: &[CheckResult]) -> String {
    match checks.iter().find(|check| check.blocks()) {
        None if checks.is_empty() => String::new(),
        None => "checks pass".to_owned(),
        Some(CheckResult { tests: Some(tests), .. }) if tests.failed > 0 => tests.to_string(),
        Some(check) => {
            let is_named = checks.len() > 1 || check.command.len() <= NAMED_CHECK_WIDTH;
            let name = if is_named { text::one_line(&check.command, 40) } else { "check".to_owned() };
            format!("{name} {}", if check.timed_out { "timed out" } else { "fails" })
        }
    }
}

/// Empty where the provider reports none.
fn spent_credits(credits: f64) -> String {
    if credits > 0.0 { format!("{credits:.1} credits") } else { String::new() }
}

fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// A team's budget counts its workers' turns.
fn iterations(mode: &str, spent: &Spent) -> String {
    text::count(spent.iterations as usize, if ["team", "task"].contains(&mode) { "turn" } else { "round" })
}

fn conclusion(
    Summary {
        run, team, mode, stop_reason, detail, hint, spent, evidence, commit, branch, pull_request, ..
    }: &Summary,
) -> String {
    let rounds = if spent.iterations == 0 { String::new() } else { iterations(mode, spent) };
    let title = team.as_ref().map_or(run.clone(), |team| format!("team {team}"));
    let totals = joined([title, rounds, spent_credits(spent.usage.credits), time::brief(spent.time())]);
    let places = [
        ("commit", commit.as_deref().map(|commit| text::head(commit, 12))),
        ("branch", branch.as_deref()),
        ("pull request", pull_request.as_deref()),
    ];
    let places = places.into_iter().filter_map(|(what, place)| Some(format!("{what}: {}", place?)));
    let totals = places.chain([totals]).collect::<Vec<_>>().join("\n");
    let command = match team {
        Some(team) => format!("omghc team resume {team}"),
        None => format!("omghc continue {run}"),
    };
    let resume = match stop_reason {
        StopReason::Done => {
            let lines = evidence.iter().flat_map(Evidence::lines);
            let revise =
                if team.is_some() { String::new() } else { format!(", and `{command} \"…\"` revises it") };
            let next = branch.as_ref().map(|_| format!("next: `omghc merge {run}` merges it{revise}"));
            return evidence
                .iter()
                .map(Evidence::strength)
                .chain([format!("done: {detail}")])
                .chain(lines)
                .chain([totals])
                .chain(next)
                .collect::<Vec<_>>()
                .join("\n");
        }
        StopReason::MaxIterations => format!("`{command} --max-iterations {}` goes on", spent.iterations * 2),
        StopReason::Timeout => format!("`{command} --timeout TIME` resumes it with a higher limit"),
        StopReason::MaxCredits => format!("`{command} --max-credits N` resumes it with a higher limit"),
        _ if team.is_some() => format!("`{command}` goes on"),
        StopReason::NeedsReview if branch.is_some() => {
            format!("read `omghc diff {run}`, and accept it with `{command} --allow-test-changes`")
        }
        StopReason::NeedsReview => {
            format!("read `omghc diff {run}`, then `{command} --allow-test-changes` or `omghc undo {run}`")
        }
        StopReason::Stalled => {
            format!("read `omghc logs {run}`, advise with `omghc tell {run} \"…\"`, then `{command}`")
        }
        StopReason::Blocked | StopReason::NeedsInput => {
            format!("answer with `omghc tell {run} \"…\"`, then `{command}`")
        }
        _ => format!("`{command}` resumes it"),
    };
    let next = match hint {
        Some(hint) if hint.contains(&command) => hint.clone(),
        Some(hint) => format!("{hint}; {resume}"),
        None => resume,
    };
    format!("stopped as {stop_reason}: {detail}\n{totals}\nnext: {next}")
}
