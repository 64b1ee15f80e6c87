use crate::support::{Reply, Sandbox, Terminal, assert_has, assert_lacks};

fn delta(text: &str) -> String {
    format!(
        "printf '%s\\n' '{}'",
        serde_json::json!({ "type": "assistant.message_delta", "data": { "deltaContent": text } })
    )
}

#[test]
fn a_raw_prompt_needs_no_quoting_and_the_answer_is_rendered() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model(|request| request.run_then("echo looking", "# Title\nIt is **bold**."));
    let mut terminal = Terminal::open(&sandbox.command("__"), 80);
    terminal.wait_for("__>");
    terminal.press("gpt-5 $debugger what's a > b\x1b[200~\npasted\x1b[201~\r");
    assert_eq!(terminal.finish(), 0);
    terminal.wait_for("· bash echo looking\nTitle\nIt is bold.");
    assert_has(&model.last().prompt(), "\nwhat's a > b\npasted\n\n<omghc-role name=\"debugger\">");
    assert_eq!(model.last().model(), "gpt-5");
}

#[test]
fn the_answer_shows_while_it_is_being_written_and_only_once() {
    let sandbox = Sandbox::new();
    let (start, end) = (delta("First **line**\nhalf a"), delta(" line\x1b]0;title\x07"));
    sandbox.stand_in(&format!(
        "{start}\nuntil [ -e go ]; do sleep 0.05; done\n{end}\nanswer 'First **line** and so on'"
    ));
    let mut terminal = Terminal::open(sandbox.command("__").args(["--read-only", "hi"]), 40);
    terminal.wait_for("First line\nhalf a");
    sandbox.write("go", "");
    assert_eq!(terminal.finish(), 0);
    crate::support::wait_until("the spinner is gone", || terminal.screen().trim_end().lines().count() == 2);
    terminal.wait_for("First line\nhalf a line");
}

#[test]
fn ctrl_c_at_the_raw_prompt_exits_130() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox.command("__"), 80);
    terminal.wait_for("__>");
    terminal.press("never mind\x03");
    assert_eq!(terminal.finish(), 130);
}

#[test]
fn resume_opens_the_same_session_here_in_the_real_copilot() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model(|request| {
        Reply::text(if request.prompt().contains("walrus") { "noted" } else { "resumed fine" })
    });
    sandbox.ask(&["the word is walrus"]).success();
    sandbox.project = sandbox.root.join("other");
    sandbox.write("AGENTS.md", "This is the other folder.");
    let trusted = serde_json::json!({ "trustedFolders": [sandbox.project] });
    sandbox.write(sandbox.home.join(".copilot/config.json"), trusted.to_string());
    let terminal = Terminal::open(sandbox.command("__").args(["-r", "which word?"]), 100);
    terminal.wait_for("resumed fine");
    let request =
        model.requests().into_iter().find(|request| request.prompt().contains("which word?")).unwrap();
    assert_has(&request.history(), "walrus");
    assert_has(&request.0.to_string(), "This is the other folder.");
    assert_lacks(&terminal.screen(), "error:");
    drop(terminal);
    sandbox.assert_no_process_is_left();
}
