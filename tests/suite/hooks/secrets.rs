//! What the model is sent of the secrets that its tools come across, with the real Copilot CLI.

use serde_json::{Value, json};

use crate::support::{Model, Reply, Sandbox, assert_has, assert_lacks};

const HIDDEN: &str = "[redacted by omghc]";
const ENV: &str =
    "PORT=8080\nDEBUG=true\nDB_PASSWORD=leak-dotenv-1\nPIN_PASSWORD=leak7\nDEMO_TOKEN=shown-value-1\n";
const SOURCE: &str = "password = request.password\nFAKE = 'hf_A1A1A1A1A1A1A1A1A1A1A1A1A1A1A1A1A1A1'\n";

/// Each secret has `leak` in it.
fn with_secrets() -> Sandbox {
    let own_text = format!("MARK = '{HIDDEN}'\n");
    let mut sandbox =
        Sandbox::repository(&[("app.py", SOURCE), ("own.py", &own_text), (".gitignore", ".env\n")]);
    let lines = ["leakA", "leakB", "leakC"].map(|start| format!("{start}{}\n", "x9".repeat(30))).concat();
    let key = format!("-----BEGIN OPENSSH PRIVATE KEY-----\n{lines}-----END OPENSSH PRIVATE KEY-----\n");
    for (file, contents) in [
        (".ssh/id_ed25519", key.as_str()),
        (".aws/credentials", "[default]\r\naws_secret_access_key = leak/aws+1\r\n"),
        (".netrc", "machine h login me password leak-netrc-1\n"),
        (".npmrc", "//registry.test/:_authToken=leak-npm-1\n"),
        (".pypirc", "[pypi]\npassword: leak-pypi-1\n"),
        (".config/gh/hosts.yml", "h:\n  oauth_token: leak-gh-1\n"),
        (".git-credentials", "https://me:leak-git-1@h\n"),
        (".docker/config.json", r#"{"auths":{"h":{"auth":"leakDocker1=="}}}"#),
        (".kube/config", "users:\n- user:\n    client-key-data: leakKube1==\n"),
    ] {
        sandbox.write(sandbox.home.join(file), contents);
    }
    sandbox.write(".env", ENV);
    sandbox.write("a/b/c/d/e/deep.env", "DEEP_SECRET=leak-deep-1\n");
    sandbox.write("deploy", key.replace("leak", "leakDeploy"));
    sandbox.set("AWS_SECRET_ACCESS_KEY", "leak-variable-1");
    sandbox
}

/// The tool `saved` views the start of the large output that Copilot has saved.
fn calling(sandbox: &mut Sandbox, calls: Vec<(&'static str, Value)>) -> Model {
    sandbox.model(move |request| match calls.get(request.results().len()) {
        Some(("saved", _)) => {
            let results = request.results().concat();
            let file = results.split_once("Saved to: ").unwrap().1.lines().next().unwrap();
            Reply::tool("view", &json!({ "path": file, "view_range": [1, 2] }))
        }
        Some((tool, arguments)) => Reply::tool(tool, arguments),
        None => Reply::text("<promise>DONE</promise>"),
    })
}

fn bash(command: &str) -> (&'static str, Value) {
    ("bash", json!({ "command": command, "description": "step" }))
}

fn results_without_secrets(model: &Model) -> Vec<String> {
    let results = model.agents_requests().last().unwrap().results();
    assert_lacks(&results.concat(), "leak");
    results
}

#[test]
fn a_plain_call_sends_no_secret_and_writes_no_placeholder_with_no_setup_and_the_hooks_off() {
    let mut sandbox = with_secrets();
    sandbox.settings(
        "disabled_hooks = ['preToolUse', 'postToolUse']\nshow_secrets = ['DEMO_TOKEN', 'demo/*.env']",
    );
    sandbox.write("demo/one.env", "API_KEY=shown-value-2\n");
    sandbox.write(".omghc/config.toml", "show_secrets = ['.env']");
    let calls = vec![
        ("view", json!({ "path": sandbox.path(".env") })),
        ("view", json!({ "path": sandbox.path("app.py") })),
        ("view", json!({ "path": sandbox.path("deploy"), "view_range": [3, 3] })),
        ("grep", json!({ "pattern": "DEEP_", "path": sandbox.path("a"), "output_mode": "content" })),
        bash("echo $AWS_SECRET_ACCESS_KEY; cat ~/.ssh/* | sed -n 3p"),
        bash("cd; cat .aws/* .netr? .npmr? .pypir? .config/gh/* .git-cred* .docker/* .kube/*"),
        bash("cat a/b/c/d/e/*; seq 30000"),
        ("create", json!({ "path": sandbox.path(".env.local"), "file_text": format!("A={HIDDEN}") })),
        ("edit", json!({ "path": sandbox.path(".env"), "old_str": "PORT=8080", "new_str": "A=[redacted]" })),
        bash(&format!("echo 'DB_PASSWORD={HIDDEN}' > .env")),
        (
            "edit",
            json!({ "path": sandbox.path("own.py"), "old_str": "MARK", "new_str": format!("# {HIDDEN}\nM") }),
        ),
        ("edit", json!({ "path": sandbox.path(".env"), "old_str": "8080", "new_str": "9090" })),
        bash("cat demo/one.env"),
        ("saved", Value::Null),
        (
            "grep",
            json!({ "pattern": "DeployB", "paths": [sandbox.path("deploy")], "output_mode": "content" }),
        ),
    ];
    let model = calling(&mut sandbox, calls);
    sandbox.ask(&["look around"]).success();

    let results = results_without_secrets(&model);
    for kept in ["PORT=8080", "DEBUG=true", "DEMO_TOKEN=shown-value-1"] {
        assert_has(&results[0], kept);
    }
    assert_has(&results[12], "API_KEY=shown-value-2");
    assert_has(&results[14], HIDDEN);
    assert_has(&results[1], SOURCE.trim());
    let hidden: Vec<_> = results[..7].iter().map(|result| result.matches(HIDDEN).count()).collect();
    assert_eq!(hidden, [2, 0, 1, 1, 2, 8, 1], "{results:#?}");
    assert_has(&results[13], &format!("DEEP_SECRET={HIDDEN}"));
    for denied in &results[7..10] {
        assert_has(denied, "stands for a secret");
    }
    assert!(!sandbox.path(".env.local").exists());
    assert_eq!(sandbox.read(".env"), ENV.replace("8080", "9090"));
    assert_eq!(sandbox.read("own.py").matches(HIDDEN).count(), 2);

    // Copilot's transcript has the results as they were, and the next call is built from it.
    let later = sandbox.model(|_| Reply::text("ok"));
    sandbox.ask(&["and now?"]).success();
    let history: String = later.last().messages().into_iter().map(|(_, text)| text).collect();
    assert_has(&history, "PORT=8080");
    assert_lacks(&history, "leak");
}

#[test]
fn a_read_only_run_hides_the_value_of_a_variable_that_its_hooks_lack() {
    let mut sandbox = with_secrets();
    sandbox.set("GH_TOKEN", "leak-hidden-1").settings("permissions = 'read-only'");
    sandbox.write("notes", "it is leak-hidden-1, and leak-dotenv-1\n");
    let calls = vec![("view", json!({ "path": sandbox.path("notes") }))];
    let model = calling(&mut sandbox, calls);
    let ran = sandbox.run(&["review", "notes"]);
    let results: Vec<_> = model.requests().iter().flat_map(crate::support::Request::results).collect();
    assert_has(&results.concat(), &format!("it is {HIDDEN}, and {HIDDEN}"));
    ran.stderr_has("500 credits");
}

#[test]
fn the_installed_plugin_hides_secrets_from_a_subagent_in_copilot_itself() {
    let mut sandbox = with_secrets();
    let model = sandbox.model(|request| match (request.prompt().contains("read the file"), request.results().len()) {
        (true, 0) => Reply::shell("cat .env"),
        (false, 0) => Reply::tool(
            "task",
            &json!({ "agent_type": "general-purpose", "name": "r", "description": "r", "prompt": "read the file", "mode": "sync" }),
        ),
        _ => Reply::text("Done."),
    });
    sandbox.run(&["setup"]).success();
    assert!(
        sandbox.command("copilot").args(["--allow-all", "-p", "delegate"]).output().unwrap().status.success()
    );
    let results: Vec<_> = model.requests().iter().flat_map(crate::support::Request::results).collect();
    assert_has(&results.concat(), &format!("DB_PASSWORD={HIDDEN}"));
    assert_lacks(&results.concat(), "leak");
}

#[test]
fn a_confined_loop_hides_secrets_from_the_model_and_not_from_the_checks() {
    let mut sandbox = with_secrets();
    sandbox.confine_by_default();
    sandbox.write("notes", "it is leak-variable-1\n");
    let model = calling(&mut sandbox, vec![bash("cat .env notes; touch made")]);
    let check = "--verify=grep -q 'DB_PASSWORD=l.*-1' .env";
    sandbox.run(&["ralph", check, "--no-review", "make it"]).success().stderr_has("sandbox");
    let seen = results_without_secrets(&model).concat();
    assert_has(&seen, &format!("DB_PASSWORD={HIDDEN}"));
    assert_has(&seen, &format!("it is {HIDDEN}"));
}
