use crate::support::{Call, Reply, Running, Sandbox, wait_until};

fn busy_agent(sandbox: &mut Sandbox) -> Running {
    sandbox.model(|request| request.run_then("setsid sleep 600 & touch started; sleep 600", "done"));
    let running = sandbox.command("__").arg("work").start();
    wait_until("the agent works", || sandbox.path("started").exists());
    running
}

#[test]
fn a_missing_or_old_copilot_says_how_to_get_one() {
    let mut sandbox = Sandbox::new();
    sandbox.program("copilot", "echo 'GitHub Copilot CLI 1.0.59.'");
    sandbox.ask(&["hi"]).exits(1).stderr_has("1.0.59 is too old").stderr_has("npm install");
    sandbox.set("OMGHC_COPILOT", "no-such-copilot");
    let failed = sandbox.ask(&["--json", "hi"]).exits(1).stderr_has("not found").stderr_has("npm install");
    assert_eq!(failed.json()["error"]["kind"], "copilot-missing");
}

#[test]
fn a_logged_out_copilot_names_the_login() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("echo 'Error: No authentication information found.' >&2; exit 1");
    sandbox.ask(&["hi"]).exits(1).stderr_has("not logged in").stderr_has("copilot login");
}

#[test]
fn each_model_failure_has_its_cause_and_no_second_try() {
    for (reply, kind, hint) in [
        (Reply::error(401), "login", "copilot login"),
        (Reply::error(402), "quota", "plan"),
        (Reply::text(""), "empty-answer", "ask again"),
    ] {
        let mut sandbox = Sandbox::new();
        let model = sandbox.model(move |_| reply.clone());
        assert_eq!(sandbox.ask(&["--json", "hi"]).exits(1).stderr_has(hint).json()["error"]["kind"], kind);
        assert_eq!(model.last().history().matches("hi\n").count(), 1);
    }
}

#[test]
fn ctrl_c_exits_130_and_leaves_no_process() {
    let mut sandbox = Sandbox::new();
    let running = busy_agent(&mut sandbox);
    running.signal("INT");
    running.finish().exits(130);
    assert_eq!(sandbox.processes(), []);
}

#[test]
fn a_killed_copilot_is_a_failure_and_leaves_no_process() {
    for signal in ["TERM", "KILL"] {
        let mut sandbox = Sandbox::new();
        let running = busy_agent(&mut sandbox);
        let copilot = sandbox.processes().into_iter().find(|(_, line)| line.contains("--session-id"));
        Running::signal_process(copilot.unwrap().0, signal);
        assert_eq!(running.finish().exits(1).stderr_has("was killed").stderr_has("ask again").stdout, "");
        assert_eq!(sandbox.processes(), []);
    }
}

#[test]
fn an_answer_that_only_mentions_an_error_is_an_answer_among_unknown_events() {
    let sandbox = Sandbox::new();
    sandbox
        .stand_in(r#"printf 'noise\n{"type":"new.thing"}\n[1]\n'; answer 'Error: 429 \u001b[2Jrate limit'"#);
    assert_eq!(sandbox.ask(&["hi"]).success().stdout, "Error: 429 rate limit\n");
}

#[test]
fn a_full_disk_on_stdout_is_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.quick_copilot("");
    // The limit on file size stands in for a full disk.
    let script = "trap '' XFSZ; head -c 9000 /dev/zero >out; ulimit -f 8; __ hi >>out";
    sandbox.command("sh").args(["-c", script]).run().exits(1).stderr_has("cannot write the output");
}

#[test]
fn with_nowhere_to_store_a_session_once_still_answers() {
    let mut sandbox = Sandbox::new();
    sandbox.quick_copilot("");
    sandbox.write("a-file", "");
    sandbox.set("OMGHC_HOME", "a-file").ask(&["hi"]).exits(1).stderr_has("--once");
    sandbox.ask(&["--once", "hi"]).success().stdout_has("ok");
}

#[test]
fn the_answer_is_printed_although_copilot_stays_after_its_result() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("answer whole; sleep 4321");
    assert_eq!(sandbox.ask(&["hi"]).success().stdout, "whole\n");
    sandbox.assert_no_process_is_left();
}

#[test]
fn with_no_answer_copilots_own_words_are_shown() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("echo 'the disk is on fire' >&2");
    sandbox.ask(&["hi"]).exits(1).stderr_has("ended with no answer, and said: the disk is on fire");
}

#[test]
fn a_large_answer_is_printed_and_one_past_the_limit_is_named() {
    let sandbox = Sandbox::new();
    sandbox.stand_in(
        r#"printf '{"type":"assistant.message","data":{"content":"'; head -c "$SIZE" /dev/zero | tr '\0' a
        printf '"}}\n{"type":"result"}\n'"#,
    );
    let ask = |size: &str| sandbox.command("__").arg("hi").env("SIZE", size).run();
    assert_eq!(ask("12000000").success().stdout.len(), 12_000_001);
    ask("34000000").exits(1).stderr_has("the answer is larger than 32 MB");
}
