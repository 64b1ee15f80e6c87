//! Moving from oh-my-ghcopilot.

use serde_json::json;

use super::project_files::HOOKS;
use crate::support::{Sandbox, assert_has, assert_lacks};

const NODE_HOOKS: &str = r#"{"version":1,"hooks":{"preToolUse":[
    {"type":"command","bash":"node \"/gone/dist/scripts/copilot-native-hook.js\" preToolUse"},
    {"type":"command","bash":"./mine"}]}}"#;

fn old_installation() -> Sandbox {
    let sandbox = Sandbox::without_real_copilot();
    let server =
        json!({ "type": "stdio", "command": "omghc", "args": ["mcp-serve", "omghc_wiki"], "tools": ["*"] });
    let block = "<!-- OMGHC:INSTRUCTIONS:START -->\nold\n<!-- OMGHC:INSTRUCTIONS:END -->\n";
    for (file, contents) in [
        (".omghc-setup-stamp", "{}".to_owned()),
        ("settings.json", r#"{"_omghc":{"managed":true},"theme":"dim"}"#.to_owned()),
        ("instructions.md", format!("before\n{block}after\n")),
        ("mcp-config.json", json!({ "mcpServers": { "omghc_wiki": server, "db": {} } }).to_string()),
        ("agents/critic.agent.md", "my own critic".to_owned()),
        ("config.json", json!({ "trustedFolders": [sandbox.root.join("other")] }).to_string()),
    ] {
        sandbox.write(sandbox.in_home(".copilot").join(file), contents);
    }
    sandbox.write(HOOKS, NODE_HOOKS);
    sandbox.write(sandbox.root.join("other").join(HOOKS), NODE_HOOKS);
    sandbox
}

#[test]
fn setup_clears_the_old_installation_and_keeps_the_users_part() {
    let sandbox = old_installation();
    let read = |file| sandbox.read(sandbox.in_home(".copilot").join(file));
    sandbox.run(&["setup"]).success().stdout_has("critic.agent.md is kept").stdout_has("npm uninstall");
    assert_eq!(read("instructions.md"), "before\nafter\n");
    assert_eq!(read("mcp-config.json"), r#"{"mcpServers":{"db":{}}}"#);
    assert_eq!(read("agents/critic.agent.md"), "my own critic");
    sandbox.run(&["uninstall"]).success();
    assert_eq!(read("settings.json"), r#"{"theme":"dim"}"#);
}

#[test]
fn the_hook_file_that_would_deny_every_tool_is_replaced_here_and_named_elsewhere() {
    let sandbox = old_installation();
    sandbox.run(&["doctor"]).exits(1).stdout_has("denies every tool");
    sandbox
        .run(&["setup"])
        .success()
        .stdout_has(&format!("--finalize-hooks` in {}/other", sandbox.root.display()));
    assert_lacks(&sandbox.read(HOOKS), "copilot-native-hook");
    assert_has(&sandbox.read(HOOKS), "./mine");
    assert_has(&sandbox.read(HOOKS), "omghc hook preToolUse");
}

#[test]
fn the_old_flags_still_work() {
    let sandbox = Sandbox::without_real_copilot();
    sandbox.run(&["setup", "--plugin", "--legacy", "--merge-agents", "--scope=user", "--no-hooks"]).success();
    sandbox.run(&["config", "get", "disabled_hooks"]).success().stdout_has("preToolUse");
    sandbox.run(&["setup"]).success().stdout_has("These hooks stay off");
    sandbox.run(&["config", "set", "disabled_hooks", "[]"]).success();
    sandbox.run(&["setup", "--finalize-hooks"]).success();
    assert_eq!(sandbox.git(&["status", "--porcelain", "--untracked-files"]), format!("?? {HOOKS}"));
}

#[test]
fn finalize_mcp_replaces_a_different_entry_only_by_force() {
    let sandbox = Sandbox::without_real_copilot();
    let file = sandbox.in_home(".copilot/mcp-config.json");
    sandbox.write(&file, r#"{"mcpServers":{"omghc_wiki":{"command":"mine"}}}"#);
    sandbox.run(&["setup", "--finalize-mcp"]).exits(1).stderr_has("--force");
    sandbox.run(&["setup", "--finalize-mcp", "--force"]).success();
    let saved: serde_json::Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    assert_eq!(saved["mcpServers"].as_object().unwrap().len(), 4);
    assert_eq!(saved["mcpServers"]["omghc_wiki"]["args"], json!(["mcp-serve", "omghc_wiki"]));
}
