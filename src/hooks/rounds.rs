//! The checks of an in-session `$ralph` or `$ultraqa`.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Hook;
use super::mode::Mode;
use super::state::State;
use crate::catalog::prompt;
use crate::copilot::reply;
use crate::verify::{
    self, Amendment, Checkout, Claim, Contract, Evidence, Halt, Handover, Purpose, Ruling, Site, Standing,
    review,
};

use crate::sys::{Error, Result, text};

const FLAGS: [&str; 3] = ["verify", "protect", "max-iterations"];
const ULTRAQA_ROUNDS: u32 = 5;

/// Fixed at the start, so that the agent can't change what it is held to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Rounds {
    #[serde(flatten)]
    contract: Contract,
    #[serde(default)]
    standing: Standing,
    pub(super) limit: u32,
}

/// What a stop means for the mode.
pub(super) enum Round {
    Done(Box<Evidence>),
    /// With what to tell the agent.
    Again(String),
    /// With the cause, and what the user should see of it.
    Stop(&'static str, String),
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
        let terms = Amendment { verify, protect, ..Amendment::default() };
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
        let first = contract.pin_in_session(&mut site(hook))?;
        if let Some(report) = first.filter(|report| !report.passed()) {
            hook.progress(&format!("at the start, {}", text::one_line(&report.account(), 300)));
            hook.reply.context.push(text::abridge(&report.feedback(), 4000));
        }
        Ok((Self { contract, standing: Standing::default(), limit }, task))
    }

    pub(super) fn rules(&self) -> String {
        self.contract.rules()
    }

    /// Keeps the contract for the run that `omghc continue` starts.
    pub(super) fn hand_over(&self, hook: &Hook, mode: &str) -> Result<()> {
        Handover::of(&hook.context, &hook.session.to_string(), mode).leave(&self.contract, site(hook).store())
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
    pub(super) fn judge(&mut self, hook: &Hook, mode: &Mode, answer: &str) -> Result<Round> {
        let (site, contract) = (site(hook), &self.contract);
        let trial = contract.examine(&site)?;
        for result in &trial.report.0 {
            hook.trace(
                "check",
                json!({ "command": result.command, "passed": result.passed, "exit_code": result.exit_code }),
            );
        }
        let (name, round, task, said) =
            (&mode.name, mode.round, mode.short_task(), reply::without_marks(answer));
        let passes = contract.passes(&site, &trial)?;
        let claims_done =
            reply::promise(answer).is_some() || passes && (name != "ralph" || self.standing.warned);
        let claim = claims_done.then_some(Claim { task: &task, answer: &said });
        let ruling = contract.judge(&site, &trial, claim.as_ref(), &mut self.standing, &mut |question| {
            review::ask(&hook.context, question)
        })?;
        hook.trace(
            "round",
            json!({ "mode": name, "round": round, "passed": passes && !self.standing.warned }),
        );
        Ok(match ruling {
            Ruling::Done(evidence) => Round::Done(evidence),
            Ruling::Stop(Halt::NeedsReview(detail)) => {
                Round::Stop("it needs your review, and `--allow-test-changes` accepts it", detail)
            }
            Ruling::Stop(Halt::Stalled(detail, hint)) => {
                Round::Stop("it has stalled", format!("{detail}\n{}", hint.unwrap_or_default()))
            }
            Ruling::Again { .. } if passes && !self.standing.warned => {
                Round::Again(prompt!("hooks/round-undeclared", mode = name, round = round, task = task))
            }
            Ruling::Again { remarks, .. } => {
                let remarks = if self.standing.warned { remarks } else { String::new() };
                let feedback = format!("{}\n\n{remarks}", trial.report.feedback());
                Round::Again(prompt!(
                    "hooks/round-failed",
                    mode = name,
                    round = round,
                    feedback = feedback.trim(),
                    task = task
                ))
            }
        })
    }
}

fn site<'h>(hook: &'h Hook) -> Checkout<'h> {
    let (env, checkout) = (&hook.context.env, &hook.context.project.checkout);
    let store = State::dir(env, hook.session).join(text::digest(checkout.as_os_str().as_encoded_bytes()));
    let mut site = Checkout::new(&hook.context, &store);
    site.on_start = Box::new(|command| hook.progress(&format!("running `{}`", text::one_line(command, 200))));
    site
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
