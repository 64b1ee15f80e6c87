use serde_json::json;

use super::{all_at_once, each, words};
use crate::support::Sandbox;

#[test]
fn a_write_merges_and_keeps_unknown_fields() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".omghc/state/ralph-state.json",
        "\u{feff}{\"active\":true,\r\n\"mine\":[1],\"_meta\":{\"by\":\"me\"}}",
    );
    let state = sandbox.op(&[
        "state",
        "write",
        "--input",
        r#"{"mode":"ralph","iteration":2,"custom":{"n":null}}"#,
    ])["data"]
        .take();
    assert_eq!(
        (&state["mine"], &state["custom"], &state["_meta"]["by"]),
        (&json!([1]), &json!({ "n": null }), &json!("me"))
    );
    let status = sandbox.run(&["state", "get-status", "--json", "--input", r#"{"mode":"ralph"}"#]).stdout;
    assert_eq!(status, "{\"ok\":true,\"data\":{\"active\":true,\"iteration\":2}}\n");
}

#[test]
fn plain_arguments_write_list_and_clear() {
    let sandbox = Sandbox::new();
    sandbox.op(&["state", "write", "ralph", "active=true", "current_phase=fixing"]);
    sandbox.op(&["state", "write", "team", "--active=false"]);
    assert_eq!(each(&sandbox.op(&["state", "list-active"])["data"], "mode"), ["ralph"]);
    assert_eq!(
        sandbox.run(&["state", "list", "--text"]).stdout,
        "ralph  active    fixing\nteam   inactive\n"
    );
    assert_eq!(sandbox.op(&["state", "clear", "ralph"]), json!({ "ok": true }));
    assert_eq!(sandbox.op(&["state", "read", "ralph"]), json!({ "ok": true, "data": null }));
}

#[test]
fn bad_input_keeps_its_old_exit_codes() {
    let sandbox = Sandbox::new();
    for mode in ["nope", "../../escape"] {
        sandbox
            .run(&["state", "write", "--input", &json!({ "mode": mode }).to_string()])
            .exits(1)
            .stdout_has("\"ok\": false");
    }
    sandbox.run(&["state", "read", "--input", "{"]).exits(2);
    sandbox.run(&["state", "reed"]).exits(2).stderr_has("read");
    assert!(!sandbox.path(".omghc").exists());
}

#[test]
fn a_corrupt_state_is_reported_and_kept() {
    let sandbox = Sandbox::new();
    sandbox.write(".omghc/state/ralph-state.json", "{\"active\": tr");
    sandbox.run(&["state", "write", "ralph", "active=true"]).exits(1).stdout_has("ralph-state.json");
    sandbox.run(&["state", "list"]).success().stdout_has("cannot parse");
    assert_eq!(sandbox.read(".omghc/state/ralph-state.json"), "{\"active\": tr");
}

#[test]
fn concurrent_writers_lose_no_field_and_git_sees_nothing() {
    let sandbox = Sandbox::repository(&[]);
    all_at_once(&sandbox, (0..24).map(|n| words(&format!("state write ralph field{n}={n}"))));
    let state = sandbox.op(&["state", "read", "ralph"]);
    assert!((0..24).all(|n| state["data"][format!("field{n}")] == n), "{state}");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn reading_creates_nothing() {
    let sandbox = Sandbox::new();
    for line in [
        "state list",
        "state clear ralph",
        "memory show",
        "memory prune 1",
        "wiki lint",
        "wiki refresh",
        "trace summary",
        "goal get",
        "task list",
        "advisor status",
    ] {
        sandbox.op(&line.split(' ').collect::<Vec<_>>());
    }
    assert_eq!(std::fs::read_dir(&sandbox.project).unwrap().count(), 0);
}
