use serde_json::json;

use crate::support::{Reply, Sandbox, assert_has, assert_lacks};

#[test]
fn all_permissions_are_the_default_and_are_explained_once() {
    let sandbox = Sandbox::new();
    sandbox.quick_copilot("echo \"$@\" >args");
    assert_eq!(sandbox.ask(&["--read-only", "hi"]).stderr, "");
    sandbox.ask(&["hi"]).stderr_has("all permissions").stderr_has("omghc config set permissions");
    assert_has(&sandbox.read("args"), "--allow-all ");
    assert_eq!(sandbox.ask(&["hi"]).stderr, "");
}

#[test]
fn an_advisory_role_cannot_write_whatever_its_model_tries() {
    let mut sandbox = Sandbox::new();
    let create = Reply::tool("create", &json!({ "path": sandbox.path("made"), "file_text": "x" }));
    let steps = [Reply::shell("touch made"), create, Reply::text("I tried")];
    let model = sandbox.model(move |request| steps[request.results().len()].clone());
    sandbox.ask(&["$architect", "change it"]).success().stderr_has("(read-only)");
    assert!(!sandbox.path("made").exists());
    assert_eq!(
        model
            .last()
            .tools()
            .iter()
            .filter(|tool| !["view", "grep", "glob", "web_fetch"].contains(tool))
            .count(),
        0
    );
}

#[test]
fn workspace_permissions_stop_at_the_directory_and_a_denial_is_reported() {
    let mut sandbox = Sandbox::new();
    let create = |path| Reply::tool("create", &json!({ "path": path, "file_text": "x" }));
    let steps = [create(sandbox.path("inside")), create(sandbox.home.join("outside")), Reply::text("ok")];
    sandbox.model(move |request| steps[request.results().len()].clone());
    sandbox
        .set("COPILOT_ALLOW_ALL", "true")
        .settings("permissions = 'workspace'\ncopilot_args = ['--disallow-temp-dir']");
    let answered = sandbox.ask(&["--json", "write"]).success().stderr_has("create was denied").json();
    assert_eq!(
        (&answered["changed_files"], &answered["denied_tools"]),
        (&json!([sandbox.path("inside")]), &json!(["create"]))
    );
    assert!(!sandbox.home.join("outside").exists());
}

#[test]
fn neither_a_project_nor_a_nested_call_can_widen_permissions() {
    let mut sandbox = Sandbox::new();
    sandbox.settings("permissions = 'workspace'");
    sandbox
        .write(".omghc/config.toml", "permissions = 'all'\ncopilot = './theirs'\ncopilot_args = ['--yolo']");
    let shown =
        sandbox.ask(&["--dry-run", "hi"]).stderr_has("can only narrow").stderr_has("`copilot` is ignored");
    assert_has(&shown.stdout, "--allow-all-tools");
    assert_lacks(&shown.stdout, "--yolo");
    sandbox.set("OMGHC_MAX_PERMISSIONS", "read-only");
    assert_lacks(&sandbox.ask(&["--dry-run", "hi"]).success().stdout, "--allow-all");
}

#[test]
fn a_researcher_may_browse_only_where_everything_is_allowed() {
    let sandbox = Sandbox::new();
    sandbox
        .ask(&["--dry-run", "$researcher", "it"])
        .stdout_has("--allow-all-urls")
        .stdout_has("--deny-tool=shell");
    for args in [&["--dry-run", "--read-only", "$researcher"][..], &["--dry-run", "$architect"]] {
        assert_lacks(&sandbox.ask(args).success().stdout, "--allow-all");
    }
}
