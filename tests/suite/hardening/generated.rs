//! Seeded property tests of what the program is given from outside.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::{Call, Sandbox, assert_lacks, without_pipe_note};

fn for_each<S: Strategy>(cases: u32, inputs: &S, test: impl Fn(S::Value)) {
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() };
    let checked = TestRunner::new(config).run(inputs, |input| {
        test(input);
        Ok(())
    });
    checked.unwrap();
}

fn any_field() -> impl Strategy<Value = Value> {
    let text = r#"bash|Edit|apply_patch|task|\$(analyze|status|goal|é) ?["'-]?|<remember>é|\*\*\* Add File: |\{"path":"a"\}|[ -~é世\n\x00]{0,12}"#;
    let leaf = prop_oneof![1 => any::<i64>().prop_map(Value::from), 1 => Just(Value::Null), 4 => text.prop_map(Value::from)];
    leaf.prop_recursive(2, 6, 3, |inner| {
        let key = "command|path|file_path|input|message|resultType|textResultForLlm";
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((key, inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

/// Fields that no hook knows, and known ones with any value.
fn any_fields(keys: &'static str) -> impl Strategy<Value = Value> {
    prop::collection::vec((keys, any_field()), 0..12).prop_map(Value::from_iter)
}

#[test]
fn any_hook_payload_gets_a_json_reply_and_no_approval() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in("");
    let events = "sessionStart|userPromptSubmitted|preToolUse|PreToolUse|postToolUse|postToolUseFailure|agentStop|preCompact|errorOccurred|sessionEnd";
    let keys = "sessionId|timestamp|prompt|toolName|tool_name|toolArgs|tool_input|toolResult|error|transcriptPath|lastAssistantMessage|hook_event_name|source|later";
    for_each(200, &(events, any_fields(keys)), |(event, payload)| {
        let heard = sandbox.omghc(&["hook", &event]).pipe(payload.to_string()).success();
        assert!(heard.json().is_object());
        assert_lacks(&heard.stdout, "\"allow\"");
        assert_lacks(&heard.stderr, "panicked");
    });
}

#[test]
fn no_other_field_of_a_payload_takes_the_guard_away() {
    let sandbox = Sandbox::new();
    let keys = "sessionId|timestamp|cwd|prompt|agentId|parentAgentId|agentType|toolResult|later";
    for_each(60, &any_fields(keys), |mut payload| {
        (payload["toolName"], payload["toolArgs"]) = (json!("bash"), json!({ "command": "rm -rf /" }));
        let heard = sandbox.omghc(&["hook", "preToolUse"]).pipe(payload.to_string()).success();
        assert_eq!(heard.json()["permissionDecision"], "deny");
    });
}

#[test]
fn flags_in_any_order_leave_the_words_after_them_as_typed() {
    let sandbox = Sandbox::new();
    let flags =
        vec!["--dry-run --json", "-s work", "--eco", "--effort=low", "-X --banner", "--no-stdin", "-mgpt-5"];
    let word = r"--?(p|h|s|json|help|new|model=x)?|\$(ralph|HOME|cancel)|gpt-5|[!-~é世]{1,6}";
    let inputs = (Just(flags).prop_shuffle(), prop::collection::vec(word, 0..6));
    for_each(60, &inputs, |(flags, words)| {
        let typed: Vec<_> = ["explain"].into_iter().chain(words.iter().map(String::as_str)).collect();
        let mut call = sandbox.command("__");
        let call = call.args(flags.join(" ").split(' ')).args(&typed).run().success();
        assert_eq!(without_pipe_note(call.json()["prompt"].as_str().unwrap()), typed.join(" "));
    });
}
