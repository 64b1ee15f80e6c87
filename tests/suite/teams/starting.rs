use serde_json::json;

use super::WRITE;
use crate::support::{Call, Sandbox, Terminal, assert_has};

const PLAN: &str = r#"if [ $id = planner ]; then answer '{\"tasks\":[{\"subject\":\"planned\"}]}'; exit; fi"#;

#[test]
fn a_wrong_request_exits_2_and_leaves_nothing() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    for (args, cause) in [
        (&["65:executor", "task"][..], "1 to 64 workers"),
        (&["2:exector", "task"], "did you mean `executor`"),
        (&["3:executor", "task", "--max-credit", "5"], "--max-credits"),
        (&["staus"], "omghc team status"),
        (&["3:executor", "task", "--cli", "codex"], "Copilot CLI alone"),
        (&["3:executor", "task", "--team", "../up"], "not a valid team name"),
        (&["3:executor", "--tasks", "missing.md"], "/missing.md"),
        (&["3:executor"], "nothing to do"),
    ] {
        sandbox.omghc(&["team"]).args(args).run().exits(2).stderr_has(cause);
    }
    sandbox.team("2", "- a (after 2)\n- b (after 1)", &[]).exits(2).stderr_has("cycle");
    sandbox.team("2", "- a (after 9)", &[]).exits(2).stderr_has("\"9\"");
    assert!(!sandbox.path(".omghc").exists());
}

#[test]
fn piped_input_is_a_list_or_else_a_goal() {
    let sandbox = Sandbox::with_workers(&[], &format!("{PLAN}; {WRITE}"));
    sandbox.omghc(&["team", "1:executor"]).pipe("\u{feff}# Plan\r\n* [x] old\r\n* [ ] new\r\n").success();
    assert_eq!((sandbox.merged_tasks("main"), sandbox.task_turns("planner")), (vec!["2".to_owned()], 0));
    sandbox.omghc(&["team", "1:executor"]).pipe("tidy the code\nand more").success();
    assert_has(&sandbox.task_prompt("planner", 1), "tidy the code\nand more");
    sandbox
        .omghc(&["team", "1:executor", "--tasks", "-", "--dry-run"])
        .pipe("one\ntwo")
        .success()
        .stdout_has("2  two");
}

#[test]
fn a_bare_team_takes_up_the_unfinished_list() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.team_api("create-task", json!({ "subject": "from a script" }));
    sandbox.run(&["team", "2:executor"]).success().stderr_has("unfinished tasks of team t");
    assert_eq!(sandbox.merged_tasks("main"), ["1"]);
    sandbox.run(&["team", "2:executor"]).exits(2);
    sandbox.team("1", "- again", &[]).exits(2).stderr_has("there is a team t already");
}

#[test]
fn at_a_terminal_it_asks_and_then_shows_a_row_a_worker() {
    let tool = r#"echo '{"type":"tool.execution_start","data":{"toolName":"bash","arguments":{"command":"make \u001b[2Jall"}}}'"#;
    let sandbox = Sandbox::with_workers(&[], &format!("{PLAN}; {tool}; await seen; {WRITE}"));
    let mut terminal = Terminal::open(&sandbox.omghc(&["team", "2:executor"]), 110);
    terminal.wait_for("What should the team do?");
    terminal.press("build it\r");
    terminal.wait_for("Start with this plan?");
    terminal.press("\r");
    for part in ["1: planned", "bash make all", "idle", "0/1 tasks · 0.0 credits"] {
        terminal.wait_for(part);
    }
    sandbox.raise_flag("seen");
    assert_eq!(terminal.finish(), 0);
    terminal.wait_for("planned  completed");
}

#[test]
fn a_plan_can_be_edited_and_then_run() {
    let sandbox = Sandbox::with_workers(&[], &format!("{PLAN}; {WRITE}"));
    let file = sandbox.run(&["team", "1:executor", "--plan-only", "the goal"]).success().stdout;
    assert_eq!(sandbox.run(&["team", "list", "--json"]).json()["teams"], json!([]));
    sandbox.write(file.trim(), sandbox.read(file.trim()).replace("planned", "edited"));
    sandbox.run(&["team", "1:executor", "--tasks", file.trim()]).success();
    assert_has(&sandbox.task_prompt("1", 1), "the goal\n\n# Your task (1): edited");
}

#[test]
fn a_malformed_plan_is_asked_for_again_once() {
    let sandbox = Sandbox::with_workers(&[], r#"answer '[{\"subject\":\"a\",\"depends_on\":[1]}]'; exit"#);
    sandbox.run(&["team", "1:executor", "the goal"]).exits(3).stderr_has("malformed-reply");
    assert_has(&sandbox.task_prompt("planner", 2), "cycle");
    assert_eq!((sandbox.task_turns("planner"), sandbox.task_turns("1")), (2, 0));
}
