//! A pull request's checks, comments and conflicts, through the real `gh`.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::support::github::{Hub, State};
use crate::support::{Call, Sandbox, assert_has};

const AGENT: &str = r#"printf %s "$prompt" >>~/prompts
case $prompt in
*"Both sides changed"*) echo "ours and theirs" >shared ;;
*"edit the workflow"*) mkdir -p .github/workflows; echo "on: never" >.github/workflows/ci.yml ;;
*"A check failed"*) echo fixed >lint.txt ;;
*) echo 42 >answer.txt; echo ours >shared ;;
esac
answer '<promise>DONE</promise>'"#;
const START: [&str; 4] = ["ralph", "Fix the answer", "--pr", "--branch=fix"];

fn project() -> (Sandbox, Hub) {
    let mut sandbox = Sandbox::repository(&[
        ("Makefile", "test:\n\t@grep -qx 42 answer.txt\n"),
        ("answer.txt", "41\n"),
        ("shared", "old\n"),
    ]);
    let hub = Hub::start(&mut sandbox);
    sandbox.stand_in(AGENT);
    (sandbox, hub)
}

/// Calls `ci` with the pull request's commit, whenever its checks are asked for.
fn on_look(hub: &Hub, ci: impl Fn(&mut State, &str) + Send + 'static) {
    hub.route(move |state, call| {
        if call.body["query"].as_str().is_some_and(|query| query.contains("state mergeable baseRefName")) {
            let head = state.head_of(&state.pulls[0]);
            ci(state, &head);
        }
        None
    });
}

fn pushed(hub: &Hub, revision: &str) -> String {
    hub.state().git("acme/calc", &["show", "--no-patch", "--format=%H", revision])
}

fn replies(hub: &Hub) -> Vec<Value> {
    let threads = hub.state().pulls[0]["reviewThreads"].as_array().unwrap().clone();
    threads.iter().map(|thread| thread["comments"][1]["body"].clone()).collect()
}

#[test]
fn a_failed_check_and_trusted_comments_are_fixed_until_green() {
    let (sandbox, hub) = project();
    sandbox.settings("[run]\nreview_bots = ['helper[bot]']\n");
    hub.state().permissions.insert("ann".to_owned(), "write".to_owned());
    on_look(&hub, |state, head| {
        if state.checks.is_empty() {
            for author in ["ann", "helper[bot]", "stranger", "other[bot]", "helper"] {
                state.add_thread(1, author, "answer.txt", &format!("Words of {author}."));
            }
            state.add_thread(1, "ann", "answer.txt", "Settled")["isResolved"] = true.into();
            return state.set_check(head, "lint", None, "");
        }
        let is_fixed = !state.git("acme/calc", &["show", &format!("{head}:lint.txt")]).is_empty();
        let log = "##[group]Run setup\nnoise\n2026-01-01T00:00:00.1234567Z ##[group]Run lint\nlint.txt is missing\n##[error]exit 1\ncleanup\n";
        state.set_check(head, "lint", Some(if is_fixed { "SUCCESS" } else { "FAILURE" }), log);
    });
    let run = sandbox.run(&[&START[..], &["--follow", "--json"]].concat()).success();
    let run =
        run.stdout_has("waiting for the pull request's checks").stdout_has("the pull request's checks pass");

    let prompts = sandbox.read(sandbox.home.join("prompts"));
    for heard in ["lint.txt is missing", "Words of ann.", "Words of helper[bot]."] {
        assert_eq!(prompts.matches(heard).count(), 1, "{heard}: {prompts}");
    }
    for unheard in ["stranger.", "other[bot]", "Words of helper.", "Settled", "noise", "cleanup", "00:00:00"]
    {
        assert!(!prompts.contains(unheard), "{unheard}: {prompts}");
    }
    let commit = sandbox.git(&["rev-parse", "fix"]);
    assert_eq!(pushed(&hub, "fix"), commit);
    let names_commit = |reply: &Value| reply.as_str().is_some_and(|reply| reply.contains(&commit[..12]));
    assert_eq!(
        replies(&hub).iter().map(names_commit).collect::<Vec<_>>(),
        [true, true, false, false, false, false]
    );
    let subject = sandbox.git(&["log", "-1", "--format=%s", "fix"]);
    assert_has(replies(&hub)[0].as_str().unwrap(), &subject);
    run.stdout_has("updating the pull request")
        .stdout_has("revised for the failed check CI / lint, 2 review threads");
    sandbox.run(&["diff", "ralph-1"]).success().stdout_has("+42").stdout_has("+fixed");
}

#[test]
fn following_outlasts_a_failed_request_and_the_body_says_what_was_asked_for_later() {
    let (sandbox, hub) = project();
    on_look(&hub, |state, head| state.set_check(head, "lint", Some("SUCCESS"), ""));
    let has_failed = AtomicBool::new(false);
    hub.route(move |_, call| {
        let asks_for_comments =
            call.body["query"].as_str().is_some_and(|query| query.contains("reviewThreads"));
        (asks_for_comments && !has_failed.swap(true, Ordering::Relaxed)).then(|| (502, Vec::new()))
    });
    sandbox.run(&START).success();
    let revised = sandbox.run(&["continue", "fix", "A check failed, so look at it", "--follow"]).success();
    revised.stderr_has("the pull request's checks pass");
    let body = hub.state().pulls[0]["body"].clone();
    assert_has(body.as_str().unwrap(), "Asked for later:\n\n```\nA check failed, so look at it");
}

#[test]
fn what_no_code_can_fix_is_named_and_costs_no_turn() {
    let (sandbox, hub) = project();
    sandbox.run(&START).success();
    let prompts = sandbox.read(sandbox.home.join("prompts"));
    sandbox.run(&["continue", "ralph-1"]).exits(3).stderr_has("no check of its pull request has reported");

    let head = pushed(&hub, "fix");
    hub.state().set_check(&head, "old", Some("FAILURE"), "broken");
    hub.state().set_check(&head, "deploy", Some("ACTION_REQUIRED"), "");
    let old = hub.state().checks[0].clone();
    hub.state().pulls[0]["baseRef"] = json!({ "target": { "statusCheckRollup": { "contexts": [old] } } });
    let run = sandbox.run(&["continue", "ralph-1"]).exits(3);
    run.stderr_has("old (it fails on the base too)").stderr_has("deploy (it waits for a person)");

    on_look(&hub, |state, _| {
        let who = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"];
        let commit = ["commit-tree", "-p", "fix", "-m", "Theirs", "fix^{tree}"];
        let theirs = state.git("acme/calc", &[&who[..], &commit].concat());
        state.git("acme/calc", &["update-ref", "refs/heads/fix", &theirs]);
    });
    sandbox.run(&["continue", "ralph-1", "--follow"]).exits(3).stderr_has("someone else has pushed");

    hub.state().pulls[0]["state"] = "CLOSED".into();
    sandbox.run(&["continue", "ralph-1"]).success().stderr_has("was closed");
    assert_eq!(sandbox.read(sandbox.home.join("prompts")), prompts);
}

#[test]
fn a_conflict_is_merged_and_the_cis_files_need_a_person() {
    let (sandbox, hub) = project();
    sandbox.run(&START).success();
    let first = pushed(&hub, "fix");
    sandbox
        .sh("echo theirs >shared; echo new >new; git add .; git commit -qm Later; git push -q")
        .run()
        .success();
    hub.state().pulls[0]["mergeable"] = "CONFLICTING".into();
    sandbox.run(&["continue", "ralph-1"]).success();
    assert_eq!([pushed(&hub, "fix^1"), pushed(&hub, "fix^2")], [first, pushed(&hub, "main")]);
    assert_eq!(sandbox.git(&["show", "fix:shared", "fix:new"]), "ours and theirs\nnew");

    let merged = pushed(&hub, "fix");
    hub.state().pulls[0]["mergeable"] = "MERGEABLE".into();
    hub.state().set_check(&merged, "lint", Some("FAILURE"), "edit the workflow");
    sandbox.run(&["continue", "ralph-1"]).exits(3).stderr_has("ci.yml is protected");
    assert_eq!(pushed(&hub, "fix"), merged);
    sandbox.run(&["continue", "ralph-1", "--allow-test-changes"]).success();
    assert_eq!(pushed(&hub, "fix^"), merged);
}
