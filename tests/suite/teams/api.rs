use serde_json::{Value, json};

use super::WRITE;
use crate::support::Sandbox;

fn code(envelope: &Value) -> &str {
    envelope["error"]["code"].as_str().unwrap_or("ok")
}

#[test]
fn a_task_is_created_claimed_released_and_completed() {
    let sandbox = Sandbox::new();
    let created = sandbox.team_api("create-task", json!({ "subject": "a", "unknown": 1 }));
    let task = json!({ "id": "1", "team_name": "t", "subject": "a", "description": "", "owner": "", "status": "pending", "version": 1 });
    assert_eq!(
        created,
        json!({ "schema_version": "1.0", "operation": "create-task", "ok": true, "data": { "task": task } })
    );
    let claim = |worker, version| {
        sandbox
            .team_api("claim-task", json!({ "task_id": "1", "worker": worker, "expected_version": version }))
    };
    let shift = |from, token: &Value| {
        sandbox.team_api(
            "transition-task-status",
            json!({ "task_id": "1", "from": from, "to": "completed", "claim_token": token }),
        )
    };

    let token = claim("w1", 1)["data"]["claim_token"].take();
    assert_eq!(
        claim("w2", 1)["error"],
        json!({ "code": "stale_version", "message": "STALE_VERSION: expected 1, found 2" })
    );
    assert_eq!(code(&claim("w2", 2)), "claim_conflict");
    let released = sandbox
        .team_api("release-task-claim", json!({ "task_id": "1", "worker": "w1", "claim_token": token }));
    assert_eq!(released["data"]["task"]["owner"], "");
    let new_token = claim("w2", 3)["data"]["claim_token"].take();
    assert_eq!(code(&shift("pending", &new_token)), "invalid_transition");
    assert_eq!(code(&shift("claimed", &token)), "claim_token_mismatch");
    assert_eq!(shift("claimed", &new_token)["data"]["task"].get("claim_token"), None);
    assert_eq!(code(&claim("w2", 5)), "already_terminal");
}

#[test]
fn updates_keep_unknown_keys_and_dependencies_hold() {
    let sandbox = Sandbox::new();
    sandbox.team_api("create-task", json!({ "subject": "a" }));
    sandbox.team_api("create-task", json!({ "subject": "b", "depends_on": ["1"] }));
    let update = |updates| sandbox.team_api("update-task", json!({ "task_id": "1", "updates": updates }));
    update(json!({ "note": "kept", "id": "9", "version": 50 }));
    assert_eq!(code(&update(json!({ "depends_on": ["2"] }))), "invalid_input");
    assert_eq!(code(&update(json!({ "status": "finished" }))), "invalid_input");
    let claim = json!({ "task_id": "2", "worker": "w", "expected_version": 1 });
    assert_eq!(code(&sandbox.team_api("claim-task", claim.clone())), "blocked_dependency");
    update(json!({ "status": "completed" }));
    assert_eq!(code(&sandbox.team_api("claim-task", claim)), "ok");
    let task = sandbox.team_api("read-task", json!({ "task_id": "1" }))["data"]["task"].take();
    assert_eq!(json!([task["id"], task["version"], task["note"]]), json!(["1", 3, "kept"]));
}

#[test]
fn bad_calls_get_their_codes_and_create_nothing() {
    let sandbox = Sandbox::new();
    for (operation, input, expected) in [
        ("nope", json!({}), "unknown_operation"),
        ("create-task", json!({}), "invalid_input"),
        ("read-task", json!({ "task_id": 1 }), "invalid_input"),
        ("read-task", json!({ "task_id": "../team" }), "invalid_input"),
        ("send-message", json!({ "from_worker": "a", "to_worker": "../b", "body": "c" }), "invalid_input"),
        ("update-task", json!({ "task_id": "1", "updates": {} }), "task_not_found"),
        ("mailbox-mark-notified", json!({ "worker": "w", "message_id": "m" }), "message_not_found"),
        ("dispatch-mark-acked", json!({ "dispatch_id": "d" }), "dispatch_not_found"),
    ] {
        assert_eq!(code(&sandbox.team_api(operation, input)), expected, "{operation}");
    }
    sandbox.run(&["team", "api", "list-tasks"]).exits(1).stdout_has("team_name: Required");
    sandbox.run(&["team", "api", "list-tasks", "--input", "{"]).exits(2);
    assert!(!sandbox.path(".omghc").exists());
}

#[test]
fn a_damaged_task_is_reported_and_never_overwritten() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.write(".omghc/state/team-t/tasks/1.json", "{ torn");
    assert_eq!(sandbox.team_api("create-task", json!({ "subject": "a" }))["data"]["task"]["id"], "2");
    assert_eq!(
        code(&sandbox.team_api("update-task", json!({ "task_id": "1", "updates": {} }))),
        "operation_failed"
    );
    assert_eq!(sandbox.team_api("list-tasks", json!({}))["data"]["count"], 1);
    sandbox.run(&["team", "resume", "t"]).exits(1).stderr_has("tasks/1.json");
    assert_eq!(sandbox.read(".omghc/state/team-t/tasks/1.json"), "{ torn");
}

#[test]
fn workers_have_identities_heartbeats_and_mail() {
    let sandbox = Sandbox::new();
    let data = |operation, input| sandbox.team_api(operation, input)["data"].take();
    for (index, name) in ["w1", "w2"].into_iter().enumerate() {
        data("write-worker-identity", json!({ "name": name, "index": index, "role": "executor" }));
    }
    assert_eq!(
        data("read-worker-identity", json!({ "worker": "w3" })),
        json!({ "worker": "w3", "identity": null })
    );
    assert_eq!(data("list-worker-identities", json!({}))["count"], 2);
    data("write-worker-heartbeat", json!({ "worker_name": "w1", "last_beat_at": "2020-01-01T00:00:00Z" }));
    data("write-worker-heartbeat", json!({ "worker_name": "w2", "state": "busy" }));
    assert_eq!(data("read-worker-heartbeat", json!({ "worker": "w1" }))["alive"], false);
    assert_eq!(
        data("list-alive-workers", json!({}))["identities"],
        json!([{ "name": "w2", "index": 1, "role": "executor", "team_name": "t" }])
    );

    let id = data("send-message", json!({ "from_worker": "w1", "to_worker": "w2", "body": "first" }))["message"]["message_id"].take();
    assert_eq!(data("broadcast", json!({ "from_worker": "w1", "body": "second" }))["count"], 1);
    data("mailbox-mark-notified", json!({ "worker": "w2", "message_id": id }));
    assert!(
        data("mailbox-mark-delivered", json!({ "worker": "w2", "message_id": id }))["message"]["notified_at"]
            .is_string()
    );
    assert_eq!(data("mailbox-list", json!({ "worker": "w2" }))["messages"][0]["body"], "second");
    assert_eq!(data("mailbox-list", json!({ "worker": "w2", "include_delivered": true }))["count"], 2);
}

#[test]
fn a_dispatch_goes_through_its_states() {
    let sandbox = Sandbox::new();
    let dispatch = |operation, input| sandbox.team_api(operation, input)["data"]["dispatch"].take();
    let id = dispatch("dispatch-create", json!({ "task_id": "1", "worker": "w" }))["id"].take();
    dispatch("dispatch-create", json!({ "task_id": "2", "worker": "w" }));
    assert_eq!(dispatch("dispatch-mark-delivered", json!({ "dispatch_id": id }))["status"], "delivered");
    assert!(dispatch("dispatch-mark-acked", json!({ "dispatch_id": id }))["acked_at"].is_string());
    dispatch("dispatch-mark-failed", json!({ "dispatch_id": id, "reason": "gone" }));
    assert_eq!(dispatch("dispatch-read", json!({ "dispatch_id": id }))["reason"], "gone");
    assert_eq!(
        sandbox.team_api("dispatch-list", json!({ "worker": "w", "status": "pending" }))["data"]["count"],
        1
    );
}

#[test]
fn a_team_from_oh_my_ghcopilot_opens_and_resumes() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    let store = |file: &str, value: Value| {
        sandbox.write(format!(".omghc/state/team-t/{file}.json"), value.to_string());
    };
    let workers = json!([{ "name": "worker-1", "pane_id": "%0" }]);
    store(
        "team",
        json!({ "team_name": "t", "role": "executor", "workingDirectory": "/elsewhere", "worktreePerWorker": false, "workers": workers }),
    );
    store(
        "phase-state",
        json!({ "team_name": "t", "current_phase": "team-exec", "history": [], "fix_loop_count": 0 }),
    );
    store(
        "workers/worker-1/identity",
        json!({ "name": "worker-1", "index": 0, "role": "executor", "team_name": "t" }),
    );
    for (id, status) in [("1", "completed"), ("2", "claimed")] {
        let task = json!({ "id": id, "team_name": "t", "subject": "s", "description": "", "owner": "worker-1", "status": status, "version": 2 });
        store(&format!("tasks/{id}"), task);
    }
    assert_eq!(sandbox.team_snapshot()["workers"][0]["state"], "unknown");
    sandbox.run(&["team", "resume", "t"]).success();
    assert_eq!((sandbox.task_turns("1"), sandbox.read("file-2")), (0, "2\n".into()));
    assert!(sandbox.read(".omghc/state/team-t/team.json").contains("pane_id"));
}
