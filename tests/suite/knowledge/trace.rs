use serde_json::json;

use super::each;
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const TRACE: &str = ".omghc/state/trace.jsonl";

fn event(day: u8, name: &str) -> String {
    format!("{}\n", json!({ "timestamp": format!("2020-01-0{day}T00:00:00.000Z"), "event": name }))
}

#[test]
fn the_timeline_filters_and_skips_torn_lines() {
    let sandbox = Sandbox::new();
    sandbox.write(".omghc/state/trace.1.jsonl", event(1, "tool"));
    sandbox.write(TRACE, [event(2, "prompt"), "{\"timest\n".to_owned(), event(3, "tool.denied")].concat());
    let names = |args: &[&str]| {
        each(&sandbox.op(&[&["trace", "timeline"], args].concat())["data"], "event").join(" ")
    };
    assert_eq!(names(&["--limit", "2"]), "tool.denied prompt");
    assert_eq!(names(&["--input", r#"{"eventFilter":"tool"}"#]), "tool.denied tool");
    assert_eq!(names(&["--since", "2020-01-02", "--until", "2020-01-02T12:00:00Z"]), "prompt");
    assert_eq!(names(&["--since", "2h"]), "");
    sandbox.run(&["trace", "summary", "--input", r#"{"since":"soon"}"#]).exits(1);
}

#[test]
fn a_full_trace_is_rotated_and_still_counted() {
    let sandbox = Sandbox::new();
    sandbox.write(TRACE, event(1, "old") + &" ".repeat(5 << 20));
    sandbox.op(&["mode", "plan_enter"]);
    assert_eq!(sandbox.read(TRACE).lines().count(), 1);
    let summary = sandbox.op(&["trace", "summary"])["data"].take();
    assert_eq!(summary["byEvent"], json!({ "old": 1, "mode": 1 }));
    assert_eq!(summary["span"]["earliest"], "2020-01-01T00:00:00.000Z");
}

#[test]
fn the_trace_holds_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.write(TRACE, "");
    let objective = format!("deploy with ghp_{} and shapeless-value and PASSWORD=hunter2", "Z9".repeat(18));
    sandbox.omghc(&["goal", "create", &objective]).env("DEPLOY_TOKEN", "shapeless-value").run().success();
    let trace = sandbox.read(TRACE);
    assert_has(&trace, "deploy with [redacted] and [redacted] and PASSWORD=[redacted]");
    assert_lacks(&trace, "Z9Z9");
}
