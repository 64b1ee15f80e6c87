//! The skills and agents that Copilot loads, and what a read-only call can do.

use serde_json::json;

use crate::support::{Reply, Sandbox, assert_has, assert_lacks};

#[test]
fn a_keyword_finds_whatever_copilot_loads() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.write("../home/.copilot/settings.json", r#"{"skillDirectories": ["~/more"]} // mine"#);
    for (file, keyword) in [
        (".agents/skills/git-commit/SKILL.md", "$git-commit"),
        (".claude/skills/group/nested/SKILL.md", "$nested"),
        (".claude/commands/ship.md", "$ship"),
        (".github/prompts/Notes.draft.prompt.md", "$notes.draft"),
        (".github/agents/debug.agent.md", "$debug"),
        (".claude/agents/Tidy.md", "$tidy"),
        ("../home/.agents/skills/own/SKILL.md", "$own"),
        ("../home/.copilot/agents/mine.agent.md", "$mine"),
        ("../home/more/added/SKILL.md", "$added"),
    ] {
        sandbox.write(file, format!("---\ndescription: d\n---\nText of {file}"));
        assert_has(&sandbox.prompt_for(&[keyword, "go"]), file);
    }
    sandbox.write("../home/.copilot/agents/architect.agent.md", "Left by another tool");
    assert_lacks(&sandbox.prompt_for(&["$architect", "go"]), "another tool");
    sandbox.write(".github/agents/look.agent.md", "---\ntools: ['read', 'search']\n---\nLook.");
    sandbox.ask(&["--dry-run", "$look", "go"]).stderr_has("(read-only)");
}

#[test]
fn a_prompt_file_that_only_names_an_agent_stands_for_it() {
    let sandbox = Sandbox::repository(&[
        (".github/prompts/speckit.plan.prompt.md", "---\nagent: speckit.plan\n---\n"),
        (".github/agents/speckit.plan.agent.md", "---\ntools: ['read']\n---\nDraw up $ARGUMENTS now."),
    ]);
    let shown = sandbox.ask(&["--dry-run", "$speckit.plan", "an export"]).success();
    let shown = format!("{}{}", shown.stdout, shown.stderr);
    assert_has(&shown, "Draw up an export now.");
    assert_has(&shown, "(read-only)");
    assert_lacks(&shown, "hides");
    sandbox.ask(&["$speckit.pln", "x"]).exits(2).stderr_has("$speckit.plan");
}

#[test]
fn an_unfinished_or_hidden_keyword_is_pointed_out() {
    let sandbox = Sandbox::repository(&[(".claude/skills/plan/SKILL.md", "Ours.")]);
    sandbox.ask(&["$analy", "x"]).exits(2).stderr_has("$analyze");
    sandbox.ask(&["--dry-run", "$plan", "x"]).success().stderr_has("hides this project's skill");
    sandbox.run(&["list"]).stderr_has("hides this project's skill");
}

#[test]
fn a_read_only_call_reads_history_and_is_not_shown_running_anything_else() {
    let mut sandbox = Sandbox::repository(&[("a", "first line\n")]);
    let model = sandbox.model(|request| {
        let git = |command: &str, args: &[&str]| {
            Reply::tool("omghc_history-git", &json!({ "command": command, "args": args }))
        };
        match request.results().len() {
            0 => git("log", &["-p"]),
            1 => git("blame", &["a"]),
            2 => git("show", &["--output=made"]),
            3 => Reply::shell("touch made"),
            _ => Reply::text("ok"),
        }
    });
    let said =
        sandbox.ask(&["--verbose", "$analyze", "which commit"]).success().stderr_has("did not run").stderr;
    assert_lacks(&said, "· bash");
    for (result, part) in model.last().results().iter().zip(["+first line", "(Test ", "is refused"]) {
        assert_has(result, part);
    }
    assert!(!sandbox.path("made").exists());
}
