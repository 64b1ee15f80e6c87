//! What Copilot says when a call fails, as a cause and a next step.

use std::process::ExitStatus;

use serde_json::Value;

use crate::sys::{Error, ErrorKind};

const OUTAGE_WORDS: [&str; 5] = ["could not connect", "connection", "timed out", "error: 50", "error: 52"];

const NO_SANDBOX_WORDS: &str = "sandboxing is enabled but not supported";

/// Known by its words, in an event or on stderr.
struct Known {
    words: &'static [&'static str],
    kind: ErrorKind,
    cause: &'static str,
    hint: &'static str,
}

const KNOWN: [Known; 8] = [
    Known {
        words: &[NO_SANDBOX_WORDS],
        kind: ErrorKind::Policy,
        cause: "Copilot's sandbox can't run here",
        hint: "`--no-sandbox` runs the work with all your rights",
    },
    Known {
        words: &["classic personal access token"],
        kind: ErrorKind::Login,
        cause: "Copilot takes no classic token",
        hint: "unset the variable that holds the `ghp_` token and run `copilot login`, or use a fine-grained token",
    },
    Known {
        words: &["token found but could not be validated"],
        kind: ErrorKind::Network,
        cause: "GitHub can't be reached to check the login",
        hint: "check the network, proxy or VPN; if those work, run `copilot login`",
    },
    Known {
        words: &["trial paused", "trials have been temporarily paused"],
        kind: ErrorKind::Quota,
        cause: "the Copilot trial is paused",
        hint: "choose a plan, paid or free, in GitHub's Copilot settings",
    },
    Known {
        words: &["user_weekly_rate_limited"],
        kind: ErrorKind::Quota,
        cause: "the weekly limit is reached",
        hint: "wait until it resets, or try another model with `-m auto`",
    },
    Known {
        words: &["billing_not_configured"],
        kind: ErrorKind::Quota,
        cause: "billing is not set up",
        hint: "choose who pays for Copilot, in GitHub's billing settings",
    },
    Known {
        words: &["[policy]", "access denied by policy"],
        kind: ErrorKind::Policy,
        cause: "a policy forbids this call",
        hint: "ask your organization's administrator to allow Copilot CLI and this model",
    },
    Known {
        words: &[
            "[context_limit]",
            "context_length_exceeded",
            "maximum context length",
            "prompt is too long",
            "model_max_prompt_tokens_exceeded",
        ],
        kind: ErrorKind::ContextFull,
        cause: "the model's context is full",
        hint: "send less, or try a model with a larger context",
    },
];

fn known(said: &str, message: &str) -> Option<Error> {
    let known = KNOWN.iter().find(|known| known.words.iter().any(|words| said.contains(words)))?;
    Some(Error::new(known.kind, format!("{}: {message}", known.cause)).with_hint(known.hint))
}

fn lacks_model(said: &str) -> bool {
    let lacks = ["not found", "not supported", "not available", "no supported model", "to enable this model"];
    said.contains("model") && (names_effort(said) || lacks.iter().any(|words| said.contains(words)))
}

fn names_effort(said: &str) -> bool {
    ["reasoning effort", "reasoning_effort"].iter().any(|words| said.contains(words))
}

pub(super) fn lacks_sandbox(error: &Error) -> bool {
    error.to_string().to_lowercase().contains(NO_SANDBOX_WORDS)
}

pub(super) fn refuses_effort(error: &Error) -> bool {
    error.kind() == ErrorKind::ModelUnavailable && names_effort(&error.to_string().to_lowercase())
}

pub(super) fn model_error(data: &Value) -> Error {
    let message = data["message"].as_str().unwrap_or("the model call failed").trim();
    let said = message.to_lowercase();
    let [kind, code] = ["errorType", "errorCode"].map(|name| data[name].as_str().unwrap_or_default());
    if let Some(error) = known(&format!("[{kind}] {code} {said}"), message) {
        return error;
    }
    match (kind, data["statusCode"].as_u64()) {
        ("quota", _) | (_, Some(402)) => {
            Error::new(ErrorKind::Quota, format!("the quota is spent: {message}"))
                .with_hint("check your plan's usage, or use another provider")
        }
        ("authentication" | "authorization", _) => login_error(message),
        ("rate_limit", _) => Error::new(ErrorKind::RateLimit, format!("rate limited: {message}"))
            .with_hint("wait a minute and try again"),
        (_, None | Some(400 | 404)) if lacks_model(&said) => unavailable_model(message),
        _ if said.starts_with("no response was returned") => empty_answer(),
        (_, status)
            if status.map_or_else(
                || OUTAGE_WORDS.iter().any(|words| said.contains(words)),
                |status| status >= 500,
            ) =>
        {
            Error::new(ErrorKind::Outage, message)
                .with_hint("try again later; `omghc doctor` checks the set-up")
        }
        _ => Error::new(ErrorKind::Model, message).with_hint("try again; `omghc doctor` checks the set-up"),
    }
}

/// Faults before the first model call go to stderr, with no event.
pub(super) fn start_error(stderr: &str, status: ExitStatus, finished: bool) -> Error {
    // A plugin's warning can come first.
    let lines: Vec<_> = stderr.lines().filter(|line| !line.starts_with("Warning:")).collect();
    let first = lines.iter().position(|line| line.starts_with("Error: ")).unwrap_or(0);
    let whole = lines[first..].join("\n");
    let message = whole.trim().trim_start_matches("Error: ");
    let said = message.to_lowercase();
    if let Some(error) = known(&said, message.lines().next().unwrap_or_default()) {
        error
    } else if said.contains("authentication") {
        login_error(message.lines().next().unwrap_or_default())
    } else if lacks_model(&said) {
        unavailable_model(message)
    } else if said.contains("nothing to compact") {
        Error::usage("the session has nothing to compact")
    } else if said.contains("could not be loaded") || (said.is_empty() && !finished) {
        Error::new(ErrorKind::SessionCorrupt, format!("Copilot could not load the session ({status})"))
            .with_hint("start a fresh one with `--new`; `omghc doctor` checks the set-up")
    } else {
        Error::new(ErrorKind::Model, format!("Copilot failed ({status}): {message}"))
            .with_hint("`omghc doctor` checks the set-up")
    }
}

fn login_error(message: &str) -> Error {
    Error::new(ErrorKind::Login, format!("Copilot is not logged in: {message}"))
        .with_hint("run `copilot login`, or check your provider's key")
}

fn unavailable_model(message: &str) -> Error {
    Error::new(ErrorKind::ModelUnavailable, message)
        .with_hint("name another with `-m`, or set one with `__ --set-model ID`")
}

/// For a Copilot that has ended well, without an answer.
pub(super) fn no_answer(stderr: &str) -> Error {
    if stderr.is_empty() {
        return empty_answer();
    }
    known(&stderr.to_lowercase(), stderr).unwrap_or_else(|| {
        Error::new(ErrorKind::EmptyAnswer, format!("Copilot ended with no answer, and said: {stderr}"))
            .with_hint("ask again; `omghc doctor` checks the set-up")
    })
}

fn empty_answer() -> Error {
    Error::new(ErrorKind::EmptyAnswer, "the model gave an empty answer")
        .with_hint("ask again, or try another model with `-m`")
}
