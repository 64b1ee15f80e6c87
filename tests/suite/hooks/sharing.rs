use serde_json::{Value, json};

use super::{Heard, Session};
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

#[test]
fn sessions_hear_of_one_anothers_edits_until_they_end() {
    let sandbox = Sandbox::repository(&[]);
    let (first, second) = (Session::new(&sandbox), Session::new(&sandbox));
    first.after_edit("src/a.rs");
    assert_has(&second.start().context(), &format!("session {} is editing src/a.rs", &first.id[..8]));
    let warned = second.before_edit("src/a.rs");
    assert_has(&warned.context(), "src/a.rs was also edited by Copilot session");
    assert_eq!(warned.reply["permissionDecision"], Value::Null);
    first.before_edit("src/a.rs").assert_silent();
    first.end();
    second.before_edit("src/a.rs").assert_silent();
}

#[test]
fn a_claim_is_a_denial_that_names_the_holder_and_the_reason() {
    let sandbox = Sandbox::repository(&[("src/a.rs", "")]);
    let (holder, other) = (Session::new(&sandbox), Session::new(&sandbox));
    holder.start();
    holder.omghc(&["claim", ".", "--reason", "renaming"]).current_dir(sandbox.path("src")).run().success();
    let claim = format!("src is claimed by Copilot session {}: renaming", &holder.id[..8]);
    assert_has(&other.before_edit("src/new.rs").denial(), &claim);
    assert_has(&other.before_shell("sed -i s/a/b/ src/a.rs").denial(), &claim);
    other.before_edit("src2/a.rs").assert_silent();
    holder
        .send_from_subagent("preToolUse", json!({ "toolName": "edit", "toolArgs": { "path": "src/a.rs" } }))
        .assert_silent();
    other.omghc(&["claim", "free", "src/a.rs"]).run().exits(1).stderr_has(&claim);
    other.omghc(&["release", "src"]).run().exits(1).stderr_has("--force");
    assert_lacks(&sandbox.run(&["claim"]).stdout_has("claims src: renaming").stdout, "free");
    holder.omghc(&["release"]).run().success().stdout_has("Released src.");
    other.before_edit("src/a.rs").assert_silent();
}

#[test]
fn a_claim_ends_with_its_holders_process() {
    let sandbox = Sandbox::repository(&[]);
    let mut shell = sandbox.command("sh");
    let running = shell.args(["-c", "omghc claim a; read -r _"]).start_with(std::process::Stdio::piped());
    crate::support::wait_until("it has claimed", || running.stdout().contains("Claimed a"));
    let session = Session::new(&sandbox);
    assert_has(&session.before_edit("a").denial(), "the user's shell");
    running.signal("KILL");
    running.finish();
    session.before_edit("a").assert_silent();
}

#[test]
fn paths_outside_the_checkout_cannot_be_claimed() {
    let sandbox = Sandbox::repository(&[]);
    for path in ["../home", "new/../../x", "/"] {
        sandbox.run(&["claim", path]).exits(2).stderr_has("is outside");
    }
}

#[test]
fn of_many_in_place_workers_one_gets_the_file() {
    let sandbox = Sandbox::repository(&[]);
    let edit = |number| {
        let mut worker = Session::new(&sandbox).driven_by("team");
        worker.vars.push(("OMGHC_CLAIM_EDITS", format!("worker-{number}")));
        worker.before_edit("a.rs").denial()
    };
    let denials = std::thread::scope(|scope| {
        [1, 2, 3, 4, 5, 6]
            .map(|number| scope.spawn(move || edit(number)))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(
        denials.iter().filter(|denial| denial.contains("a.rs is claimed by worker-")).count(),
        5,
        "{denials:?}"
    );
}

#[test]
fn an_editors_chat_claims_through_its_terminal() {
    let sandbox = Sandbox::repository(&[]);
    let chat = |id, tool, input: Value| {
        let payload = json!({ "hookEventName": "PreToolUse", "sessionId": id, "cwd": sandbox.project, "tool_name": tool, "tool_input": input });
        Heard::from(sandbox.omghc(&["hook", "PreToolUse"]).pipe(payload.to_string()))
    };
    chat("one", "run_in_terminal", json!({ "command": "omghc claim 'a b.rs'" }));
    sandbox.run(&["claim", "a b.rs"]).success().stdout_has("for editor session");
    let edit = json!({ "filePath": sandbox.path("a b.rs") });
    chat("one", "replace_string_in_file", edit.clone()).assert_silent();
    assert_eq!(
        chat("two", "replace_string_in_file", edit).reply["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
}

#[test]
fn tell_reaches_a_live_session_once_after_its_next_tool() {
    let sandbox = Sandbox::repository(&[]);
    let session = Session::new(&sandbox);
    session.start();
    sandbox.run(&["tell", "use the v2 API"]).success();
    session.send_from_subagent("postToolUse", json!({ "toolName": "view" })).assert_silent();
    assert_has(&session.after_view().context(), "use the v2 API");
    session.after_view().assert_silent();
}
