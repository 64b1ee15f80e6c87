//! The plugin as the real Copilot CLI loads it.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Call, Finished, Reply, Sandbox, assert_has, assert_lacks};

fn plugin_file(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.home.join(".local/state/omghc/marketplace/plugins/omghc").join(name)
}

/// Plain Copilot in prompt mode.
pub(super) fn copilot(sandbox: &Sandbox, prompt: &str) -> Finished {
    sandbox.command("copilot").arg("--allow-all").pipe(prompt).success()
}

#[test]
fn with_everything_on_it_adds_at_most_8_kb_to_a_request() {
    let mut sandbox = Sandbox::repository(&[]);
    let model = sandbox.model(|_| Reply::text("ok"));
    let notes: Vec<_> =
        (0..200).map(|n| format!("[2026-01-01T00:00:00.000Z] note {n} {}\n", "x".repeat(30))).collect();
    sandbox.write(".omghc/memory/notepad/priority.md", notes.concat());
    copilot(&sandbox, "hello");
    let bare = model.last().0.to_string().len();
    sandbox.run(&["setup"]).success();
    copilot(&sandbox, "hello");
    let request = model.last();
    assert_eq!(request.tools().iter().filter(|tool| tool.starts_with("omghc-")).count(), 8);
    assert_has(&request.history(), "note 199");
    let added = request.0.to_string().len() - bare;
    assert!(added <= 8192, "it adds {added} bytes");
}

#[test]
fn a_read_only_agent_gets_reading_tools_and_its_tiers_model() {
    let mut sandbox = Sandbox::new();
    let model =
        sandbox.model(|request| match (request.prompt().contains("delegate"), request.results().len()) {
            (true, 0) => Reply::tool(
                "task",
                &json!({ "agent_type": "omghc:critic", "prompt": "judge", "name": "c", "description": "d" }),
            ),
            _ => Reply::text("ok"),
        });
    sandbox.settings("tiers.opus = 'big-model'");
    sandbox.run(&["setup"]).success();
    copilot(&sandbox, "delegate");
    let critic = model.requests().into_iter().find(|request| request.prompt().contains("judge")).unwrap();
    assert_eq!((critic.model(), critic.tools()), ("big-model", vec!["view", "grep", "glob"]));
}

#[test]
fn every_agent_that_a_skill_names_is_offered_to_the_model() {
    let sandbox = Sandbox::new();
    sandbox.run(&["setup"]).success();
    let skills = plugin_file(&sandbox, "skills").read_dir().unwrap();
    let skills: Vec<_> = skills.map(|skill| sandbox.read(skill.unwrap().path().join("SKILL.md"))).collect();
    assert_eq!((skills.len(), plugin_file(&sandbox, "agents").read_dir().unwrap().count()), (35, 33));
    for agent in skills.iter().flat_map(|skill| skill.split("`omghc:").skip(1)) {
        let name = agent.split('`').next().unwrap();
        assert_lacks(
            &sandbox.read(plugin_file(&sandbox, &format!("agents/{name}.agent.md"))),
            "disable-model-invocation",
        );
    }
}

#[test]
fn a_missing_or_broken_omghc_denies_nothing() {
    let sandbox = Sandbox::new();
    let moved = sandbox.root.join("it's $here/omghc");
    std::fs::create_dir(moved.parent().unwrap()).unwrap();
    sandbox.command("cp").arg(env!("CARGO_BIN_EXE_omghc")).arg(&moved).run().success();
    sandbox.command(&moved).arg("setup").run().success();
    let hooks: Value = serde_json::from_str(&sandbox.read(plugin_file(&sandbox, "hooks.json"))).unwrap();
    let payload = json!({ "toolName": "bash", "toolArgs": { "command": "rm -rf /" } }).to_string();
    let run = |shell: &str, form: &str| {
        let line = hooks["hooks"]["preToolUse"][0][form].as_str().unwrap();
        sandbox.command(shell).args(["-c", line]).pipe(&payload).success().stdout
    };
    sandbox.program("omghc", "exit 2");
    for (shell, form) in [("bash", "bash"), ("pwsh", "powershell")] {
        assert_has(&run(shell, form), "deny");
    }
    std::fs::remove_file(moved).unwrap();
    for (shell, form) in [("bash", "bash"), ("pwsh", "powershell")] {
        assert_eq!(run(shell, form), "");
    }
}

#[test]
fn a_loop_writes_the_plugin_only_when_it_is_out_of_date() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in("answer '<promise>DONE</promise>'");
    let run_loop = || sandbox.run(&["ralph", "--verify=true", "--max-iterations=1", "look"]);
    let written = |name| plugin_file(&sandbox, name).metadata().unwrap().modified().unwrap();
    run_loop();
    let first = written("hooks.json");
    sandbox.write(plugin_file(&sandbox, "skills/retired/SKILL.md"), "");
    sandbox.settings("roles.critic.model = 'other'");
    run_loop();
    assert_has(&sandbox.read(plugin_file(&sandbox, "agents/critic.agent.md")), "model: \"other\"");
    assert_eq!((written("hooks.json"), plugin_file(&sandbox, "skills/retired").exists()), (first, false));
}
