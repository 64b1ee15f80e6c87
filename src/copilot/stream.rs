//! Reads Copilot's JSON events, and judges the turn from them alone.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::ExitStatus;

use serde_json::Value;

use super::Event;
use crate::sys::{Error, ErrorKind, Result, text};

const OUTAGE_WORDS: [&str; 5] = ["could not connect", "connection", "timed out", "error: 50", "error: 52"];

#[derive(Debug, Default)]
pub(super) struct Stream {
    pub(super) answer: String,
    pub(super) model: Option<String>,
    pub(super) changed_files: Vec<PathBuf>,
    pub(super) denied_tools: Vec<String>,
    running_tools: HashMap<String, String>,
    error: Option<Error>,
    is_asking: bool,
    aborted: bool,
    finished: bool,
}

impl Stream {
    /// Lines and events that are not known are ignored.
    pub(super) fn read(&mut self, line: &[u8]) -> Option<Event> {
        let event: Value = serde_json::from_slice(line).ok()?;
        let data = &event["data"];
        let field = |name: &str| data[name].as_str().unwrap_or_default().to_owned();
        let from_main_agent = event["agentId"].is_null();
        match event["type"].as_str()? {
            "assistant.message_delta" if from_main_agent => return Some(Event::Delta(field("deltaContent"))),
            "assistant.message" if from_main_agent => {
                self.answer = field("content");
                self.model = data["model"].as_str().map(str::to_owned);
                // An error that the agent went on from did not end the turn.
                self.error = None;
                return (!self.answer.trim().is_empty()).then(|| Event::Message(self.answer.clone()));
            }
            "tool.execution_start" => {
                let names = ["command", "path", "pattern", "url", "description", "op", "skill", "intent"];
                let detail =
                    names.iter().find_map(|name| data["arguments"][name].as_str()).unwrap_or_default();
                self.running_tools.insert(field("toolCallId"), field("toolName"));
                return Some(Event::Tool { name: field("toolName"), detail: detail.to_owned() });
            }
            "tool.execution_complete" => {
                let name =
                    self.running_tools.remove(&field("toolCallId")).unwrap_or_else(|| "a tool".to_owned());
                if data["error"]["code"] == "denied" {
                    let reason = text::one_line(data["error"]["message"].as_str().unwrap_or_default(), 160);
                    self.denied_tools.push(name.clone());
                    return Some(Event::Notice(format!("{name} was denied: {reason}")));
                }
            }
            "assistant.turn_start" if from_main_agent => self.is_asking = true,
            "assistant.turn_end" if from_main_agent => self.is_asking = false,
            "session.warning" => return Some(Event::Notice(field("message"))),
            "session.error" if from_main_agent => self.error = Some(model_error(data)),
            "abort" if from_main_agent => self.aborted = true,
            "result" => {
                self.finished = true;
                let files = event["usage"]["codeChanges"]["filesModified"].as_array();
                self.changed_files =
                    files.into_iter().flatten().filter_map(Value::as_str).map(PathBuf::from).collect();
            }
            _ => {}
        }
        None
    }

    /// Whether only the model can be what Copilot is waiting for.
    pub(super) fn awaits_model(&self) -> bool {
        self.is_asking && self.running_tools.is_empty()
    }

    /// Copilot exits 0 after a signal, so its status proves nothing by itself.
    pub(super) fn verdict(&mut self, status: ExitStatus, stderr: &str) -> Result<()> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        if self.aborted || status.code().is_none_or(|code| code > 128) {
            return Err(Error::new(ErrorKind::Killed, "Copilot was killed before it finished")
                .with_hint("ask again: the session keeps what was done so far"));
        }
        if !status.success() {
            return Err(start_error(stderr.trim(), status, self.finished));
        }
        if !self.finished || self.answer.trim().is_empty() {
            return Err(empty_answer());
        }
        Ok(())
    }
}

fn model_error(data: &Value) -> Error {
    let message = data["message"].as_str().unwrap_or("the model call failed").trim();
    let said = message.to_lowercase();
    let lacks_model = said.contains("model")
        && ["not found", "not supported", "not available"].iter().any(|words| said.contains(words));
    match (data["errorType"].as_str().unwrap_or_default(), data["statusCode"].as_u64()) {
        ("quota", _) | (_, Some(402)) => {
            Error::new(ErrorKind::Quota, format!("the quota is spent: {message}"))
                .with_hint("check your plan's usage, or use another provider")
        }
        ("authentication" | "authorization", _) => login_error(message),
        ("rate_limit", _) => Error::new(ErrorKind::RateLimit, format!("rate limited: {message}"))
            .with_hint("wait a minute and try again"),
        (_, Some(400 | 404)) if lacks_model => unavailable_model(message),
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
fn start_error(stderr: &str, status: ExitStatus, finished: bool) -> Error {
    let message = stderr.strip_prefix("Error: ").unwrap_or(stderr);
    let said = message.to_lowercase();
    if said.contains("authentication") {
        login_error(message.lines().next().unwrap_or_default())
    } else if said.starts_with("model") && said.contains("not available") {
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

fn empty_answer() -> Error {
    Error::new(ErrorKind::EmptyAnswer, "the model gave an empty answer")
        .with_hint("ask again, or try another model with `-m`")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    const KNOWN: &str =
        r"assistant\.message(_delta)?|tool\.execution_(start|complete)|session\.(warning|error)|abort|result";

    fn any_json() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<i64>().prop_map(Value::from),
            r"denied|\PC{0,6}".prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 12, 4, |inner| {
            let key = "content|message|error|code|arguments|command|toolName|toolCallId|errorType|statusCode";
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec((key, inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    fn line(kind: &str, data: &Value) -> Vec<u8> {
        json!({ "type": kind, "data": data }).to_string().into_bytes()
    }

    /// Stray bytes, unknown events, torn lines, and a subagent's answers and failures.
    fn noise() -> impl Strategy<Value = Vec<u8>> {
        prop_oneof![
            prop::collection::vec(any::<u8>(), 0..20),
            any_json().prop_map(|value| value.to_string().into_bytes()),
            (r"[a-z]{1,9}\.new", any_json()).prop_map(|(kind, data)| line(&kind, &data)),
            (KNOWN, any_json(), any::<prop::sample::Index>()).prop_map(|(kind, data, cut)| {
                let whole = line(&kind, &data);
                whole[..cut.index(whole.len())].to_vec()
            }),
            (r"assistant\.message|session\.error|abort", any_json()).prop_map(|(kind, data)| {
                json!({ "type": kind, "data": data, "agentId": "helper" }).to_string().into_bytes()
            }),
        ]
    }

    fn judge(lines: &[Vec<u8>]) -> (Vec<Event>, Result<String, ErrorKind>) {
        let mut stream = Stream::default();
        let events = lines.iter().filter_map(|line| stream.read(line)).collect();
        let verdict = stream.verdict(ExitStatus::default(), "");
        (events, verdict.map(|()| stream.answer).map_err(|error| error.kind()))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn noise_changes_neither_the_events_nor_the_verdict(
            events in prop::collection::vec((KNOWN, any_json(), noise()), 0..8),
        ) {
            let clean: Vec<_> = events.iter().map(|(kind, data, _)| line(kind, data)).collect();
            let noisy: Vec<_> = events.into_iter().flat_map(|(kind, data, noise)| [line(&kind, &data), noise]).collect();
            prop_assert_eq!(judge(&noisy), judge(&clean));
        }

        #[test]
        fn only_a_stream_that_reaches_its_result_has_an_answer(
            answer in r"Error: 429|\w\PC{0,20}",
            mut lines in prop::collection::vec(noise(), 0..8),
        ) {
            lines.insert(lines.len() / 2, line("assistant.message", &json!({ "content": answer })));
            prop_assert_eq!(judge(&lines).1, Err(ErrorKind::EmptyAnswer));
            lines.push(line("result", &Value::Null));
            prop_assert_eq!(judge(&lines).1, Ok(answer));
        }
    }
}
