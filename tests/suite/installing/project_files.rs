//! `omghc setup --scope=project`.

use super::snapshot;
use crate::support::{Call, Reply, Sandbox, assert_has, assert_lacks};

pub(super) const HOOKS: &str = ".github/hooks/oh-my-ghcopilot.json";

#[test]
fn the_files_are_the_same_on_every_machine() {
    let [one, other] = [(); 2].map(|()| Sandbox::repository(&[]));
    one.run(&["setup", "--scope=project"]).success().stdout_has("copilot-setup-steps");
    other.run(&["setup", "--scope", "project"]).success();
    for file in [HOOKS, ".github/mcp.json", ".vscode/mcp.json"] {
        assert_eq!(one.read(file), other.read(file));
        assert_lacks(&one.read(file), env!("CARGO_MANIFEST_DIR"));
    }
    assert!(!one.in_home(".copilot").exists());
}

#[test]
fn a_hook_lets_the_tool_through_where_omghc_is_missing() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.run(&["setup", "--scope=project"]).success();
    let hooks: serde_json::Value = serde_json::from_str(&sandbox.read(HOOKS)).unwrap();
    for (shell, key, no_path) in [("bash", "bash", "PATH=/none"), ("pwsh", "powershell", "$env:PATH='/none'")]
    {
        let line = format!("{no_path}; {}", hooks["hooks"]["PreToolUse"][0][key].as_str().unwrap());
        assert_eq!(sandbox.command(shell).args(["-c", &line]).run().success().stdout, "");
    }
}

#[test]
fn other_entries_are_kept_and_uninstall_undoes_it() {
    let sandbox = Sandbox::repository(&[
        (HOOKS, r#"{"version":1,"hooks":{"PreToolUse":[{"type":"command","bash":"./lint"}]}}"#),
        (".mcp.json", r#"{"db":{"command":"db"}}"#),
        (".vscode/mcp.json", "{\r\n  // ours\r\n  \"servers\": { \"db\": { \"command\": \"db\" } }\r\n}\r\n"),
    ]);
    let before = snapshot(&sandbox.project);
    sandbox.run(&["setup", "--scope=project"]).success();
    sandbox.run(&["setup", "--scope=project"]).success().stdout_has("up to date");
    for (file, kept) in [(HOOKS, "./lint"), (".mcp.json", "\"db\""), (".vscode/mcp.json", "// ours")] {
        assert_has(&sandbox.read(file), kept);
        assert_has(&sandbox.read(file), "omghc");
    }
    assert_lacks(&sandbox.read(".mcp.json"), "mcpServers");
    sandbox.run(&["uninstall", "--scope=project"]).success();
    assert_eq!(snapshot(&sandbox.project), before);
}

#[test]
fn a_teammate_can_uninstall_it() {
    let mut sandbox = Sandbox::repository(&[]);
    sandbox.run(&["setup", "--scope=project"]).success();
    let elsewhere = sandbox.root.join("teammate");
    sandbox.set("OMGHC_HOME", elsewhere).run(&["uninstall", "--scope=project"]).success();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_edited_entry_is_replaced_only_by_force() {
    let sandbox = Sandbox::repository(&[(".vscode/mcp.json", r#"{"servers":{"omghc":{"command":"mine"}}}"#)]);
    sandbox.run(&["setup", "--scope=project"]).success().stdout_has("--force");
    assert_has(&sandbox.read(".vscode/mcp.json"), "mine");
    sandbox.run(&["setup", "--scope=project", "--force"]).success();
    assert_lacks(&sandbox.read(".vscode/mcp.json"), "mine");
}

#[test]
fn a_link_out_of_the_repository_is_refused() {
    let sandbox = Sandbox::repository(&[]);
    std::os::unix::fs::symlink(&sandbox.home, sandbox.path(".vscode")).unwrap();
    sandbox.run(&["setup", "--scope=project"]).exits(1).stderr_has("out of the repository");
    assert!(!sandbox.in_home("mcp.json").exists());
}

#[test]
fn copilot_loads_the_files_in_a_trusted_folder() {
    let mut sandbox = Sandbox::repository(&[]);
    let model = sandbox.model(|_| Reply::text("fine"));
    sandbox.run(&["setup", "--scope=project"]).success();
    let trust = serde_json::json!({ "trustedFolders": [sandbox.project] });
    sandbox.write(sandbox.in_home(".copilot/config.json"), trust.to_string());
    sandbox.command("copilot").env("OMGHC_HOOK_LOG", sandbox.root.join("hooks")).pipe("hello").success();
    assert_has(&sandbox.read(sandbox.root.join("hooks")), "agentStop\n");
    assert!(model.last().tools().iter().any(|tool| tool.starts_with("omghc-")), "{:?}", model.last().tools());
}
