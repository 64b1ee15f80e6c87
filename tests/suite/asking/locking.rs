use crate::support::{Call, Gate, Reply, Sandbox, assert_has, assert_lacks, wait_until};

const HOLD: &str = "touch started; until [ -e go ]; do sleep 0.05; done";

#[test]
fn a_second_call_says_whom_it_waits_for_and_then_sees_the_first() {
    let mut sandbox = Sandbox::new();
    let gate = Gate::default();
    let held = gate.clone();
    let model = sandbox.model(move |_| {
        held.pass();
        Reply::text("an answer")
    });
    let first = sandbox.command("__").arg("the first").start();
    gate.wait_for_arrival();
    let second = sandbox.command("__").arg("the second").start();
    second.wait_for_stderr(&format!("waiting for process {} (the first", first.child.id()));
    gate.open();
    first.finish().success();
    second.finish().success();
    assert_has(&model.last().history(), "the first\nan answer\n");
}

#[test]
fn an_interactive_holder_is_not_waited_for() {
    let sandbox = Sandbox::new();
    sandbox.quick_copilot(&format!("[ -n \"$OMGHC_DRIVER\" ] || {{ {HOLD}; }}"));
    let interactive = sandbox.command("__").arg("-r").start();
    wait_until("Copilot starts", || sandbox.path("started").exists());
    sandbox.ask(&["hello"]).exits(1).stderr_has("interactive").stderr_has("--once").stderr_has("-s NAME");
    sandbox.ask(&["--once", "hello"]).success();
    sandbox.write("go", "");
    interactive.finish().success();
}

#[test]
fn a_killed_holder_frees_the_session_and_a_waiter_hears_ctrl_c() {
    let sandbox = Sandbox::new();
    sandbox.quick_copilot(&format!("[ \"$prompt\" != slow ] || {{ {HOLD}; }}"));
    let holder = sandbox.command("__").arg("slow").start();
    wait_until("Copilot starts", || sandbox.path("started").exists());
    let [impatient, patient] = [(); 2].map(|()| sandbox.command("__").arg("next").start());
    impatient.wait_for_stderr("waiting for");
    impatient.signal("INT");
    impatient.finish().exits(130);
    holder.signal("KILL");
    patient.finish().success();
    sandbox.write("go", "");
    sandbox.assert_no_process_is_left();
}

#[test]
fn one_call_piped_into_another_does_not_deadlock() {
    let sandbox = Sandbox::new();
    sandbox.stand_in(
        "printf %s \"$prompt\" >sent; answer \"$(yes 'long answer' | head -n 20000 | tr -d '\\n')\"",
    );
    sandbox.command("sh").args(["-c", "__ a | __ b"]).run().success();
    assert_has(&sandbox.read("sent"), "long answer");
    sandbox.command("sh").args(["-c", "__ a | __ --no-stdin b"]).run().success();
}

#[test]
fn an_agent_that_asks_its_own_session_gets_a_throwaway_one() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model(|request| {
        if request.prompt().ends_with("inner") {
            Reply::text("from inside")
        } else {
            request.run_then("__ inner; env", "done")
        }
    });
    sandbox.set("COPILOT_PROVIDER_API_KEY", "provider-key");
    sandbox.ask(&["outer"]).success().stdout_has("done");
    assert_has(&model.last().results()[0], "from inside");
    assert_has(&model.last().results()[0], "throwaway session");
    assert_lacks(&model.last().results()[0], "provider-key");
}
