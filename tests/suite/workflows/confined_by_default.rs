//! What the default sandbox means for a project that needs more, and for a machine that has none.

use super::confined::with_markers;
use super::{DONE, FIX, failing_project};
use crate::support::{Call, Sandbox, Terminal, assert_has, assert_lacks};

const FIXING_AGENT: &str = "echo 42 >answer.txt; touch called; answer '<promise>DONE</promise>'";

#[test]
fn checks_that_fail_because_of_it_cost_no_model_call_and_the_printed_setting_mends_that() {
    let team = ["team", "1", "--tasks=list.md"];
    for (command, needs, denied) in [
        (&["ralph", "x"][..], "cat ~/.config/own-tool/data/key", "reading ~/.config/own-tool"),
        (&["ralph", "x", "--commit"], "test -n \"$DB_PASSWORD\"", "the value of DB_PASSWORD"),
        (&team, "touch $OMGHC_TEST_SANDBOX/outside/log", "outside"),
    ] {
        let mut sandbox = with_markers(Sandbox::repository(&[
            ("needs.sh", needs),
            ("list.md", "- x"),
            ("answer.txt", "41"),
        ]));
        sandbox.set("DB_PASSWORD", "made-up-4711").write("../home/.config/own-tool/data/key", "");
        sandbox.stand_in(FIXING_AGENT);
        let ended = sandbox.run(&[command, &["--verify=sh needs.sh", "--no-review"]].concat()).exits(1);
        let ended = ended.stderr_has("fails because of the sandbox").stderr_has(denied);
        assert_lacks(&ended.stderr, "round 1");

        let paste = ended.stderr.split('`').find(|part| part.starts_with("omghc config set")).unwrap();
        sandbox.sh(paste).run().success();
        sandbox.run(&["continue"]).success().stderr_has("run in the sandbox");
    }
}

#[test]
fn a_typed_question_keeps_the_users_rights_and_a_runs_denials_are_in_its_report() {
    let mut sandbox = with_markers(failing_project());
    sandbox.write("../home/notes/plan", "a private plan");
    let script = format!("cat ~/notes/plan; touch $OMGHC_TEST_SANDBOX/outside/marker; {FIX}");
    let model = sandbox.model(move |request| request.run_then(&script, DONE));
    sandbox.run(&["ralph", "do it"]).success();
    assert_has(&sandbox.run(&["report"]).stdout, "the sandbox denied the agent reading ~/notes; writing ");
    assert!(!sandbox.path("../outside/marker").exists());

    sandbox.ask(&["--once", "do it"]).success();
    assert_has(&model.last().results().concat(), "a private plan");
}

#[cfg(target_os = "linux")]
#[test]
fn a_machine_with_no_sandbox_asks_once_at_a_terminal_and_stops_elsewhere() {
    super::mechanisms::refusing(libc::SYS_landlock_create_ruleset, Vec::new(), with_no_sandbox);
}

#[cfg(target_os = "linux")]
fn with_no_sandbox() {
    let sandbox = with_markers(failing_project());
    sandbox.program("bwrap", "echo no user namespaces >&2; exit 1");
    sandbox.stand_in(FIXING_AGENT);
    for command in [&["ralph", "x"][..], &["team", "1", "x"], &["task", "run", "x"], &["ask", "x"]] {
        let ended = sandbox.omghc(command).pipe("piped text");
        assert_has(&format!("{}{}", ended.stdout, ended.stderr), "--no-sandbox");
        assert!(ended.code != Some(0) && !sandbox.path("called").exists(), "{command:?}");
    }

    let mut terminal = Terminal::open(&sandbox.omghc(&["ralph", "x", "--no-review"]), 120);
    terminal.wait_for("[y/N]");
    terminal.press("y\r");
    assert_eq!(terminal.finish(), 0);
    sandbox.sh("git checkout -q answer.txt; rm called").run().success();
    assert_lacks(&sandbox.run(&["ralph", "x", "--no-review"]).success().stderr, "sandbox");
}
