//! Reads Copilot's JSON events, and judges the turn from them alone.

use std::path::PathBuf;
use std::process::ExitStatus;

use serde_json::Value;

use super::faults::{model_error, no_answer, start_error};
use super::tool_log::ToolLog;
use super::{Event, message};
use crate::sys::{Error, ErrorKind, Result};

#[derive(Debug, Default)]
pub(super) struct Stream {
    pub(super) answer: String,
    pub(super) model: Option<String>,
    pub(super) changed_files: Vec<PathBuf>,
    pub(super) tools: ToolLog,
    error: Option<Error>,
    is_asking: bool,
    aborted: bool,
    pub(super) finished: bool,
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
                self.answer = message::join(
                    if message::continues(data) { &self.answer } else { "" },
                    &field("content"),
                );
                self.model = data["model"].as_str().map(str::to_owned);
                // An error that the agent went on from did not end the turn.
                self.error = None;
                return (message::is_last(data) && !self.answer.trim().is_empty())
                    .then(|| Event::Message(self.answer.clone()));
            }
            "tool.execution_start" => return self.tools.start(data),
            "tool.execution_complete" => return self.tools.complete(data),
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

    /// For the start of an event that is too large to read. Only the loss of an answer matters.
    pub(super) fn skip(&mut self, start: &[u8]) {
        if start.starts_with(br#"{"type":"assistant.message","#) {
            let cause = format!("the answer is larger than {} MB", start.len() >> 20);
            self.error =
                Some(Error::new(ErrorKind::Model, cause).with_hint("have the agent write it to a file"));
        }
    }

    /// Whether only the model can be what Copilot is waiting for.
    pub(super) fn awaits_model(&self) -> bool {
        self.is_asking && self.tools.is_idle()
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
            return Err(no_answer(stderr.trim()));
        }
        Ok(())
    }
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
