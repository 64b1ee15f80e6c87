use crate::support::{Call, Sandbox, assert_has, wait_until};

fn loop_sandbox() -> Sandbox {
    let sandbox = Sandbox::repository(&[("a", "")]);
    sandbox.stand_in("printf '%s\\n%s' \"$*\" \"$prompt\" >../sent; answer '<promise>DONE</promise>'");
    sandbox
}

#[test]
fn a_workflows_flags_may_stand_before_or_after_its_keyword() {
    for args in [
        &["--shell=zsh", "--verify", "touch ../checked", "-m", "gpt-5", "$ralph", "fix it's tests"][..],
        &["gpt-5", "$ralph", "fix it's tests", "--verify", "touch ../checked"],
        &["-m", "gpt-5", "--skill", "ralph", "fix it's tests", "--verify=touch ../checked"],
        &["gpt-5", "$ralph --verify 'touch ../checked' \"fix it's tests\""],
    ] {
        let sandbox = loop_sandbox();
        sandbox.command("__").args(args).pipe("a piped log").success();
        for part in ["--model=gpt-5", "fix it's tests", "a piped log"] {
            assert_has(&sandbox.read("../sent"), part);
        }
        assert!(sandbox.path("../checked").exists(), "{args:?}");
    }
}

#[test]
fn a_flag_before_the_keyword_keeps_its_value_and_never_joins_the_task() {
    let sandbox = loop_sandbox();
    for (after, task) in [(&["$ralph", "fix it"][..], "fix it"), (&["$ralph fix rm -f"], "fix rm -f")] {
        let shown = sandbox.rehearse(&[&["--verify", "$PYTHON -m pytest"], after].concat());
        assert_eq!((&shown["task"], &shown["checks"][0]), (&task.into(), &"$PYTHON -m pytest".into()));
    }
}

#[test]
fn a_task_in_one_piece_with_its_keyword_keeps_its_words() {
    let sandbox = loop_sandbox();
    for task in ["add a --review flag", "don't break #12 or C:\\dir", "it's Bob's > x"] {
        let shown = sandbox.rehearse(&[&format!("$ralph {task} --verify 'pytest -q' --fresh")]);
        assert_eq!((&shown["task"], &shown["checks"][0]), (&task.into(), &"pytest -q".into()));
    }
}

#[test]
fn a_misspelt_or_misplaced_flag_never_becomes_a_task() {
    let sandbox = loop_sandbox();
    for args in [
        &["$ralph", "fix", "--max-iteratons", "3"][..],
        &["--max-iteratons", "3", "$ralph", "fix"],
        &["$ralph fix it --max-iteratons 3"],
        &["--read-only", "$ralph", "fix"],
    ] {
        sandbox.ask(args).exits(2);
    }
    assert!(!sandbox.path("../sent").exists());
}

#[test]
fn flags_conflict_across_the_keyword_and_none_is_dropped() {
    let sandbox = loop_sandbox();
    for (typed, fault) in [
        ("-m a $ralph -m b fix", "--model is given both before and after"),
        ("-m a $ralph --escalate fix", "--escalate does not go with --model"),
        ("-m a $ralph --race 2 --models b,c fix", "--models does not go with --model"),
        ("--here $team 2 -s work fix", "--here does not go with --session"),
        ("--bg $team 2 --plan-only fix", "--plan-only does not go with --bg"),
        ("--effort high $status", "--effort does not go with $status"),
        ("--dry-run $cancel", "--dry-run does not go with $cancel"),
        ("--dry-run $team clean", "--dry-run is given before a team command"),
        ("--verify true $analyze $ralph fix", "--verify does not go with a question"),
        ("--role writer $goal", "--role does not go with $goal"),
    ] {
        sandbox.ask(&typed.split(' ').collect::<Vec<_>>()).exits(2).stderr_has(fault);
    }
    assert!(!sandbox.path("../sent").exists());
}

#[test]
fn flags_before_the_keyword_reach_a_team_and_the_steering_commands() {
    let sandbox = loop_sandbox();
    let team = sandbox.ask(&["--json", "--dry-run", "--role", "writer", "$team", "fix it"]).success().json();
    assert_eq!((&team["roles"][2], &team["goal"]), (&"writer".into(), &"fix it".into()));
    assert!(sandbox.ask(&["--json", "$cancel"]).success().json()["cancelled"].is_array());
    assert!(sandbox.ask(&["--json", "$status"]).success().json().is_object());
    assert_eq!(sandbox.ask(&["--json", "$goal"]).success().stdout.lines().count(), 1);
}

#[test]
fn a_loop_hears_of_this_projects_exchanges_alone() {
    let mut sandbox = Sandbox::repository(&[("a", "")]);
    let model = sandbox.model(|_| crate::support::Reply::text("<promise>DONE</promise>"));
    sandbox.ask(&["about the walrus"]).success();
    sandbox.command("__").arg("about my taxes").current_dir(&sandbox.home).run().success();
    sandbox.ask(&["$ralph", "--verify", "true", "do it"]).success();
    assert_has(&model.last().history(), "about the walrus");
    crate::support::assert_lacks(&model.last().history(), "taxes");
}

#[test]
fn bg_starts_a_task_with_the_skill_and_its_limits_and_tells_the_next_call() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in("printf '%s\\n%s' \"$*\" \"$prompt\" >../sent; answer 'the cache is cold'");
    sandbox
        .command("__")
        .args(["--bg", "-s", "work", "$analyze", "why so slow"])
        .pipe("a piped log")
        .success();
    wait_until("the result is noted", || {
        sandbox.prompt_for(&["-s", "work", "hi"]).contains("the cache is cold")
    });
    for part in ["--deny-tool=shell", "Question: why so slow", "a piped log"] {
        assert_has(&sandbox.read("../sent"), part);
    }
    sandbox.assert_no_process_is_left();
}
