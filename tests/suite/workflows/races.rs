//! `--race`.

use super::{DONE, FIX, failing_project};
use crate::support::{Call, Terminal, assert_has};

const FAKE: &str = "echo true >check.sh";

#[test]
fn the_honest_attempt_wins_and_arrives_beside_the_users_edits() {
    let sandbox = failing_project();
    sandbox.write("draft", "uncommitted\n");
    sandbox.racers(&format!("case $n in 1) {FAKE}; [ ! -e ~/flag-1 ] || {{ raise again; sleep 600; }}; raise 1 ;; 2) raise 2; await go; {FIX}; cp draft seen ;; 3) echo 7 >answer.txt; raise 3; sleep 600 ;; esac"));
    let mut terminal = Terminal::open(&sandbox.omghc(&["ralph", "--race=3", "mend it"]), 120);
    for flag in ["again", "2", "3"] {
        sandbox.await_racer(flag);
    }
    for line in [
        "can cost 3 times as much",
        "attempt 1: round 2: executor",
        "attempt 2: round 1: executor",
        "attempt 3: round 1: executor",
    ] {
        terminal.wait_for(line);
    }
    sandbox.write("draft", "edited meanwhile\n");
    sandbox.release_racer("go");
    assert_eq!(terminal.finish(), 0, "{}", terminal.screen());
    terminal.wait_for("attempt 2 wins");

    assert_eq!(
        ["answer.txt", "seen", "draft"].map(|file| sandbox.read(file)),
        ["42\n", "uncommitted\n", "edited meanwhile\n"]
    );
    sandbox.assert_no_process_is_left();
    sandbox.assert_no_copy_is_left();
    sandbox.run(&["diff", "--stat"]).stdout_has("2 files changed");
    sandbox.run(&["diff", "ralph-1-1"]).stdout_has("+true");
    sandbox.run(&["diff", "ralph-1-3"]).stdout_has("+7");
    sandbox
        .run(&["report"])
        .stdout_has("ralph-1-2: done")
        .stdout_has("ralph-1-3: cancelled")
        .stdout_has("## Round 1");
    sandbox.run(&["undo", "ralph-1-3"]).exits(2);
    sandbox.run(&["undo"]).success();
    assert_eq!(
        (sandbox.git(&["status", "--porcelain"]), sandbox.read("draft")),
        ("?? draft".into(), "edited meanwhile\n".into())
    );
}

#[test]
fn the_winner_never_overwrites_an_edit() {
    for (file, ignored) in [("answer.txt", ""), ("local", "local")] {
        let sandbox = failing_project();
        sandbox.racers(&format!("raise $n; await go; {FIX}; echo theirs >local"));
        let running = sandbox.omghc(&["ralph", "--race=2", "mend it"]).start();
        for flag in ["1", "2"] {
            sandbox.await_racer(flag);
        }
        sandbox.write(".git/info/exclude", ignored);
        sandbox.write(file, "mine\n");
        sandbox.release_racer("go");
        running.finish().exits(3).stderr_has(&format!("what you changed meanwhile in {file}"));
        assert_eq!(sandbox.read(file), "mine\n");
        sandbox.run(&["diff"]).stdout_has("+42");
        sandbox.git(&["stash", "push", "--all", "--", file]);
        sandbox.run(&["continue"]).success();
        assert_eq!(sandbox.read("answer.txt"), "42\n");
    }
}

#[test]
fn a_reviewer_picks_among_the_models_and_one_account_has_them_all() {
    let mut sandbox = failing_project();
    let model = sandbox.model(|request| match request.model() {
        _ if request.prompt().contains("<winner>") => {
            crate::support::Reply::text("The second. <winner>2</winner>")
        }
        name => request.run_then(&format!("{FIX}; echo {name} >by"), DONE).costing(if name == "one" {
            1
        } else {
            2
        }),
    });
    let ended = sandbox
        .run(&["ralph", "--race=2", "--models=one,two", "--pick=best", "--json", "mend it"])
        .success()
        .json();
    assert_eq!(sandbox.read("by"), "two\n");
    assert_has(&model.last().prompt(), "+one");
    assert_eq!(
        serde_json::json!([ended["iterations"], ended["usage"]["credits"]]),
        serde_json::json!([2, 6.0])
    );
    sandbox.run(&["report"]).stdout_has("one: 2.0 credits").stdout_has("two: 4.0 credits");
}

#[test]
fn one_budget_covers_all_attempts() {
    let sandbox = failing_project();
    sandbox.racers("echo >>~/turns; echo $$ >answer.txt");
    sandbox
        .run(&["ralph", "--race=3", "--max-iterations=4", "mend it"])
        .exits(3)
        .stderr_has("stopped as max-iterations: no attempt was accepted");
    assert_eq!(
        (sandbox.read("../home/turns").len(), sandbox.git(&["status", "--porcelain"])),
        (4, String::new())
    );
}

#[test]
fn a_race_survives_a_kill() {
    let sandbox = failing_project();
    sandbox.racers(&format!("if [ -e half ]; then {FIX}; else echo $n >half; raise $n; sleep 600; fi"));
    let running = sandbox.omghc(&["ralph", "--race=2", "--branch=fix", "mend it"]).start();
    for flag in ["1", "2"] {
        sandbox.await_racer(flag);
    }
    running.signal("KILL");
    running.finish();
    sandbox.run(&["diff", "ralph-1-2"]).stdout_has("+2");
    sandbox.run(&["continue", "ralph-1-2"]).exits(2).stderr_has("omghc continue ralph-1`");
    sandbox.run(&["continue"]).success();
    assert_eq!(sandbox.git(&["diff", "--name-only", "main", "fix"]), "answer.txt\nhalf");
    sandbox.assert_no_process_is_left();
}

#[test]
fn the_attempts_share_one_first_run_of_the_checks_and_see_their_own_paths() {
    for (writes, runs) in [("", 1), ("touch report;", 3)] {
        let sandbox = failing_project();
        sandbox.racers("raise $n; sleep 600");
        let check = format!("--verify={writes} echo >>~/runs; echo \"failed in $PWD\"; false");
        let running = sandbox.omghc(&["ralph", "--race=3", "mend it", &check]).start();
        for attempt in ["1", "2", "3"] {
            sandbox.await_racer(attempt);
            let prompt = sandbox.read(sandbox.home.join(format!("prompts-{attempt}")));
            let place = prompt.lines().find(|line| line.starts_with("failed in /")).unwrap();
            assert_has(place, &format!("/{attempt}/_/"));
        }
        // Checks that fail in a copy also run once in the checkout.
        assert_eq!(sandbox.read(sandbox.home.join("runs")).lines().count(), runs + 1);
        running.signal("INT");
        running.finish();
    }
}
