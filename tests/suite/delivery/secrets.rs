//! Secrets stay out of prompts, records, commits and names.

use std::os::unix::fs::PermissionsExt;

use super::ways::{Way, project};
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const FIX: &str = "echo 42 >answer.txt";
const PASSWORD: &str = "correct-horse-battery-9";

fn with_env_file(script: &str) -> Sandbox {
    let sandbox = project(script);
    sandbox.write(".env", format!("DB_PASSWORD={PASSWORD}\nDEBUG=true\nHOST=localhost\n"));
    sandbox
}

/// What models and `gh` were sent, and all that omghc has stored.
fn sent_and_stored(sandbox: &Sandbox) -> String {
    let stored = "find .omghc .git/omghc ~/.local/state/omghc -name copies -prune -o -type f -exec cat {} +";
    sandbox.sh(&format!("cat ~/prompts ~/reviews ~/body ~/gh-calls; {stored}")).run().stdout
}

#[test]
fn a_commit_that_adds_a_secret_goes_back_to_the_agent() {
    let script = format!(
        r"{FIX}; case $prompt in *'DB_PASSWORD in settings'*) echo 'true localhost' ;; *) cat .env ;; esac >settings"
    );
    for way in [Way::Branch, Way::Team] {
        let sandbox = with_env_file(&script);
        way.start(&sandbox, &["--no-commit-hooks"]).success();
        assert_eq!(way.clone_result(&sandbox).read("settings"), "true localhost\n");
        assert_lacks(&way.clone_result(&sandbox).sh("git log --patch"), PASSWORD);
        assert_lacks(&sent_and_stored(&sandbox), PASSWORD);
    }
}

#[test]
fn a_secret_that_the_agent_leaves_in_is_never_pushed() {
    let sandbox = with_env_file(&format!("{FIX}; cat .env >settings"));
    Way::PullRequest.start(&sandbox, &[]).exits(3).stderr_has("DB_PASSWORD in settings");
    assert_eq!(sandbox.git(&["-C", "../remote", "log", "--all", "--format=%s"]), "Start");
}

#[test]
fn a_value_that_is_committed_already_may_be_added_again() {
    let sandbox = with_env_file(&format!("{FIX}; cat compose >settings"));
    sandbox.write("compose", PASSWORD);
    sandbox.sh("git add compose; git commit -qm Compose").run().success();
    Way::Commit.start(&sandbox, &[]).success();
    assert_eq!(sandbox.git(&["show", "HEAD:settings"]), PASSWORD);
}

#[test]
fn a_password_in_the_task_reaches_no_branch_commit_or_pull_request() {
    let sandbox = with_env_file(FIX);
    let ended = sandbox.run(&["ralph", "--pr", &format!("Use {PASSWORD} password=hunter2")]).success();
    assert_has(&ended.stderr, "a secret in the task reaches the agent as [redacted]");
    assert_has(&sandbox.read(sandbox.home.join("prompts")), "Use [redacted] password=hunter2");

    let published =
        sandbox.sh("git -C ../remote log --all --decorate; cat ~/body ~/gh-calls; omghc report").run();
    assert_has(&published.stdout, "omghc/use-redacted-password-redacted-");
    for secret in ["horse", "hunter2"] {
        assert_lacks(&published.stdout, secret);
        assert_lacks(&ended.stderr, secret);
    }
    assert_lacks(&sent_and_stored(&sandbox), PASSWORD);
}

#[test]
fn a_resumed_run_has_the_same_task_and_the_same_commands() {
    let mut sandbox = project(&format!("[ ! -e ~/go ] || {FIX}"));
    sandbox.set("DEPLOY_TOKEN", "shapeless-value");
    let check = "--verify=PASSWORD=hunter2; [ $PASSWORD = hunter$((1 + 1)) ] && make test";
    sandbox.run(&["ralph", "Swap shapeless-value for token='abc'", check, "--max-iterations=1"]).exits(3);

    sandbox.vars.remove("DEPLOY_TOKEN");
    sandbox.sh("touch ~/go; rm ~/prompts").run().success();
    sandbox.run(&["continue", "--max-iterations=3"]).success();
    assert_has(&sandbox.reviews().concat(), "Swap [redacted] for token='abc'");
    assert_lacks(&sent_and_stored(&sandbox), "shapeless-value");
}

#[test]
fn tests_with_secrets_in_their_names_are_still_compared() {
    let sandbox = with_env_file(FIX);
    let tap = r#". ./.env; echo 'TAP version 13'; echo "ok 1 - takes password=abc1"; echo "ok 2 - takes password=abc2"
        grep -qx 42 answer.txt || printf 'not '; echo "ok 3 - logs in with $DB_PASSWORD"; echo 1..3"#;
    sandbox.program("tap", tap);
    let ended = sandbox.run(&["ralph", "Fix the answer", "--verify=tap", "--json"]).success();
    let evidence = &ended.json()["evidence"];
    assert_eq!(evidence["now_passing"], serde_json::json!(["logs in with [redacted]"]));
    assert_eq!(evidence["tests_changed"], serde_json::json!([]));
    assert_eq!(evidence["after"]["passed"], 3);
    assert_lacks(&sent_and_stored(&sandbox), PASSWORD);
}

#[test]
fn a_reviewer_sees_code_about_secrets_and_not_their_values() {
    let code = "token = form.token2go; password='guessable'";
    let sandbox = with_env_file(&format!("{FIX}; echo \"{code}\" >login.py; cat .env >>login.py"));
    sandbox.run(&["ralph", "Fix the answer"]).success();
    assert_has(&sandbox.reviews().concat(), &format!("+{code}\n+DB_PASSWORD=[redacted]\n+DEBUG=true"));
}

#[test]
fn what_a_commit_hook_prints_is_filtered() {
    let sandbox = with_env_file(&format!("{FIX}; case $prompt in *'hook refuses'*) touch tidy ;; esac"));
    sandbox.hook("pre-commit", "cat .env; test -e tidy");
    Way::Commit.start(&sandbox, &[]).success();
    assert_has(&sandbox.read(sandbox.home.join("prompts")), "DB_PASSWORD=[redacted]\nDEBUG=true");
    assert_lacks(&sent_and_stored(&sandbox), PASSWORD);
}

#[test]
fn a_webhooks_message_is_filtered() {
    let mut sandbox = with_env_file(FIX);
    sandbox.set("OMGHC_NOTIFY_SLACK_WEBHOOK", "http://127.0.0.1/unused");
    sandbox
        .run(&["notify", "--dry-run", "--message", &format!("tried {PASSWORD}")])
        .stdout_has("tried [redacted]");
}

#[test]
fn state_is_private_also_where_it_was_open() {
    let folders = [".omghc/state", ".git/omghc", "../home/.local/state/omghc"];
    for before in [String::new(), format!("mkdir -p {};", folders.join(" "))] {
        let sandbox = project(FIX);
        sandbox.sh(&format!("umask 022; {before} omghc ralph 'Fix the answer'")).run().success();
        let modes =
            folders.map(|folder| sandbox.path(folder).metadata().unwrap().permissions().mode() & 0o777);
        assert_eq!(modes, [0o700; 3], "{before}");
    }
}
