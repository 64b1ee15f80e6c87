//! `omghc continue RUN "words"`.

use serde_json::json;

use super::ways::{Way, project};
use crate::support::{Call, Sandbox, assert_has};

/// It keeps a transcript, as Copilot does, so that its session has a history.
const AGENT: &str = r#"for word; do case $word in --session-id=*) id=${word#*=} ;; esac; done
echo "$id" >>~/sessions; mkdir -p ~/.copilot/session-state/$id
printf '{"type":"user.message","data":{"content":"x"}}\n{"type":"assistant.message","data":{"content":"y"}}\n' >>~/.copilot/session-state/$id/events.jsonl
case $prompt in
*"Add a note"*) if [ -e ~/dies ]; then rm ~/dies; kill -9 $PPID; exit; fi; echo noted >note.txt ;;
*"Break it"*) echo 43 >answer.txt ;;
*) echo 42 >answer.txt ;;
esac"#;

#[test]
fn words_revise_finished_work_wherever_it_went() {
    for way in [Way::Commit, Way::Branch, Way::TeamOnBranch] {
        let sandbox = project(AGENT);
        way.start(&sandbox, &["--max-iterations=1"]).success();
        if !way.moves_users_branch() {
            sandbox.git(&["switch", "--quiet", "fix"]);
        }
        sandbox.sh("echo mine >mine.txt; git add mine.txt; git commit -qm Mine").run().success();
        if way == Way::TeamOnBranch {
            sandbox.git(&["switch", "--quiet", "main"]);
        }
        sandbox.write(sandbox.home.join("dies"), "");
        sandbox.run(&["continue", "1", "Add a note"]);
        assert!(!sandbox.home.join("dies").exists(), "{way:?}");
        sandbox.run(&["continue"]).success();

        let result = way.clone_result(&sandbox);
        assert_eq!(result.sh("git log -2 --format=%s"), "Add a note\nMine\n", "{way:?}");
        assert_eq!(["note.txt", "mine.txt"].map(|file| result.read(file)), ["noted\n", "mine\n"]);
        assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
        assert!(sandbox.reviews().last().unwrap().contains("Add a note"));
        if way != Way::TeamOnBranch {
            let sessions = sandbox.read(sandbox.home.join("sessions"));
            assert_eq!(sessions.lines().next(), sessions.lines().last(), "{way:?}");
        }
    }
}

#[test]
fn a_revision_that_fails_the_checks_stays_off_the_branch() {
    let sandbox = project(AGENT);
    Way::Branch.start(&sandbox, &["--max-iterations=1"]).success();
    let hint = "`omghc continue ralph-1 \"what to change\"`";
    sandbox.run(&["tell", "ralph-1", "More"]).stderr_has(hint);
    sandbox.run(&["ralph", "--branch=fix", "More"]).exits(2).stderr_has(hint);
    sandbox.run(&["continue", "ralph-1"]).exits(2).stderr_has(hint);
    sandbox.run(&["continue", "ralph-1", "--follow"]).exits(2).stderr_has("no pull request");

    let tip = sandbox.git(&["rev-parse", "fix"]);
    sandbox.run(&["continue", "ralph-1", "Break it"]).exits(3);
    assert_eq!(sandbox.git(&["rev-parse", "fix"]), tip);
}

#[test]
fn words_answer_a_blocked_loop_and_revise_it_once_it_is_done() {
    let blocked =
        r#"case $prompt in *"It is 42"*) ;; *) answer 'Which? <promise>BLOCKED</promise>'; exit ;; esac"#;
    let sandbox = project(&format!("{blocked}\n{AGENT}"));
    sandbox.run(&["ralph", "Fix the answer"]).exits(3);
    sandbox.run(&["continue", "ralph-1", "It is 42"]).success();
    sandbox.run(&["continue", "ralph-1", "Add a note"]).success();
    assert_eq!(sandbox.read("note.txt"), "noted\n");
    sandbox.run(&["undo"]).success();
    assert!(!sandbox.path("note.txt").exists());
    assert_eq!(sandbox.read("answer.txt"), "42\n");
}

#[test]
fn status_measures_a_branch_with_its_revisions() {
    let sandbox = project(AGENT);
    Way::Branch.start(&sandbox, &["--max-iterations=1"]).success();
    sandbox.run(&["status"]).stdout_has("1 file +1 -1");
    sandbox.run(&["continue", "ralph-1", "Add a note"]).success();
    sandbox.run(&["status"]).stdout_has("2 files +2 -1");
}

#[test]
fn a_revision_that_renames_its_own_test_leaves_no_proof_by_the_old_name_and_changes_no_other_test() {
    let tests = "from calc import *\n\ndef test_one():\n    assert ONE == 1\n";
    let sandbox = Sandbox::judged(&[("calc.py", "ONE = 1\n"), ("test_calc.py", tests)], "");
    sandbox.stand_in(
        r"case $prompt in
*Rename*) sed -i s/two/pair/g calc.py test_calc.py ;;
*) echo 'two = 2' >>calc.py; printf 'from calc import two\ndef test_two():\n    assert two == 2\n' >>test_calc.py ;;
esac
answer '<promise>DONE</promise>'",
    );
    sandbox.run(&["ralph", "add two", "--branch=b", "--verify=python3 -m pytest"]).success();
    let evidence = sandbox.run(&["continue", "b", "Rename it", "--json"]).success().json()["evidence"].take();
    assert_eq!(evidence["fail_without"], json!(["test_calc.py::test_pair"]));
    assert_eq!(evidence["tests_added"], json!(["test_calc.py::test_pair"]));
    assert_eq!(evidence["tests_changed"], json!([]));
    assert_has(
        &evidence["reviewed"].to_string(),
        "the original tests no longer build or load, so 1 test ran",
    );
}
