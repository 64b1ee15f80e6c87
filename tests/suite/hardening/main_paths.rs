//! `__`, a loop and a team, one after the other, in the real Copilot CLI.

use crate::support::{Call, Reply, Sandbox, assert_has};

const HARD_NAME: &str = "it's \"my\" $HOME é 家 папка ";

#[test]
fn they_work_in_paths_with_spaces_quotes_and_other_scripts() {
    let mut sandbox = Sandbox::named(HARD_NAME).with_repository(&[]);
    let model = sandbox.model(|request| match request.prompt() {
        prompt if prompt.contains("# Your task") => request.run_then("touch 'от team'", "added"),
        prompt if prompt.contains("<promise>") => {
            request.run_then("touch '文 loop'", "<promise>DONE</promise>")
        }
        _ => Reply::text("an answer"),
    });
    let [program, shortcut] = ["omghc", "__"].map(|name| format!("\"$(command -v {name})\""));
    let install = format!(
        "set -- {program} {shortcut} ../bin; ln \"$@\" || cp \"$@\"; omghc setup --shell bash && omghc setup"
    );
    sandbox.sh(&install).run().success();

    let typed = ". ~/.bashrc\n__ $analyze the build";
    sandbox.command("bash").args(["--norc", "-ic", typed]).run().success().stdout_has("an answer");
    assert_has(&model.last().prompt(), "omghc-skill name=\"analyze\"");
    sandbox.ask(&["go on"]).success();
    assert!(model.last().tools().contains(&"omghc-memory"));

    sandbox.set("OMGHC_HOOK_LOG", sandbox.root.join("hooks.log"));
    sandbox.ask(&["$ralph", "--verify", "test -e '文 loop'", "fix"]).success();
    assert_has(&sandbox.read("../hooks.log"), "preToolUse");
    sandbox.run(&["undo"]).success().stdout_has("文 loop");

    sandbox.lone_worker("- [ ] add a file", "true").run().success();
    assert_eq!(sandbox.git(&["ls-files", "-z"]) + &sandbox.git(&["status", "--short"]), "от team\0");
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_team_works_on_the_oldest_copilot() {
    let mut sandbox = Sandbox::repository(&[]);
    sandbox.use_oldest_copilot();
    sandbox.model(|request| request.run_then("echo work >file", "added"));
    sandbox.lone_worker("- [ ] add a file", "test -e file").arg("--max-credits=50").run().success();
    assert_eq!(sandbox.git(&["show", "main:file"]), "work");
}

#[test]
fn a_copilot_that_idles_after_compacting_is_not_waited_for() {
    let sandbox = Sandbox::new();
    sandbox.stand_in(
        r#"history=~/.copilot/session-state/$OMGHC_DRIVEN_SESSION; mkdir -p "$history"
        echo '{"type":"session.compaction_complete","data":{"success":true}}' >"$history/events.jsonl"
        exec sleep 1000"#,
    );
    sandbox.ask(&["/compact"]).success().stdout_has("compacted");
    sandbox.assert_no_process_is_left();
}
