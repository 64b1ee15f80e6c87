//! Whole sessions of the real Copilot CLI after `omghc setup`.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::plugin::copilot;
use crate::support::{Call, Model, Reply, Request, Sandbox, Terminal, assert_has, wait_until};

const DONE: &str = "Fixed.\n<promise>DONE</promise>";

fn installed(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> (Sandbox, Model) {
    let mut sandbox = Sandbox::repository(&[(".omghc/config.toml", "run.verify = 'cat fixed'")]);
    let model = sandbox.model(script);
    sandbox.run(&["setup"]).success();
    (sandbox, model)
}

fn enter(terminal: &Terminal, line: &str) {
    terminal.press(line);
    terminal.wait_for(&format!("❯ {line}"));
    terminal.press("\r");
}

#[test]
fn ralph_in_interactive_copilot_has_its_skill_checks_memory_and_tools() {
    let (sandbox, model) = installed(|request| {
        match (request.prompt().contains("the work is not finished"), request.results().len()) {
            (_, 0) if request.prompt().contains("tidy up") => {
                Reply::tool("omghc-mode", &json!({ "op": "plan_enter" }))
            }
            (_, 1) if request.prompt().contains("tidy up") => Reply::shell("touch tidied"),
            (false, 0) => Reply::tool("omghc-memory", &json!({ "op": "show" })),
            (true, 0) => Reply::shell("touch fixed"),
            (true, _) => Reply::text(format!("<remember>fixed must exist</remember>\n\n{DONE}")),
            (false, _) => Reply::text(DONE),
        }
    });
    sandbox.run(&["memory", "directive", "never use tabs"]).success();
    sandbox.run(&["memory", "note", "the flaky test is t7"]).success();
    sandbox.write(
        sandbox.home.join(".copilot/config.json"),
        json!({ "trustedFolders": [sandbox.project] }).to_string(),
    );
    let mut terminal = Terminal::open(sandbox.command("copilot").arg("--allow-all"), 160);
    terminal.wait_for("? help");
    enter(&terminal, "$ralph \"fix the failing tests\"");
    terminal.wait_for("$ralph is done");

    let history = model.last().history();
    assert_eq!(history.matches("Work on this until it is really finished").count(), 1);
    for part in ["never use tabs", "the flaky test is t7", "fixed: No such file"] {
        assert_has(&history, part);
    }
    assert_has(&sandbox.read(".omghc/memory/notepad/working.md"), "fixed must exist");

    let calls = model.requests().len();
    enter(&terminal, "$cancel");
    terminal.wait_for("Nothing is running");
    assert_eq!(model.requests().len(), calls);
    enter(&terminal, "/omghc:ralph tidy up");
    wait_until("the slash command's loop has ended", || {
        let state = sandbox.read(".omghc/state/ralph-state.json");
        state.contains("\"task_description\": \"tidy up\"") && state.contains("completed")
    });
    assert_has(&model.last().history(), "omghc denied `touch tidied`: in plan mode");
    // Typed before the turn has ended, it would be queued for good.
    terminal.wait_for("0 files changed");
    terminal.wait_for("? help");
    enter(&terminal, "/exit");
    assert_eq!(terminal.finish(), 0);
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_loop_that_meets_copilots_cap_goes_on_with_omghc_continue() {
    let (sandbox, model) = installed(|request| match request.prompt() {
        prompt if prompt.contains("Do no more work") => Reply::text("I stopped: see omghc continue."),
        _ if request.history().contains("omghc-skill name=\"ralph\"") => Reply::text(DONE),
        _ => request.run_then("touch fixed", DONE),
    });
    // The project's hook file sends each event a second time.
    sandbox.run(&["setup", "--scope=project"]).success();
    sandbox.write(
        sandbox.home.join(".copilot/config.json"),
        json!({ "trustedFolders": [sandbox.project] }).to_string(),
    );
    copilot(&sandbox, "$ralph fix the parser").stdout_has("I stopped");
    assert_eq!(model.requests().len(), 9);
    assert_eq!(model.last().history().matches("omghc-skill name").count(), 1);
    sandbox.run(&["continue"]).success();
    assert_has(&model.last().history(), "fix the parser");
}

#[test]
fn open_to_do_items_continue_an_active_mode_three_times() {
    // Enough rows for several pages of the database, and one that overflows its page.
    let insert = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) \
        INSERT INTO todos (id, title, description, status) SELECT i, 'item ' || i, hex(zeroblob(iif(i = 290, 9000, 9))), \
        CASE i WHEN 7 THEN 'pending' WHEN 8 THEN 'blocked' WHEN 290 THEN 'in_progress' ELSE 'done' END FROM n";
    let (sandbox, model) = installed(move |request| {
        if request.prompt().contains("$ultrawork") && request.results().is_empty() {
            Reply::tool("sql", &json!({ "description": "plan", "query": insert }))
        } else {
            Reply::text("That is all.")
        }
    });
    copilot(&sandbox, "$ultrawork port it");
    let prompts = model.prompts();
    assert_eq!(prompts.len(), 4, "{prompts:?}");
    assert_has(&prompts[3], "truth:\n- item 7\n- item 290");
}

#[test]
fn a_skill_arrives_once_under_double_underscore_and_in_the_oldest_copilot() {
    let (mut sandbox, model) = installed(|_| Reply::text("ok"));
    sandbox.ask(&["$analyze", "the", "build"]).success();
    assert_eq!(model.last().history().matches("omghc-skill name=\"analyze\"").count(), 1);
    sandbox.use_oldest_copilot();
    sandbox.run(&["setup"]).success();
    sandbox
        .command(&sandbox.vars["OMGHC_COPILOT"])
        .arg("--allow-all")
        .pipe("$deepsearch the build")
        .success();
    assert_eq!(model.last().history().matches("omghc-skill name=\"deepsearch\"").count(), 1);
}

#[test]
fn the_agent_runs_its_own_work_from_a_goal_to_the_webhook() {
    let step = AtomicUsize::new(0);
    let (mut sandbox, model) = installed(move |request| {
        if !request.tools().contains(&"omghc-goal") {
            return Reply::text(match request.prompt() {
                prompt if !prompt.contains("You are an advisor") => "The parser is in src/parse.rs.",
                prompt if prompt.contains("The goal is met.") => "No concern.",
                _ => "<concern>name the file fixed</concern>",
            });
        }
        match step.fetch_add(1, Ordering::SeqCst) {
            0 => Reply::tool(
                "omghc-goal",
                &json!({ "op": "create", "objective": "fix the parser", "check": "cat fixed" }),
            ),
            1 => Reply::tool("omghc-mode", &json!({ "op": "plan_enter" })),
            2 => Reply::tool("create", &json!({ "path": "early", "file_text": "" })),
            3 => Reply::tool("omghc-mode", &json!({ "op": "plan_exit" })),
            4 => Reply::tool(
                "omghc-task",
                &json!({ "op": "start", "role": "explore", "prompt": "where is the parser" }),
            ),
            _ if !request.history().contains("src/parse.rs") => Reply::shell("sleep 0.3"),
            _ if !request.history().contains(r#""op":"output""#) => {
                Reply::tool("omghc-task", &json!({ "op": "output", "id": "1" }))
            }
            _ if !request.history().contains("name the file fixed") => Reply::text("I am finished."),
            _ if request.history().contains(r#""op":"complete""#) => Reply::text("The goal is met."),
            _ if request.results().is_empty() => Reply::shell("touch fixed"),
            _ => Reply::tool("omghc-goal", &json!({ "op": "complete" })),
        }
    });
    // Any server that records JSON will do for a webhook.
    let webhook = Model::start(|_| Reply::text("ok")).unwrap();
    let (_, url) = webhook.vars().into_iter().find(|(name, _)| name.ends_with("URL")).unwrap();
    sandbox.set("OMGHC_NOTIFY_SLACK_WEBHOOK", url);
    sandbox.run(&["advisor", "enable"]).success();
    copilot(&sandbox, "fix the parser").stdout_has("The goal is met.");

    let last = model.requests().into_iter().rfind(|request| request.tools().contains(&"omghc-goal")).unwrap();
    for part in ["in plan mode you may only read", "The parser is in src/parse.rs.", "name the file fixed"] {
        assert_has(&last.history(), part);
    }
    assert!(!sandbox.path("early").exists());
    assert_has(&webhook.last().0.to_string(), "fix the parser");
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_note_in_the_answer_to_a_question_is_saved_once() {
    let mut sandbox = Sandbox::repository(&[]);
    sandbox.model(|_| Reply::text("Yes. <remember>the port is 8081</remember>"));
    sandbox.run(&["setup", "--no-shell"]).success();
    sandbox.ask(&["which port"]).success().stderr_has("noted: the port is 8081");
    assert_eq!(sandbox.read(".omghc/memory/notepad/working.md").matches("8081").count(), 1);
}
