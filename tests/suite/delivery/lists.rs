//! `--each` and `--label`: a run and a branch for each task of a list.

use crate::support::github::Hub;
use crate::support::{Call, Sandbox, assert_has, assert_lacks, wait_until};

/// The agent writes the file that its task names as `make-NAME`, after running `script`.
fn project(list: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::repository(&[("TODO.md", list), ("Makefile", "test:\n\t@true\n")]);
    sandbox.stand_in(&format!(
        r#"name=$(printf %s "$prompt" | grep -o 'make-[a-z]*' | head -n 1); name=${{name#make-}}
[ -n "$name" ] || name=$(cat .git/name); echo "$name" >.git/name
echo "$name" >>~/turns
{script}
echo "$name" >"$name.txt"; answer '<promise>DONE</promise>'"#
    ));
    sandbox
}

fn turns(sandbox: &Sandbox) -> String {
    let turns = std::fs::read_to_string(sandbox.home.join("turns")).unwrap_or_default();
    turns.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn branch(sandbox: &Sandbox, name: &str) -> String {
    sandbox.git(&["branch", "--list", "--format=%(refname:short)", &format!("omghc/make-{name}-*")])
}

fn files(sandbox: &Sandbox, name: &str) -> String {
    sandbox.git(&["diff", "--name-only", "main", &branch(sandbox, name)]).replace('\n', " ")
}

const EACH: [&str; 3] = ["ralph", "--each", "TODO.md"];

fn each(flags: &[&'static str]) -> Vec<&'static str> {
    [&EACH, flags].concat()
}

#[test]
fn tasks_run_side_by_side_and_a_dependant_starts_from_their_merged_branches() {
    let list = "\u{feff}- [x] make-old\r\n- [ ] make-a\r\n- [ ] make-b\r\n- [ ] make-c (after 2, 3)\r\n";
    let mut sandbox = project(list, "touch ~/$name; until [ -e ~/a ] && [ -e ~/b ]; do sleep 0.05; done");
    let hub = Hub::start(&mut sandbox);
    sandbox
        .run(&each(&["--jobs=2", "--pr"]))
        .success()
        .stderr_has("3 tasks, 2 at a time; all together: up to 500 credits")
        .stderr_has("3 of 3 tasks done");
    assert_eq!(["a", "b", "c"].map(|name| files(&sandbox, name)), ["a.txt", "b.txt", "a.txt b.txt c.txt"]);
    let bases: Vec<_> = hub.state().pulls.iter().map(|pull| pull["baseRefName"].clone()).collect();
    assert_eq!(bases, ["main", "main", &branch(&sandbox, "a")]);
    assert_lacks(&sandbox.run(&["diff", "ralph-4"]).success().stdout_has("c.txt").stdout, "a.txt");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_blocked_task_keeps_its_question_until_it_is_answered() {
    let script = r"case $name$prompt in a*Blue*) ;; a*) answer 'Which colour?\n<promise>BLOCKED</promise>'; exit ;; esac";
    let sandbox = project("- make-a\n- make-b (after 1)\n- make-c\n", script);
    let ended = sandbox.run(&EACH).exits(3).stderr_has("stopped as blocked: 1 of 3 tasks done");
    ended.stderr_has("Which colour?").stderr_has("waits for task 1");
    sandbox.run(&["continue"]).exits(3).stderr_has("Which colour?");
    assert_eq!(turns(&sandbox), "a c");
    sandbox.run(&["tell", "ralph-2", "Blue"]).success();
    sandbox.run(&["continue"]).success();
    assert_eq!(turns(&sandbox), "a c a b");
    sandbox.run(&["diff", "list-1"]).exits(2).stderr_has("list-1 is a list");
    sandbox.run(&["continue", "list-1", "More"]).exits(2).stderr_has("list-1 is a list");
    assert_eq!(files(&sandbox, "b"), "a.txt b.txt");
}

#[test]
fn after_a_kill_or_a_cancel_no_task_is_done_twice() {
    let sandbox = project("- make-a\n- make-b\n- make-c\n", "[ $name != b ] || [ -e ~/go ] || sleep 600");
    sandbox.program("systemd-inhibit", "echo \"$*\" >>~/awake; exec cat");
    let running = sandbox.omghc(&EACH).start();
    wait_until("the second task", || turns(&sandbox) == "a b");
    running.signal("KILL");
    running.finish();
    sandbox.run(&["prune", "--keep=0"]).success();

    sandbox.run(&["continue", "--detach"]).success().stdout_has("list-1");
    wait_until("the resumed task", || turns(&sandbox) == "a b b");
    sandbox.run(&["cancel"]).success().stdout_has("Cancelled list-1.");
    sandbox.assert_no_process_is_left();

    sandbox.write(sandbox.home.join("go"), "");
    sandbox.run(&["continue"]).success().stderr_has("3 of 3 tasks done");
    assert_eq!(turns(&sandbox), "a b b b c");
    assert_eq!(sandbox.read(sandbox.home.join("awake")).matches("--what=idle:sleep").count(), 3);
}

#[test]
fn one_budget_covers_all_tasks() {
    let spend = r#"for arg; do case $arg in --session-id=*) dir=~/.copilot/session-state/${arg#*=} ;; esac; done
mkdir -p "$dir"
echo '{"type":"session.usage_record","data":{"usage":{"copilotUsage":{"totalNanoAiu":4e9}}}}' >>"$dir/events.jsonl""#;
    let sandbox = project("- make-a\n- make-b\n- make-c\n", spend);
    let ended = sandbox.run(&each(&["--max-credits=6"])).exits(3);
    ended
        .stderr_has("8.0 of 6 credits are spent; 1 of 3 tasks done")
        .stderr_has("ralph-3 stopped as max-credits");
    assert_eq!(turns(&sandbox), "a b");
    sandbox.run(&["continue", "--max-credits=30"]).success();
    assert_eq!(files(&sandbox, "c"), "c.txt");
}

#[test]
fn dependencies_that_conflict_hold_their_dependant_back() {
    let sandbox = project("- make-a\n- make-b\n- make-c (after 1, 2)\n", "echo $name >same");
    sandbox.run(&EACH).exits(3).stderr_has("conflicts in same").stderr_has("2 of 3 tasks done");
    let [a, b] = ["a", "b"].map(|name| branch(&sandbox, name));
    sandbox
        .sh(&format!("git switch -q {a} && git merge -q -X ours {b} && git switch -q main"))
        .run()
        .success();
    sandbox.run(&["continue"]).success();
    assert_eq!(files(&sandbox, "c"), "a.txt b.txt c.txt same");
}

#[test]
fn a_label_takes_the_issues_that_have_no_pull_request_from_omghc() {
    let mut sandbox = project("", "");
    let hub = Hub::start(&mut sandbox);
    hub.state().add_issue("acme/calc", 7, "make-a", &["at night"]);
    hub.state().add_issue("acme/calc", 8, "make-b", &[]);
    let label = ["ralph", "--label", "at night", "--pr"];
    sandbox.run(&label).success();
    assert_has(hub.state().pulls[0]["body"].as_str().unwrap(), "acme/calc/issues/7");
    hub.state().add_issue("acme/calc", 9, "make-c", &["at night"]);
    let ended = sandbox.run(&[&label[..], &["--dry-run"]].concat()).success();
    assert_lacks(&ended.stderr_has("issue #7 is skipped").stdout_has("make-c").stdout, "make-a");
    assert_eq!(turns(&sandbox), "a");
}

#[test]
fn a_list_is_shown_or_refused_before_anything_is_stored() {
    let sandbox = project("- make-a\n- make-b (after 1)\n", "");
    let shown = sandbox.run(&each(&["--dry-run", "--until=07:00"])).success();
    shown.stdout_has("07:00; each: up to").stdout_has("after 1");
    for flag in ["--commit", "--branch=x", "--until=soon", "--jobs=0", "--label=x"] {
        sandbox.run(&each(&[flag])).exits(2);
    }
    sandbox.run(&["ralph", "Fix it", "--jobs=2"]).exits(2).stderr_has("--each FILE");
    assert!(!sandbox.path(".omghc").exists());
}

#[test]
fn a_task_that_waits_for_its_checks_lets_its_dependant_start() {
    let mut sandbox = project("- make-a\n- make-b (after 1)\n", "");
    let hub = Hub::start(&mut sandbox);
    // No check ends until both pull requests are open.
    hub.route(|state, _| {
        let conclusion = (state.pulls.len() == 2).then_some("SUCCESS");
        for pull in state.pulls.clone() {
            let head = state.head_of(&pull);
            state.set_check(&head, "test", conclusion, "");
        }
        None
    });
    sandbox.run(&each(&["--pr", "--follow"])).success().stderr_has("2 of 2 tasks done");
    assert_eq!(files(&sandbox, "b"), "a.txt b.txt");
}
