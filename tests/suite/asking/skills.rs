use serde_json::json;

use crate::support::{Sandbox, assert_has, assert_lacks};

#[test]
fn the_project_hides_the_user_who_hides_the_bundle() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.prompt_for(&["$analyze", "it"]), "Question: it");
    for folder in ["../home/.copilot", "../home/.config/omghc", ".github", ".omghc"] {
        sandbox.write(format!("{folder}/skills/analyze/SKILL.md"), format!("From {folder}: $ARGUMENTS."));
        assert_has(&sandbox.prompt_for(&["$analyze", "it"]), &format!("From {folder}: it."));
    }
}

#[test]
fn a_skill_loads_as_people_save_it_and_a_broken_one_costs_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".github/skills/Ship/skill.md",
        "\u{feff}---\r\ndescription: Use when: shipping\r\n---\r\nShip\r\nit\r\n",
    );
    sandbox.write(".github/skills/analyze/SKILL.md", "---\nname: never closed");
    assert_has(&sandbox.prompt_for(&["$ship"]), "Ship\nit\n");
    sandbox
        .ask(&["--dry-run", "$analyze", "it"])
        .success()
        .stderr_has("no closing")
        .stdout_has("Question: it");
    let listed = sandbox.run(&["list"]).success().stdout_has("[project] Use when: shipping");
    assert_eq!(listed.stderr.lines().count(), 1);
    sandbox.write(".github/skills/huge/SKILL.md", "x".repeat(70_000));
    sandbox.ask(&["--dry-run", "$huge"]).exits(2).stderr_has("larger than 64 KB");
}

#[test]
fn role_combines_with_a_skill_and_picks_the_role_of_a_shared_name() {
    let sandbox = Sandbox::new();
    let chosen = |args: &[&str]| {
        let call = sandbox.rehearse(args);
        json!([call["skill"], call["role"]])
    };
    assert_eq!(chosen(&["$git-master", "tidy"]), json!(["git-master", null]));
    assert_eq!(chosen(&["--role", "git-master", "tidy"]), json!([null, "git-master"]));
    assert_eq!(chosen(&["--skill", "analyze", "$librarian", "it"]), json!(["analyze", "researcher"]));
    let both = sandbox.prompt_for(&["--role", "critic", "$analyze", "it"]);
    assert!(both.contains("You are the critic") && both.contains("Question: it"));
    sandbox.ask(&["--role", "critic", "$architect", "it"]).exits(2).stderr_has("two roles");
}

#[test]
fn list_keeps_the_older_flags_and_shape() {
    let sandbox = Sandbox::new();
    let all = sandbox.run(&["list", "--json"]).success().json();
    assert_eq!(all["summary"], json!({ "skills": 35, "prompts": 33, "agents": 33 }));
    for (flag, list) in
        [("--skills-only", "skills"), ("--prompts-only", "prompts"), ("--agents-only", "agents")]
    {
        assert_eq!(
            sandbox.run(&["list", "--json", flag]).json(),
            json!({ list: all[list], "summary": all["summary"] })
        );
    }
    assert_lacks(&sandbox.run(&["list", "--skills-only"]).stdout_has("$analyze").stdout, "$architect");
}

#[test]
fn a_new_skill_works_and_its_removal_loses_nothing() {
    let sandbox = Sandbox::new();
    let file = std::path::PathBuf::from(sandbox.run(&["skill", "new", "ship"]).success().stdout.trim());
    sandbox.write(file.with_file_name("helper.sh"), "mine");
    assert_has(&sandbox.prompt_for(&["$ship", "today"]), "Task: today");
    sandbox.run(&["skill", "new", "ship"]).exits(2).stderr_has("exists already");
    sandbox.run(&["skill", "new", "../out"]).exits(2);
    let removed = sandbox.run(&["skill", "remove", "ship"]).success().stdout;
    assert_has(&sandbox.read(removed.split("a copy is in ").nth(1).unwrap().trim()), "name: ship");
    assert_eq!(sandbox.read(file.with_file_name("helper.sh")), "mine");
    sandbox.run(&["skill", "show", "ship"]).exits(2);
}

#[test]
fn editing_a_bundled_role_edits_a_copy() {
    let mut sandbox = Sandbox::new();
    sandbox.program("editor", "echo 'Be brief.' >>\"$1\"");
    sandbox.run(&["skill", "remove", "critic"]).exits(2).stderr_has("bundled");
    sandbox.set("EDITOR", "editor").run(&["skill", "edit", "--project", "momus"]).success();
    assert_has(&sandbox.read(".omghc/prompts/critic.md"), "You are the critic");
    sandbox.run(&["skill", "show", "critic"]).stdout_has("Be brief.");
    assert_has(&sandbox.prompt_for(&["$critic", "it"]), "Be brief.");
}

#[test]
fn a_skill_answers_to_its_declared_name_as_in_copilot() {
    let sandbox = Sandbox::new();
    sandbox.write(".github/skills/dep/SKILL.md", "---\nname: Deploy\n---\nShip to $ARGUMENTS.");
    for keyword in ["$deploy", "$dep"] {
        assert_has(&sandbox.prompt_for(&[keyword, "prod"]), "Ship to prod.");
    }
}
