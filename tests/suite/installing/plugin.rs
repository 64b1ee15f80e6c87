//! `omghc setup` for the user's Copilot.

use super::snapshot;
use crate::support::{Call, Reply, Sandbox, assert_has, assert_lacks};

const SETTINGS: &str = ".copilot/settings.json";
const COMMENTED: &str =
    "\u{feff}// mine\r\n{\r\n\t\"theme\": \"dim\", // why\r\n\t\"enabledPlugins\": {},\r\n}";

#[test]
fn the_users_files_are_kept_and_uninstall_gives_every_byte_back() {
    let sandbox = Sandbox::without_real_copilot();
    sandbox.write(sandbox.in_home(SETTINGS), COMMENTED);
    sandbox.write(sandbox.in_home(".copilot/agents/critic.agent.md"), "my critic");
    sandbox.write(sandbox.in_home(".copilot/skills/ralph/SKILL.md"), "my ralph");
    let before = snapshot(&sandbox.home);
    sandbox.run(&["setup"]).success().stdout_has("copilot login");
    let settings = sandbox.read(sandbox.in_home(SETTINGS));
    assert!(settings.starts_with("\u{feff}// mine\r\n{\r\n\t\"theme\": \"dim\", // why\r\n"), "{settings}");
    assert_has(&settings, "\"omghc@omghc-local\": true");
    sandbox.run(&["setup"]).success().stdout_has("up to date");
    sandbox.run(&["setup", "--finalize-mcp"]).success();
    sandbox.run(&["uninstall"]).success();
    assert_eq!(snapshot(&sandbox.home), before);
    assert!(!sandbox.in_home(".local/state/omghc/marketplace").exists());
}

#[test]
fn settings_changed_after_setup_survive_an_uninstall() {
    let sandbox = Sandbox::without_real_copilot();
    let file = sandbox.in_home(SETTINGS);
    sandbox.run(&["setup"]).success();
    sandbox.write(&file, sandbox.read(&file).replacen('{', "{\n  // later\n  \"beep\": false,", 1));
    sandbox.run(&["uninstall"]).success();
    assert_eq!(sandbox.read(&file), "{\n  // later\n  \"beep\": false\n}\n");
}

#[test]
fn a_dry_run_writes_nothing() {
    let mut sandbox = Sandbox::without_real_copilot();
    sandbox.set("SHELL", "/bin/bash");
    sandbox
        .run(&["setup", "--dry-run"])
        .success()
        .stdout_has("would create ~/.bashrc")
        .stdout_has("settings.json");
    assert_eq!(std::fs::read_dir(&sandbox.home).unwrap().count(), 1, "only .gitconfig");
    sandbox.run(&["setup"]).success();
    let installed = snapshot(&sandbox.home);
    sandbox.run(&["uninstall", "--dry-run"]).success().stdout_has("would remove ~/.bashrc");
    assert_eq!(snapshot(&sandbox.home), installed);
}

#[test]
fn settings_that_cannot_be_parsed_are_never_lost() {
    let mut sandbox = Sandbox::without_real_copilot();
    sandbox.set("SHELL", "bash");
    sandbox.write(sandbox.in_home(SETTINGS), "{ \"theme\": ");
    sandbox.run(&["setup"]).exits(1).stderr_has("--force").stdout_has(".bashrc");
    assert_eq!(sandbox.read(sandbox.in_home(SETTINGS)), "{ \"theme\": ");
    let report = sandbox.run(&["setup", "--force", "--json"]).success().json();
    assert_eq!(sandbox.read(report["changes"][0]["backup"].as_str().unwrap()), "{ \"theme\": ");
    assert_has(&sandbox.read(sandbox.in_home(SETTINGS)), "omghc-local");
}

#[test]
fn refresh_repairs_what_is_installed_and_adds_nothing() {
    let mut sandbox = Sandbox::without_real_copilot();
    sandbox.set("SHELL", "zsh").run(&["setup", "--shell", "bash"]).success();
    let snippet = sandbox.in_home(".local/state/omghc/shell/init.bash");
    sandbox.write(&snippet, "old");
    sandbox.run(&["setup", "--refresh"]).success();
    assert_has(&sandbox.read(snippet), "alias __");
    assert!(!sandbox.in_home(".zshrc").exists() && !sandbox.in_home(".copilot").exists());
}

#[test]
fn uninstall_works_with_broken_settings_and_with_nothing_installed() {
    let sandbox = Sandbox::new();
    sandbox.settings("model = ");
    sandbox.run(&["uninstall", "--force"]).success().stdout_has("Nothing was installed");
}

#[test]
fn the_oldest_copilot_loads_the_plugin_and_the_comments_stay() {
    let mut sandbox = Sandbox::new();
    sandbox.use_oldest_copilot();
    let model = sandbox.model(|_| Reply::text("fine"));
    sandbox.write(sandbox.in_home(SETTINGS), "// mine\n{}\n");
    sandbox.run(&["setup"]).success();
    assert_has(&sandbox.read(sandbox.in_home(SETTINGS)), "// mine");
    sandbox.command(&sandbox.vars["OMGHC_COPILOT"]).arg("--agent=omghc:critic").pipe("hello").success();
    assert_eq!(model.prompts().len(), 1);
    sandbox.run(&["uninstall"]).success();
    assert_eq!(sandbox.read(sandbox.in_home(SETTINGS)), "// mine\n{}\n");
    assert_lacks(&sandbox.read(sandbox.in_home(".copilot/config.json")), "omghc-local");
}
