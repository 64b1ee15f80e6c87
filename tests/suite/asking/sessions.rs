use serde_json::{Value, json};

use crate::support::{Call, Reply, Sandbox, assert_has, assert_lacks};

fn quick() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.quick_copilot("");
    sandbox
}

fn edit_record(sandbox: &Sandbox, name: &str, change: impl FnOnce(&mut Value)) {
    let mut record = serde_json::from_str(&sandbox.read(sandbox.record_file(name))).unwrap();
    change(&mut record);
    sandbox.write(sandbox.record_file(name), record.to_string());
}

fn remembers_elsewhere(mut sandbox: Sandbox) {
    let model = sandbox.model(|request| request.run_then("pwd", "noted"));
    let first = sandbox.ask(&["$analyze", "why is the build slow"]).success().stderr_has("skill $analyze");
    assert_eq!(first.stdout, "noted\n");
    assert_eq!(model.prompts()[0].matches("hold at least two explanations").count(), 1);
    let second =
        sandbox.command("__").args(["--json", "and now?"]).current_dir(&sandbox.home).run().success();
    assert_has(&model.last().history(), "Question: why is the build slow");
    assert_has(&model.last().results()[0], sandbox.home.to_str().unwrap());
    assert_eq!(second.json()["usage"]["requests"], 2);
    sandbox
        .run(&["session", "show"])
        .stdout_has("> $analyze why is the build slow\nnoted")
        .stdout_has("> and now?");
    assert_eq!(std::fs::read_dir(&sandbox.project).unwrap().count(), 0);
}

#[test]
fn the_next_call_remembers_from_another_directory_and_works_there() {
    remembers_elsewhere(Sandbox::new());
}

#[test]
fn the_oldest_supported_copilot_does_the_same() {
    let mut sandbox = Sandbox::new();
    sandbox.use_oldest_copilot();
    remembers_elsewhere(sandbox);
}

#[test]
fn a_rotated_session_forgets_and_a_restored_one_remembers() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model(|_| Reply::text("ok"));
    let old = sandbox.answering_id(&["the word is walrus"]);
    sandbox
        .ask(&["--new", "hello"])
        .success()
        .stderr_has(&format!("omghc session restore default {}", &old[..8]));
    assert_lacks(&model.last().history(), "walrus");
    sandbox.run(&["session", "restore", "default", &old[..8]]).success();
    assert_eq!(sandbox.answering_id(&["which word?"]), old);
    assert_has(&model.last().history(), "walrus");
}

#[test]
fn a_corrupt_session_rotates_once_and_answers() {
    let mut sandbox = Sandbox::new();
    sandbox.model(|_| Reply::text("ok"));
    let mut id = sandbox.answering_id(&["hello"]);
    for (file, damage) in [("events.jsonl", "{\"type\":\"torn\n{}\n"), ("workspace.yaml", "id: [\n\t: {")] {
        sandbox.write(sandbox.history_file(&id, file), damage);
        let answered = sandbox.ask(&["--json", "hello"]).success().stderr_has("it is corrupt").json();
        assert_ne!(answered["session_id"], id);
        id = answered["session_id"].as_str().unwrap().to_owned();
    }
}

#[test]
fn a_copilot_that_loads_no_session_at_all_costs_no_history() {
    let sandbox = quick();
    let id = sandbox.answering_id(&["hello"]);
    sandbox.stand_in("echo >>calls; exit 1");
    sandbox.ask(&["hello"]).exits(1).stderr_has("is as it was");
    assert_eq!(sandbox.read("calls"), "\n\n");
    assert_eq!(sandbox.run(&["session", "show", "--json"]).json()["id"], id);
}

#[test]
fn vanished_history_is_reported_once() {
    let sandbox = quick();
    std::fs::remove_file(sandbox.history_file(&sandbox.answering_id(&["hello"]), "events.jsonl")).unwrap();
    sandbox.ask(&["hello"]).success().stderr_has("its history has vanished");
    assert_eq!(sandbox.ask(&["hello"]).stderr, "");
}

#[test]
fn a_record_that_cannot_be_parsed_is_set_aside() {
    let sandbox = quick();
    sandbox.write(sandbox.record_file("default"), "{\"current\": tor");
    sandbox.run(&["session", "list"]).success().stderr_has("default.json");
    let said = sandbox.ask(&["hello"]).success().stderr;
    assert_eq!(sandbox.read(said.split("kept as ").nth(1).unwrap().trim()), "{\"current\": tor");
}

#[test]
fn a_session_rotates_at_its_ttl_with_one_line_and_keeps_unknown_fields() {
    let sandbox = quick();
    let old = sandbox.answering_id(&["hello"]);
    let started = |hours| json!(jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours));
    // A negative age is a clock that jumped back.
    for hours in [167, -500] {
        edit_record(&sandbox, "default", |record| record["current"]["started_at"] = started(hours));
        assert_eq!(sandbox.answering_id(&["hello"]), old);
    }
    edit_record(&sandbox, "default", |record| {
        (record["current"]["started_at"], record["later"]) = (started(169), json!(1));
    });
    assert_eq!(sandbox.ask(&["hello"]).stderr_has("rotated at the age of 7d 1h").stderr.lines().count(), 1);
    assert_eq!(sandbox.run(&["session", "list", "--json"]).json()[0]["previous"][0]["id"], old);
    assert_has(&sandbox.read(sandbox.record_file("default")), "\"later\": 1");
    sandbox.run(&["session", "restore", &old[..8]]).success();
    assert_eq!(sandbox.answering_id(&["hello"]), old);
}

#[test]
fn a_ttl_of_zero_for_one_session_leaves_the_others() {
    let sandbox = quick();
    sandbox.ask(&["-s", "scratch", "--set-ttl", "0"]).success();
    assert_ne!(sandbox.answering_id(&["-s", "scratch", "a"]), sandbox.answering_id(&["-s", "scratch", "b"]));
    assert_eq!(sandbox.answering_id(&["a"]), sandbox.answering_id(&["b"]));
    sandbox.ask(&["-s", "scratch", "--set-ttl", "default"]).success().stderr_has("after 7d");
}

#[test]
fn the_flag_beats_here_and_the_variable_and_once_stores_nothing() {
    let mut sandbox = Sandbox::repository(&[("src/a", "")]);
    sandbox.quick_copilot("");
    assert_eq!(sandbox.ask(&["--json", "--once", "a"]).json()["session"], Value::Null);
    assert_eq!(sandbox.run(&["session", "list", "--json"]).json(), json!([]));
    sandbox.set("OMGHC_SESSION", "Work");
    assert_eq!(sandbox.rehearse(&["a"])["session"], "work");
    assert_eq!(sandbox.rehearse(&["-s", "other", "a"])["session"], "other");
    let here = sandbox.rehearse(&["--here", "a"])["session"].clone();
    assert!(here.as_str().unwrap().starts_with("project-"));
    sandbox.project.push("src");
    assert_eq!(sandbox.rehearse(&["--here", "a"])["session"], here);
    sandbox.ask(&["-s", "../up", "a"]).exits(2).stderr_has("not a valid session name");
}

#[test]
fn rename_and_remove_lose_no_history() {
    let sandbox = quick();
    let (id, other) = (sandbox.answering_id(&["-s", "a", "hi"]), sandbox.answering_id(&["-s", "b", "hi"]));
    sandbox.run(&["session", "rename", "a", "b"]).exits(2).stderr_has("already");
    sandbox.run(&["session", "rename", "a", "c"]).success();
    sandbox.run(&["session", "rotate", "a"]).exits(1).stderr_has("no session a");
    sandbox.run(&["session", "restore", "c", &other]).exits(2).stderr_has("is session b");
    sandbox.run(&["session", "remove", "c"]).success().stdout_has(&id);
    sandbox.run(&["session", "restore", "back", &id]).success();
    assert_eq!(sandbox.answering_id(&["-s", "back", "hi"]), id);
}

#[test]
fn prune_forgets_only_what_is_old() {
    let sandbox = quick();
    let [stale, earlier, _] = [["-sstale", "hi"], ["-slive", "hi"], ["--session=live", "--new"]]
        .map(|args| sandbox.answering_id(&[&args[..], &["hi"]].concat()));
    let old =
        |id| json!({ "id": id, "started_at": "2020-01-01T00:00:00Z", "used_at": "2020-01-02T00:00:00Z" });
    edit_record(&sandbox, "stale", |record| record["current"] = old(&stale));
    edit_record(&sandbox, "live", |record| record["previous"][0] = old(&earlier));
    let expected = json!([{ "session": "live", "id": earlier }, { "session": "stale", "id": stale }]);
    assert_eq!(sandbox.run(&["session", "prune", "--dry-run", "--json"]).json(), expected);
    assert_eq!(sandbox.run(&["session", "prune", "--json"]).json(), expected);
    let left = sandbox.run(&["session", "list", "--json"]).json();
    assert_eq!(
        (&left[0]["name"], &left[0]["previous"], &left[1]),
        (&json!("live"), &json!([]), &Value::Null)
    );
}

#[test]
fn a_note_is_told_to_the_next_answered_call_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.record_file("x").with_file_name("notes/default/1.txt"), "the loop ended");
    sandbox.stand_in("answer ''");
    sandbox.ask(&["hello"]).exits(1);
    sandbox.quick_copilot("printf %s \"$prompt\" >sent");
    sandbox.ask(&["hello"]).success();
    assert_has(&sandbox.read("sent"), "the loop ended");
    sandbox.ask(&["hello"]).success();
    assert_eq!(sandbox.read("sent"), "hello");
}

#[test]
fn compact_is_carried_out_and_is_no_empty_answer() {
    let mut sandbox = Sandbox::new();
    sandbox.model(|_| Reply::text("ok"));
    sandbox.ask(&["hello"]).success();
    sandbox.ask(&["/compact"]).success().stdout_has("compacted");
}
