//! Hooks, fed the payloads that Copilot sends.

use std::fs;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::figure::Figure;
use crate::measure::{Timed, medians, peer};
use crate::samples::{TRACE, fill, prose};
use crate::support::Sandbox;

const RUNS: usize = 21;
const LARGE: usize = 100_000_000;
const SESSION: &str = "6a67aa93-aa2e-498d-8f0b-77d5a81d6cef";
const DIRECTIVE: &str = "Keep the public interface stable";

pub(crate) fn figures() -> Vec<Figure> {
    let mut figures = Vec::from(beside_the_node_hook());
    figures.extend([
        Figure::plain_time("The slowest hook of a session's start, prompt and end", slowest_of_a_session()),
        Figure::plain_time("The hook after a tool, with a 100 MB trace", with_a_large_trace()),
        Figure::plain_time("The stop hook, with a 100 MB transcript", with_a_large_transcript()),
    ]);
    figures
}

/// A project that omghc keeps a trace in, with a session under way.
fn project() -> Sandbox {
    let sandbox = Sandbox::repository(&[]);
    sandbox.run(&["memory", "directive", DIRECTIVE]).success();
    send(&sandbox, "sessionStart", &json!({ "source": "new" })).printing(DIRECTIVE);
    sandbox
}

fn payload(sandbox: &Sandbox, fields: &Value) -> String {
    let now = Timestamp::now().as_millisecond();
    let mut payload = json!({ "sessionId": SESSION, "timestamp": now, "cwd": sandbox.project });
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    payload.to_string()
}

fn send(sandbox: &Sandbox, event: &str, fields: &Value) -> Timed {
    sandbox.time_with_input("omghc", &["hook", event], &payload(sandbox, fields))
}

fn shell_call(command: &str) -> Value {
    let result =
        json!({ "resultType": "success", "textResultForLlm": "ok\n<shellId: 0 completed with exit code 0>" });
    json!({ "toolName": "bash", "toolArgs": { "command": command, "description": "Test" }, "toolResult": result })
}

fn after_a_tool(sandbox: &Sandbox, run: usize) -> Duration {
    let command = format!("cargo test case_{run}_of_many");
    send(sandbox, "postToolUse", &shell_call(&command)).proven_by(|_| sandbox.read(TRACE).contains(&command))
}

/// The two hooks that run around every tool call.
fn beside_the_node_hook() -> [Figure; 2] {
    let (ours, theirs) = (project(), Sandbox::repository(&[]));
    let script = peer("oh-my-ghcopilot-0.2.0", "oh-my-ghcopilot/dist/scripts/copilot-native-hook.js");
    let node = |event, fields| {
        theirs.time_with_input("node", &[script.to_str().unwrap(), event], &payload(&theirs, &fields))
    };
    // An allowed command gets an empty reply, so only a denial shows that the guard is at work.
    send(&ours, "preToolUse", &shell_call("git push --force origin main")).printing("deny");
    let usual = |run| shell_call(&format!("cargo test case_{run} 2>&1 | tail -n 20"));
    let logged = || theirs.read(".omghc/logs/postuse.jsonl").lines().count();
    let [before, node_before, after, node_after] = medians(
        RUNS,
        [
            &|run| {
                send(&ours, "preToolUse", &usual(run))
                    .proven_by(|hook| hook.stdout == "{}\n" && hook.stderr.is_empty())
            },
            &|run| node("preToolUse", usual(run)).printing("allow"),
            &|run| after_a_tool(&ours, run),
            &|run| node("postToolUse", usual(run)).proven_by(|_| logged() == run + 1),
        ],
    );
    [
        Figure::faster("The hook before a tool", before, ("oh-my-ghcopilot", node_before), 15.0),
        Figure::faster("The hook after a tool", after, ("oh-my-ghcopilot", node_after), 15.0),
    ]
}

fn slowest_of_a_session() -> Duration {
    let sandbox = project();
    let sessions: Vec<_> = (0..RUNS).map(|_| uuid::Uuid::new_v4()).collect();
    let [start] = medians(
        RUNS,
        [&|run| {
            send(&sandbox, "sessionStart", &json!({ "sessionId": sessions[run], "source": "new" }))
                .printing(DIRECTIVE)
        }],
    );
    let [prompt] = medians(
        RUNS,
        [&|run| {
            let fields = json!({ "sessionId": sessions[run], "prompt": "$analyze why is the build slow" });
            send(&sandbox, "userPromptSubmitted", &fields).printing("additionalContext")
        }],
    );
    let [end] = medians(
        RUNS,
        [&|run| {
            let traced = sandbox.read(TRACE).len();
            send(&sandbox, "sessionEnd", &json!({ "sessionId": sessions[run], "reason": "user_exit" }))
                .proven_by(|_| sandbox.read(TRACE).len() > traced)
        }],
    );
    start.max(prompt).max(end)
}

/// The hook rotates the trace, so the large one is put back for each run.
fn with_a_large_trace() -> Duration {
    let sandbox = project();
    sandbox.write_trace(LARGE);
    let (trace, large) = (sandbox.path(TRACE), sandbox.root.join("large.jsonl"));
    fs::hard_link(&trace, &large).unwrap();
    let [time] = medians(
        RUNS,
        [&|run| {
            fs::remove_file(&trace).unwrap();
            fs::hard_link(&large, &trace).unwrap();
            after_a_tool(&sandbox, run)
        }],
    );
    time
}

/// Each answer holds a note, which the hook can save only by finding it at the transcript's end.
fn with_a_large_transcript() -> Duration {
    use std::io::Write;
    let sandbox = project();
    let transcript = sandbox.root.join("events.jsonl");
    let message =
        |at, text| json!({ "type": "assistant.message", "timestamp": at, "data": { "content": text } });
    fill(&transcript, &message(Timestamp::now(), prose(1, 150)), LARGE);
    let [time] = medians(
        RUNS,
        [&|run| {
            let (now, note) = (Timestamp::now(), format!("fact {run} holds"));
            let mut file = fs::File::options().append(true).open(&transcript).unwrap();
            writeln!(file, "{}", message(now, format!("Done. <remember>{note}</remember>"))).unwrap();
            let fields = json!({ "timestamp": now.as_millisecond(), "transcriptPath": transcript, "stopReason": "end_turn" });
            send(&sandbox, "agentStop", &fields).printing(&note)
        }],
    );
    time
}
