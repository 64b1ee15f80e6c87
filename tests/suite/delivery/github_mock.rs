//! The real `gh` reads from the mock what a test has put there.

use crate::support::github::{Hub, json_answer};
use crate::support::{Call, Sandbox};

#[test]
fn gh_reads_issues_checks_logs_and_threads() {
    let mut sandbox = Sandbox::repository(&[]);
    let hub = Hub::start(&mut sandbox);
    let gh = |words: &str| sandbox.sh(&format!("gh {words}")).run();
    hub.state().add_issue("acme/calc", 7, "Wanted", &["night"]);
    hub.state().add_issue("acme/calc", 8, "Other", &[]);
    assert_eq!(gh("issue list --label night --json title --jq '.[].title'").success().stdout, "Wanted\n");

    sandbox.sh("git commit -q --allow-empty -m Fix && git push -q origin HEAD:fix").run().success();
    gh("pr create --head fix --title Fix --body Words").success().stdout_has("acme/calc/pull/1");
    gh("pr checks 1").exits(1).stderr_has("no checks reported");
    let commit = sandbox.git(&["rev-parse", "HEAD"]);
    hub.state().set_check(&commit, "test", None, "");
    gh("pr checks 1").exits(8);
    hub.state().set_check(&commit, "test", Some("FAILURE"), "41 is not 42\n");
    gh("run view 1 --log-failed").success().stdout_has("41 is not 42");

    hub.state().add_thread(1, "ann", "answer.txt", "Rename it");
    hub.state().add_comment(1, "ann", "Thanks");
    gh("pr view 1 --json comments").success().stdout_has("Thanks");
    gh(r#"api graphql -f query='{node(id: "PR1") {reviewThreads(first: 9) {nodes {comments {nodes {body}}}}}}'"#)
        .success()
        .stdout_has("Rename it");

    hub.route(|_, call| (call.path == "/own").then(|| json_answer(200, &call.query.as_str().into())));
    gh("api 'own?page=2'").success().stdout_has("page=2");
}
