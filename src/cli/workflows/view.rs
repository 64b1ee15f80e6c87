//! A run's events as a person sees them: one line a round, and a summary.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, OnceLock, PoisonError, mpsc};
use std::time::Duration;

use indicatif::ProgressBar;

use crate::cli::{self, Exit, asking, output};
use crate::run::{Run, RunEvent, Spent, StopReason, Summary};
use crate::sys::{Cancel, Result, text, time};
use crate::verify::{CheckResult, Evidence};
use crate::workflow::{AskUser, Flow};

const SHOWN_LINES: usize = 15;
const NAMED_TESTS: usize = 5;
/// A longer command would push a round's line past 80 columns.
const NAMED_CHECK_WIDTH: usize = 12;

pub(super) struct View {
    json: bool,
    verbose: bool,
    /// It is shown from the first event on.
    spinner: OnceLock<ProgressBar>,
    /// What the live line starts with.
    place: Mutex<String>,
}

impl View {
    pub(super) fn new(json: bool, verbose: bool) -> Self {
        Self { json, verbose, spinner: OnceLock::new(), place: Mutex::default() }
    }

    /// Works on a run whose events come to [`View::show`], until it ends.
    pub(super) fn drive(&self, run: Run<'_>) -> Result<Exit> {
        cli::cancel_on_signal(run.context);
        let ask =
            |question: &str, cancel: &Cancel| self.spinner().suspend(|| ask_at_terminal(question, cancel));
        let ask_user = io::stdin().is_terminal().then_some::<AskUser>(&ask);
        Ok(Flow::drive(run, ask_user)?.stop_reason.into())
    }

    fn spinner(&self) -> &ProgressBar {
        self.spinner.get_or_init(|| if self.json { ProgressBar::hidden() } else { output::spinner() })
    }

    pub(super) fn show(&self, event: &RunEvent) {
        if self.json {
            return output::json(event);
        }
        let spinner = self.spinner();
        if let Some(activity) = self.activity(event) {
            spinner.set_message(text::one_line(&activity, 200));
        }
        match event {
            RunEvent::Answer { text } if !text.is_empty() => spinner.suspend(|| asking::show_markdown(text)),
            RunEvent::End(_) => spinner.finish_and_clear(),
            _ => {}
        }
        if let Some(line) = describe(event, self.verbose) {
            spinner.suspend(|| {
                if matches!(event, RunEvent::End(_) | RunEvent::RoundEnd { .. }) {
                    eprint_line(&line);
                } else {
                    output::note(line);
                }
            });
        }
    }

    fn activity(&self, event: &RunEvent) -> Option<String> {
        let mut place = self.place.lock().unwrap_or_else(PoisonError::into_inner);
        let doing = match event {
            RunEvent::RoundStart { round } => {
                *place = format!("round {round}: ");
                String::new()
            }
            RunEvent::RoundEnd { .. } => {
                place.clear();
                String::new()
            }
            RunEvent::Turn { role, model, .. } => format!("{role} on {model}"),
            RunEvent::Tool { name, detail } => format!("{name} {detail}"),
            RunEvent::CheckStart { command } => format!("checking {command}"),
            RunEvent::Waiting { seconds_left, .. } => {
                format!("rate limited, trying again in {seconds_left}s")
            }
            _ => return None,
        };
        Some(format!("{place}{doing}"))
    }
}

fn eprint_line(line: &str) {
    let _ = io::Write::write_all(&mut io::stderr(), format!("{}\n", text::printable(line)).as_bytes());
}

/// An event's lasting line, if it has one.
pub(in crate::cli) fn describe(event: &RunEvent, verbose: bool) -> Option<String> {
    Some(match event {
        RunEvent::Start { run, task, resumed, budget, .. } => {
            format!(
                "{run}{}: {} ({budget})",
                if *resumed { " resumed" } else { "" },
                text::one_line(task, 100)
            )
        }
        RunEvent::Checks { commands, .. } if commands.is_empty() => {
            "no check was found; name one with --verify CMD".to_owned()
        }
        RunEvent::Checks { commands, source } => commands
            .iter()
            .map(|command| format!("check ({source}): {command}"))
            .collect::<Vec<_>>()
            .join("\n"),
        RunEvent::Phase { name } => format!("» {name}"),
        RunEvent::Baseline { checks } => {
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
                verbose
                    .then(|| format!("at the start, `{}` fails:\n{}", check.command, indented(&check.output)))
            };
            let lines = checks
                .iter()
                .filter(|check| !check.passed)
                .flat_map(|check| [shown(check), named(check)])
                .flatten();
            Some(lines.collect::<Vec<_>>().join("\n")).filter(|lines| !lines.is_empty())?
        }
        RunEvent::Review { role, approved, findings } if verbose => {
            format!("  the {role} {}\n{}", if *approved { "approves" } else { "objects" }, indented(findings))
                .trim_end()
                .to_owned()
        }
        RunEvent::Turn { role, model, model_reason } if verbose => {
            format!("  {role} on {model}: {model_reason}")
        }
        RunEvent::Tool { name, detail } if verbose => format!("  {name} {detail}"),
        RunEvent::Reply { text } if verbose => indented(text),
        RunEvent::Waiting { seconds_left, seconds } if seconds_left == seconds => {
            format!("rate limited: trying again in {}", time::brief(Duration::from_secs(*seconds)))
        }
        RunEvent::Notice { message } => message.clone(),
        RunEvent::RoundEnd { round, checks, files_changed, credits, seconds, remark } => {
            let files = format!("{} changed", text::count(*files_changed, "file"));
            let time = time::brief(Duration::try_from_secs_f64(*seconds).unwrap_or_default());
            let parts = [verdict(checks), text::one_line(remark, 100), files, spent_credits(*credits), time];
            let failures =
                checks.iter().filter(|check| verbose && !check.passed).map(|check| indented(&check.output));
            let line = format!("round {round}: {}", joined(parts));
            failures.chain([line]).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
        }
        RunEvent::End(summary) => conclusion(summary),
        _ => return None,
    })
}

/// The end of a text, set off from omghc's own lines.
fn indented(text: &str) -> String {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let end = lines[lines.len().saturating_sub(SHOWN_LINES)..].iter();
    end.map(|line| format!("  │ {}", text::head(line, 400))).collect::<Vec<_>>().join("\n")
}

fn verdict(checks: &[CheckResult]) -> String {
    match checks.iter().find(|check| !check.passed) {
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
pub(super) fn spent_credits(credits: f64) -> String {
    if credits > 0.0 { format!("{credits:.1} credits") } else { String::new() }
}

pub(super) fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// A team's budget counts its workers' turns.
pub(super) fn iterations(mode: &str, spent: &Spent) -> String {
    text::count(spent.iterations as usize, if mode == "team" { "turn" } else { "round" })
}

pub(in crate::cli) fn done(detail: &str, evidence: Option<&Evidence>, totals: &str) -> String {
    let lines = evidence.map(Evidence::lines).unwrap_or_default();
    [format!("done: {detail}")]
        .into_iter()
        .chain(lines)
        .chain([totals.to_owned()])
        .collect::<Vec<_>>()
        .join("\n")
}

fn conclusion(Summary { run, mode, stop_reason, detail, hint, spent, evidence }: &Summary) -> String {
    let rounds = if spent.iterations == 0 { String::new() } else { iterations(mode, spent) };
    let totals = joined([run.clone(), rounds, spent_credits(spent.usage.credits), time::brief(spent.time())]);
    let resume = match stop_reason {
        StopReason::Done => return done(detail, evidence.as_ref(), &totals),
        StopReason::MaxIterations => {
            format!("`omghc continue --max-iterations {}` goes on", spent.iterations * 2)
        }
        StopReason::Timeout => "`omghc continue --timeout TIME` goes on with a larger total".to_owned(),
        StopReason::MaxCredits => "`omghc continue --max-credits N` goes on with a larger total".to_owned(),
        StopReason::NeedsReview => {
            "read `omghc diff`, then `omghc continue --allow-test-changes` or `omghc undo`".to_owned()
        }
        StopReason::Stalled => {
            "read `omghc logs`, advise with `omghc tell \"…\"`, then `omghc continue`".to_owned()
        }
        StopReason::Blocked | StopReason::NeedsInput => {
            "answer with `omghc tell \"…\"`, then `omghc continue`".to_owned()
        }
        _ => "`omghc continue` resumes it".to_owned(),
    };
    let next = match hint {
        Some(hint) if hint.contains("omghc continue") => hint.clone(),
        Some(hint) => format!("{hint}; {resume}"),
        None => resume,
    };
    format!("stopped as {stop_reason}: {detail}\n{totals}\nnext: {next}")
}

/// Reads on another thread, because a signal does not end a read.
fn ask_at_terminal(question: &str, cancel: &Cancel) -> Option<String> {
    let (sender, answer) = mpsc::channel();
    let question = format!("\n{question}\n(Enter alone ends the interview) > ");
    std::thread::spawn(move || sender.send(output::read_line(&question)));
    while cancel.check().is_ok() {
        if let Ok(answer) = answer.recv_timeout(Cancel::POLL) {
            return answer;
        }
    }
    None
}
