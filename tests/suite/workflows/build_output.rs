//! What a project's tools leave in the tree is not the agent's work.

use super::{FIX, failing_project};
use crate::support::{Sandbox, assert_lacks};

const BUILD: &str = "mkdir -p tests/__pycache__ target/debug node_modules/x; \
    echo $$ | tee tests/__pycache__/a.pyc target/debug/test-a > a.swp; echo 'it.skip(1)' > node_modules/x/a.js";

#[test]
fn build_output_that_no_gitignore_names_is_neither_guarded_shown_nor_undone() {
    let sandbox = Sandbox::repository(&[("answer.txt", "41\n"), ("node_modules/kept.js", "1\n")]);
    sandbox.write(sandbox.home.join(".config/git/ignore"), "*.swp\n");
    sandbox.claiming_agent(&format!("{BUILD}; {FIX}; echo 2 > node_modules/kept.js"));
    sandbox.run(&["ralph", "x", "--verify=true", "--protect=tests"]).success().stderr_has("2 files changed");
    assert_lacks(&sandbox.run(&["diff"]).stdout, "a.pyc");
    assert_eq!(sandbox.run(&["undo"]).success().stdout, "answer.txt\nnode_modules/kept.js\n");
}

#[test]
fn a_report_that_the_check_rewrites_does_not_hide_a_stall() {
    let sandbox = failing_project();
    sandbox.claiming_agent("");
    let ran =
        sandbox.run(&["ralph", "x", "--verify=echo $$ > junit.xml; false", "--max-iterations=5", "--json"]);
    assert_eq!(ran.stops_as("stalled", 3).json()["iterations"], 3);
}

#[test]
fn undo_keeps_a_file_that_the_agent_only_took_out_of_gitignore() {
    let sandbox = Sandbox::repository(&[(".gitignore", ".env\n")]);
    sandbox.write(".env", "KEY=1");
    sandbox.claiming_agent("echo dist > .gitignore; touch new");
    sandbox.run(&["ralph", "x", "--verify=true"]).success();
    assert_eq!(sandbox.run(&["undo"]).success().stdout, ".gitignore\nnew\n");
    sandbox.run(&["undo"]).success();
    assert_eq!(sandbox.read(".env"), "KEY=1");
}
