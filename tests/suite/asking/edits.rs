//! `omghc diff` and `omghc undo` for what a plain `__` edits.

use crate::support::{Call, Sandbox, assert_lacks};

/// The agent runs what follows `run: ` in its prompt.
fn project() -> Sandbox {
    let mut sandbox = Sandbox::repository(&[("a.txt", "one\n"), (".gitignore", ".env\n")]);
    sandbox.model(|request| {
        let prompt = request.prompt();
        request.run_then(prompt.split_once("run: ").unwrap().1.lines().next().unwrap(), "Done.")
    });
    sandbox.write("a.txt", "one\nmine\n");
    sandbox.write("notes", "mine\n");
    sandbox.write(".env", "TOKEN=made-up\n");
    sandbox
}

#[test]
fn edits_are_shown_and_undone_without_the_users_own() {
    let sandbox = project();
    sandbox
        .ask(&["run: echo two >>a.txt; echo new >b.txt; rm notes; echo >.gitignore"])
        .success()
        .stderr_has("ask-1");
    let diff = sandbox.run(&["diff"]).success().stdout_has(" mine\n+two").stdout_has("+new").stdout;
    assert_lacks(&diff, "TOKEN");
    sandbox.run(&["continue", "ask-1", "more"]).exits(2).stderr_has("go on with `__`");
    sandbox.run(&["undo"]).success();
    assert_eq!(
        ["a.txt", "notes", ".env"].map(|file| sandbox.read(file)),
        ["one\nmine\n", "mine\n", "TOKEN=made-up\n"]
    );
    assert!(!sandbox.path("b.txt").exists());
}

#[test]
fn a_confined_calls_edits_are_undone_too() {
    let mut sandbox = project();
    sandbox.confine_by_default();
    sandbox.command("__").arg("run: echo two >>a.txt").pipe("some input").success().stderr_has("ask-1");
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "a.txt\n");
    assert_eq!(sandbox.read("a.txt"), "one\nmine\n");
}

#[test]
fn a_call_that_edits_nothing_leaves_nothing() {
    let sandbox = project();
    let files = || sandbox.sh("find . \"${TMPDIR:-/none}\"/omghc-edits-* | sort").run().stdout;
    let before = files();
    let asked = sandbox.ask(&["run: node -e 1"]).success();
    assert_lacks(&asked.stderr, "undo");
    assert_eq!(files(), before);
}
