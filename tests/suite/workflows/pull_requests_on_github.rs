//! `--pr` and `--issue` with the real `gh`, against a mock of GitHub.

use serde_json::Value;

use super::{FIX, failing_project};
use crate::support::github::Hub;
use crate::support::{Call, Finished, Sandbox, assert_has, assert_lacks};

const IN_TWO_ROUNDS: &str = "echo $((38 + turn * 2)) >answer.txt";

fn project(agent: &str, setup: &str) -> (Sandbox, Hub) {
    let mut sandbox = failing_project();
    let hub = Hub::start(&mut sandbox);
    sandbox.claiming_agent(agent);
    sandbox.sh(setup).run().success();
    (sandbox, hub)
}

fn mend(sandbox: &Sandbox, flags: &[&str]) -> Finished {
    sandbox.run(&[&["ralph", "--pr", "--branch=fix"], flags, &["mend it"]].concat())
}

fn last_pull(hub: &Hub) -> Value {
    hub.state().pulls.last().unwrap().clone()
}

fn body(hub: &Hub) -> String {
    last_pull(hub)["body"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is not in its place in:\n{text}")).1;
    }
}

#[test]
fn only_the_runs_own_pull_request_is_changed_with_or_without_drafts() {
    for takes_drafts in [true, false] {
        let (sandbox, hub) = project(IN_TWO_ROUNDS, "true");
        hub.state().takes_drafts = takes_drafts;
        hub.state().add_pull("acme/calc", "stranger:fix", "main")["isDraft"] = true.into();
        let strangers = last_pull(&hub);
        mend(&sandbox, &["--max-iterations=1"]).exits(3).stderr_has("acme/calc/pull/2");
        let shows = || {
            let pull = last_pull(&hub);
            (pull["isDraft"] == true, pull["title"].as_str().unwrap().starts_with("WIP: "))
        };
        assert_eq!(shows(), (takes_drafts, !takes_drafts));
        assert_has(&body(&hub), "This work is not done");

        sandbox.run(&["continue", "--max-iterations=2"]).success();
        assert_eq!(shows(), (false, false));
        let parts =
            ["## What changed", "## Why", "mend it", "## Evidence", "## Not checked", "<details>", "Round 2"];
        assert_in_order(&body(&hub), &parts);
        let state = hub.state();
        assert_eq!((state.pulls.len(), &state.pulls[0]), (2, &strangers));
        assert_eq!(state.git("acme/calc", &["show", "fix:answer.txt"]), "42");
    }
}

#[test]
fn a_closed_pull_request_gets_no_more_commits_and_the_run_ends() {
    let (sandbox, hub) = project(IN_TWO_ROUNDS, "true");
    mend(&sandbox, &["--max-iterations=1"]).exits(3);
    hub.state().pulls[0]["state"] = "CLOSED".into();
    sandbox.run(&["continue", "--max-iterations=2"]).success().stderr_has("pull/1 is closed");
    assert_eq!(hub.state().git("acme/calc", &["show", "fix:answer.txt"]), "40");
    assert_eq!(sandbox.git(&["show", "fix:answer.txt"]), "42");
}

#[test]
fn the_work_starts_from_the_followed_branch_without_unpushed_commits() {
    for command in [&["ralph", "mend it"][..], &["team", "1", "--tasks=../tasks.md"]] {
        let (sandbox, hub) = project(
            FIX,
            "git push -q origin main:develop && git switch -qc dev --track origin/develop && echo '- mend it' >../tasks.md
             git remote set-url origin git@github-work:acme/calc.git
             touch private && git add private && git commit -qm Private",
        );
        sandbox
            .run(&[command, &["--pr", "--branch=fix"]].concat())
            .success()
            .stderr_has("starts from what origin/develop has, without 1 commit of yours");
        assert_eq!(last_pull(&hub)["baseRefName"], "develop");
        assert_eq!(hub.state().git("acme/calc", &["diff", "--name-only", "develop", "fix"]), "answer.txt");
    }
}

#[test]
fn a_contributor_pushes_to_the_fork_and_opens_it_upstream() {
    for setup in ["true", "git config remote.pushDefault origin", "git push -qu origin main"] {
        let (sandbox, hub) = project(FIX, "git remote rename origin upstream");
        hub.add_remote(&sandbox, "origin", "me/calc");
        hub.state().viewer_permissions.insert("acme/calc".into(), "READ".into());
        sandbox.sh(setup).run().success();
        mend(&sandbox, &[]).success().stderr_has("https://github.com/acme/calc/pull/1");
        assert_eq!(last_pull(&hub)["headRepositoryOwner"]["login"], "me");
        assert_eq!(sandbox.git(&["ls-remote", "upstream", "fix"]), "");
    }
}

#[test]
fn an_enterprise_host_gets_every_request() {
    let (sandbox, hub) =
        project(IN_TWO_ROUNDS, "git remote set-url origin git@git.example.com:acme/calc.git");
    hub.state().host = "git.example.com".into();
    sandbox.write(
        "../github/hosts.yml",
        "github.com: {oauth_token: made-up}\ngit.example.com: {oauth_token: made-up}\n",
    );
    mend(&sandbox, &["--max-iterations=1"]).exits(3);
    sandbox.run(&["continue", "--max-iterations=2"]).success();
    assert_has(&body(&hub), "## Evidence");
}

#[test]
fn a_name_that_the_remote_cannot_hold_is_refused_before_any_call() {
    let (sandbox, _hub) = project(FIX, "git push -q origin main:fix main:old/dates");
    for (name, other) in [("fix/dates", "fix"), ("old", "old/dates")] {
        sandbox
            .run(&["ralph", "--pr", "--branch", name, "mend it"])
            .stderr_has(&format!("already has a branch {other}"));
    }
    assert!(!sandbox.home.join("turns").exists());
}

#[test]
fn another_repositorys_issue_is_named_in_full_and_inert_in_the_template() {
    let (sandbox, hub) = project(FIX, "true");
    sandbox.write(
        ".github/PULL_REQUEST_TEMPLATE.md",
        "\u{feff}## Description\r\n<!--\r\n# Tests\r\n-->\r\nFixes #123\r\n\r\n## How was it tested?\r\n\r\n## Checklist\r\n- [ ] Docs\r\n",
    );
    sandbox.sh("git add .github && git commit -qm Template && git push -q").run().success();
    hub.state().add_issue("other/lib", 7, "Ask @team, fixes #3", &[]);
    mend(&sandbox, &["--issue=https://github.com/other/lib/issues/7"]).success();
    assert_has(&sandbox.stand_in_prompt(1), "Ask @team, fixes #3");
    let body = body(&hub);
    let parts = [
        "Closes https://github.com/other/lib/issues/7",
        "## Description",
        "answer.txt",
        "## How was it tested?",
        "proven",
        "- [ ] Docs",
        "Resolve issue other/lib#7",
    ];
    assert_in_order(&body, &parts);
    let published = format!("{body} {} {}", last_pull(&hub)["title"], sandbox.git(&["log", "-1", "fix"]));
    for live in ["@team", "fixes #3", "Fixes #123", "\r", "## Evidence"] {
        assert_lacks(&published, live);
    }
}

#[test]
fn a_pull_request_whose_address_was_lost_is_known_by_its_mark() {
    for is_own in [true, false] {
        let (sandbox, hub) = project(FIX, "true");
        // It is opened, but gh never hears of that.
        hub.route(move |state, call| {
            call.body["query"].as_str()?.contains("createPullRequest").then(|| {
                let body =
                    if is_own { call.body["variables"]["input"]["body"].clone() } else { "Mine".into() };
                let pull = state.add_pull("acme/calc", "fix", "main");
                (pull["body"], pull["isDraft"]) = (body, true.into());
                (502, Vec::new())
            })
        });
        mend(&sandbox, &[]).exits(3);
        sandbox.run(&["continue"]).success().stderr_has("acme/calc/pull/1");
        assert_eq!((body(&hub) == "Mine", last_pull(&hub)["isDraft"] == true), (!is_own, !is_own));
    }
}
