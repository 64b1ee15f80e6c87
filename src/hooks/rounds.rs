//! The checks of an in-session `$ralph` or `$ultraqa`.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Hook;
use super::mode::Mode;
use super::state::State;
use crate::catalog::prompt;
use crate::run::{Checks, Guard, Purpose, Snapshots};
use crate::sys::{Error, Result, text};

const FLAGS: [&str; 3] = ["verify", "protect", "max-iterations"];
const ULTRAQA_ROUNDS: u32 = 5;

/// Fixed at the start, so that the agent can't change what it is held to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Rounds {
    checks: Checks,
    guard: Guard,
    /// The tree at the start.
    baseline: Option<String>,
    pub(super) limit: u32,
}

impl Rounds {
    /// Reads the flags, and gives the task. Inside the task, an unknown flag is one of its words.
    pub(super) fn plan(hook: &mut Hook, mode: &str, mut words: &str) -> Result<(Self, String)> {
        let (mut verify, mut protect, mut task) = (Vec::new(), Vec::new(), String::new());
        let mut limit =
            if mode == "ultraqa" { ULTRAQA_ROUNDS } else { hook.context.settings.run.max_iterations };
        while let Some(piece) = words.split_inclusive(char::is_whitespace).next() {
            let flagged = words.strip_prefix("--");
            let flagged =
                flagged.map(|flagged| flagged.split_once(['=', ' ', '\n']).unwrap_or((flagged, "")));
            let is_flag = |(flag, _): &(&str, _)| task.is_empty() || text::nearest(flag, FLAGS).is_some();
            let Some((flag, rest)) = flagged.filter(is_flag) else {
                task += piece;
                words = &words[piece.len()..];
                continue;
            };
            if flag.is_empty() {
                task += rest;
                break;
            }
            let (value, rest) = first_word(rest);
            let wrong = |problem| {
                Error::usage(format!("--{flag} {problem}")).with_hint(format!(
                    "inside Copilot, ${mode} takes --verify CMD, --protect GLOB and --max-iterations N; `omghc {mode}` takes more"
                ))
            };
            match flag {
                "verify" | "protect" if value.is_empty() => return Err(wrong("needs a value")),
                "verify" => verify.push(value),
                "protect" => protect.push(value),
                "max-iterations" => {
                    limit = value
                        .parse()
                        .ok()
                        .filter(|limit| *limit > 0)
                        .ok_or_else(|| wrong("needs a number above 0"))?;
                }
                _ => return Err(wrong("is not known here")),
            }
            words = rest;
        }
        let checks = Checks::resolve(&hook.context, &verify, Purpose::Test);
        if mode == "ultraqa" && checks.is_empty() {
            return Err(Error::usage("$ultraqa found no check to run in this project")
                .with_hint("name one: `$ultraqa --verify 'CMD'`"));
        }
        if mode == "ralph" && task.trim().is_empty() && !hook.context.project.dir().join("prd.json").exists()
        {
            return Err(
                Error::usage("$ralph needs a task").with_hint("for example: $ralph fix the failing tests")
            );
        }
        let guard = Guard::new(&hook.context, &checks, &protect)?;
        for warning in crate::run::unmatched_globs(&hook.context, &protect)? {
            hook.progress(&warning);
        }
        let taken = snapshots(hook).take();
        Ok((Self { checks, guard, baseline: hook.attempt(taken), limit }, task))
    }

    pub(super) fn commands(&self) -> &[String] {
        &self.checks.commands
    }

    /// For `omghc continue`, which takes no command from a file.
    pub(super) fn flags(&self) -> String {
        let typed = self.commands().iter().filter(|_| self.checks.source == "--verify");
        typed.flat_map(|command| [" --verify ".into(), shell_words::quote(command)]).collect()
    }

    pub(super) fn listed(&self) -> String {
        self.commands().iter().map(|command| format!("`{command}`")).collect::<Vec<_>>().join(", ")
    }

    /// Runs the checks, and says why the agent must go on, if it must.
    pub(super) fn judge(&self, hook: &mut Hook, mode: &Mode, declared_done: bool) -> Result<Option<String>> {
        let context = &hook.context;
        let on_start = |command: &str| hook.progress(&format!("running `{}`", text::one_line(command, 200)));
        let report =
            self.checks.run(&context.env, &context.project.checkout, None, &context.cancel, &on_start)?;
        for result in &report.0 {
            hook.trace(
                "check",
                json!({ "command": result.command, "passed": result.passed, "exit_code": result.exit_code }),
            );
        }
        let violations = self.violations(hook);
        let violations = hook.attempt(violations).filter(|found| !found.is_empty());
        let failures = (!report.passed()).then(|| report.feedback());
        let feedback: Vec<_> =
            failures.into_iter().chain(violations.as_deref().map(Guard::feedback)).collect();
        let (name, round, task) = (&mode.name, mode.round, mode.short_task());
        hook.trace("round", json!({ "mode": name, "round": round, "passed": feedback.is_empty() }));
        Ok(if feedback.is_empty() {
            (name == "ralph" && !declared_done)
                .then(|| prompt!("hooks/round-undeclared", mode = name, round = round, task = task))
        } else {
            Some(prompt!(
                "hooks/round-failed",
                mode = name,
                round = round,
                feedback = feedback.join("\n\n"),
                task = task
            ))
        })
    }

    fn violations(&self, hook: &Hook) -> Result<Vec<String>> {
        let Some(baseline) = &self.baseline else { return Ok(Vec::new()) };
        let snapshots = snapshots(hook);
        self.guard.violations(&snapshots, baseline, &snapshots.take()?)
    }
}

fn snapshots(hook: &Hook) -> Snapshots {
    let (env, checkout) = (&hook.context.env, &hook.context.project.checkout);
    let store = State::dir(env, hook.session).join(text::digest(checkout.as_os_str().as_encoded_bytes()));
    Snapshots::new(env, checkout, &store)
}

/// One word, perhaps in quotes, and the text after it. That text is prose, so it is not split.
pub(super) fn first_word(text: &str) -> (String, &str) {
    let text = text.trim_start();
    let quote = text.chars().next().filter(|first| "'\"".contains(*first));
    let quoted = quote.and_then(|quote| text[1..].split_once(quote));
    let (word, rest) = quoted.or_else(|| text.split_once(char::is_whitespace)).unwrap_or((text, ""));
    (word.to_owned(), rest.trim_start())
}

/// Without the quotes around the whole of it, which people type from habit.
pub(super) fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let inner = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote));
    inner('"').or_else(|| inner('\'')).unwrap_or(text)
}
