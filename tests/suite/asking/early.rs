//! Copilot starts while omghc waits for something else.

use std::io::Write;
use std::process::Stdio;

use crate::support::{Call, Sandbox, Terminal, wait_until};

/// Its Copilot notes each start in `starts`.
fn counting() -> Sandbox {
    let sandbox = Sandbox::repository(&[]);
    sandbox.write("../starts", "");
    let body = format!(
        "[ $1 != -C ] || echo >>../starts\n{}\nanswer \"heard ${{prompt%%[!a-z]*}}\\n<promise>DONE</promise>\"",
        include_str!("../support/stand_in.sh")
    );
    sandbox.program("copilot", &body);
    sandbox
}

fn await_starts(sandbox: &Sandbox, starts: usize) {
    wait_until("Copilot has started", || sandbox.read("../starts").len() == starts);
}

#[test]
fn as_the_user_types_and_none_stays_behind() {
    let sandbox = counting();
    for (before, keys, exit) in [(0, "hello\r", 0), (1, "again\r", 0), (2, "\x03", 130)] {
        let mut terminal = Terminal::open(&sandbox.command("__"), 80);
        terminal.wait_for("__>");
        await_starts(&sandbox, before + 1);
        terminal.press(keys);
        assert_eq!(terminal.finish(), exit);
        assert_eq!((sandbox.read("../starts").len(), sandbox.processes()), (before + 1, Vec::new()));
    }
    let mut terminal = Terminal::open(&sandbox.command("__"), 80);
    terminal.wait_for("__>");
    await_starts(&sandbox, 4);
    terminal.press("$analyze with other permissions\r");
    assert_eq!((terminal.finish(), sandbox.read("../starts").len()), (0, 5));
}

#[test]
fn as_a_slow_pipe_is_read() {
    let sandbox = counting();
    let mut running = sandbox.command("__").arg("hello").start_with(Stdio::piped());
    await_starts(&sandbox, 1);
    running.child.stdin.take().unwrap().write_all(b"late").unwrap();
    running.finish().success().stdout_has("heard hello");
    assert_eq!(sandbox.read("../starts").len(), 1);
}

#[test]
fn as_a_loops_checks_run() {
    let sandbox = counting();
    sandbox
        .run(&["ralph", "x", "--max-iterations=1", "--verify=until test -s ../starts; do sleep 0.05; done"])
        .success();
    // The agent's and the reviewer's.
    assert_eq!(sandbox.read("../starts").len(), 2);
    sandbox.assert_no_process_is_left();
}
