use serde_json::Value;

use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const PLUGIN: &str = ".local/state/omghc/marketplace/plugins/omghc";

/// The check's status, message and advice on one line.
fn finding(report: &Value, name: &str) -> String {
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    let check = check.unwrap_or_else(|| panic!("no {name} in {report:#}"));
    ["status", "message", "advice"].map(|field| check[field].as_str().unwrap_or_default()).join(" ")
}

fn examine(sandbox: &Sandbox, name: &str) -> String {
    finding(&sandbox.run(&["doctor", "--json"]).json(), name)
}

#[test]
fn a_finished_setup_has_no_warning() {
    let mut sandbox = Sandbox::without_real_copilot();
    sandbox.set("SHELL", "bash").set("GH_TOKEN", "github_pat_x");
    assert_has(&examine(&sandbox, "Plugin"), "omghc setup");
    assert_has(&examine(&sandbox, "Shell: bash"), "omghc setup --shell bash");
    sandbox.run(&["setup"]).success();
    sandbox.run(&["setup", "--scope=project"]).success();
    sandbox.run(&["doctor"]).success().stdout_has("1.0.102").stdout_has("0 warnings, 0 failed");
}

#[test]
fn the_logins_source_is_named_and_its_value_is_not() {
    let mut sandbox = Sandbox::without_real_copilot();
    assert_has(&examine(&sandbox, "Auth"), "fail no login was found run `copilot login`");
    sandbox.write(
        sandbox.in_home(".copilot/config.json"),
        "// managed\n{\"loggedInUsers\":[{\"login\":\"x\"}]}",
    );
    assert_has(&examine(&sandbox, "Auth"), "stored login");
    for name in ["GITHUB_TOKEN", "GH_TOKEN", "COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_BASE_URL"] {
        let report = sandbox.set(name, "hunter2").run(&["doctor", "--json"]).success();
        assert_has(&finding(&report.json(), "Auth"), &format!(" {name}"));
        assert_lacks(&report.stdout, "hunter2");
    }
}

#[test]
fn broken_things_are_findings_and_stop_no_other_check() {
    let mut sandbox =
        Sandbox::repository(&[(".omghc/memory/project-memory.json", "{"), (".omghc/prompts/x.md", "")]);
    sandbox.settings("model = ");
    sandbox.write(sandbox.in_home(".copilot/settings.json"), "[");
    let report = sandbox.set("OMGHC_COPILOT", "absent").run(&["doctor", "--json"]).exits(1).json();
    assert_has(&finding(&report, "Settings"), "config.toml: line 1");
    assert_has(&finding(&report, "Copilot CLI"), "npm install");
    assert_has(&finding(&report, "Plugin"), "fail cannot parse");
    assert_has(&finding(&report, "Project .omghc/"), "project-memory.json");
    assert_has(&finding(&report, "Agents"), "x.md");
    assert_eq!(report["summary"]["failed"], 5);
}

#[test]
fn another_omghc_on_path_is_named() {
    let sandbox = Sandbox::without_real_copilot();
    sandbox.program("omghc", "");
    let report = sandbox.command(super::OMGHC).args(["doctor", "--json"]).run().json();
    assert_has(&finding(&report, "Program"), "another program");
}

#[test]
fn a_run_whose_process_was_killed_is_stale() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in("kill -KILL $PPID");
    assert_eq!(sandbox.run(&["ralph", "fix it"]).code, None);
    assert_has(&examine(&sandbox, "Runs"), "omghc continue");
}

#[test]
fn the_probe_proves_the_plugin_with_no_login_and_leaves_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.set("COPILOT_PROVIDER_TYPE", "anthropic").run(&["setup"]).success();
    let report = sandbox.run(&["doctor", "--probe-hooks", "--json"]).success().json();
    for proof in ["skill", "keyword", "MCP", "preToolUse", "agentStop", "preCompact", "errorOccurred"] {
        assert!(finding(&report, &format!("Probe: {proof}")).starts_with("ok"));
    }
    assert_eq!(report["hookWiringProbe"]["status"], "ok");
    assert!(!sandbox.in_home(".copilot/session-state").exists() && !sandbox.path(".omghc").exists());
}

#[test]
fn the_probe_fails_for_each_part_that_does_not_load() {
    let sandbox = Sandbox::new();
    sandbox.run(&["doctor", "--probe-hooks"]).exits(1).stdout_has("not enabled");
    sandbox.run(&["setup"]).success();
    let plugin = sandbox.in_home(PLUGIN);
    sandbox.write(
        plugin.join("hooks.json"),
        sandbox.read(plugin.join("hooks.json")).replace("hook agentStop", "x"),
    );
    sandbox.write(plugin.join(".mcp.json"), "{}");
    sandbox.write(plugin.join("skills/help/SKILL.md"), "");
    let report = sandbox.run(&["doctor", "--probe-hooks", "--json"]).exits(1).json();
    for (proof, status) in [("agentStop", "fail"), ("MCP", "fail"), ("skill", "fail"), ("preToolUse", "ok")] {
        assert!(finding(&report, &format!("Probe: {proof}")).starts_with(status), "{proof}: {report:#}");
    }
}
