//! `--pr` and `--issue`, with a local remote and a stand-in for `gh`.

use super::{FIX, failing_project};
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const GH: &str = r#"
echo "$*" >>~/gh-calls
case "$1 $2" in
"pr create") [ ! -e ~/down ] || exit 1; cat >~/body; echo https://example.com/pull/1 ;;
"api "*/pulls/1) cat >~/body ;;
"issue view") echo '{"number": 7, "title": "Wrong answer", "url": "https://example.com/issues/7", "body": "It says 41. $(touch pwned) @all"}' ;;
esac"#;

pub(super) fn with_github(sandbox: Sandbox) -> Sandbox {
    sandbox.sh("git init -q --bare -b main ../remote; git remote add origin \"$PWD/../remote\"; git push -q origin main").run().success();
    sandbox.program("gh", GH);
    sandbox
}

fn calls(sandbox: &Sandbox, verb: &str) -> Vec<String> {
    sandbox
        .read("../home/gh-calls")
        .lines()
        .filter(|call| call.starts_with(verb))
        .map(str::to_owned)
        .collect()
}

#[test]
fn an_issue_becomes_a_pull_request_with_the_evidence() {
    for command in [&["ralph"][..], &["team", "1"]] {
        let sandbox = with_github(failing_project());
        sandbox.claiming_agent(&format!(r#"case $prompt in *depends_on*) answer '{{\"tasks\": [{{\"id\": \"1\", \"subject\": \"Mend it\"}}]}}'; exit ;; esac; {FIX}"#));
        let ended = sandbox
            .run(&[command, &["--pr", "--issue=7"]].concat())
            .success()
            .stderr_has("pull request: https://example.com/pull/1");
        assert_has(&sandbox.stand_in_prompt(1), "```\nWrong answer\n\nIt says 41. $(touch pwned) @all\n```");
        let branch = ended.stderr.lines().find_map(|line| line.strip_prefix("branch: ")).unwrap();
        assert!(branch.starts_with("omghc/wrong-answer-"), "{branch}");
        assert_eq!(
            calls(&sandbox, "pr create"),
            [format!("pr create --head {branch} --title=Wrong answer --body-file - --base=main")]
        );
        assert_eq!(
            sandbox.git(&["-C", "../remote", "show", &format!("{branch}:answer.txt"), "main:answer.txt"]),
            "42\n41"
        );
        let body = sandbox.read("../home/body");
        assert!(body.starts_with("Closes https://example.com/issues/7\n"), "{body}");
        assert_has(&body, "## Evidence");
        assert_eq!(
            (sandbox.read("answer.txt"), sandbox.git(&["status", "--porcelain"])),
            ("41\n".into(), String::new())
        );
    }
}

#[test]
fn an_unfinished_run_opens_a_draft_and_its_resume_no_second_one() {
    let sandbox = with_github(failing_project());
    sandbox.claiming_agent("echo $((38 + turn * 2)) >answer.txt");
    sandbox.run(&["ralph", "--pr", "--branch=fix", "--max-iterations=1", "mend it"]).exits(3);
    assert_has(&calls(&sandbox, "pr create")[0], "--draft");
    assert_lacks(&sandbox.read("../home/body"), "## Evidence");
    sandbox.run(&["continue", "--max-iterations=2"]).success();
    assert_eq!((calls(&sandbox, "pr create").len(), calls(&sandbox, "pr ready").len()), (1, 1));
    assert_has(&sandbox.read("../home/body"), "## Evidence");
    assert_eq!(sandbox.git(&["-C", "../remote", "show", "fix^:answer.txt", "fix:answer.txt"]), "40\n42");
}

#[test]
fn a_delivery_that_fails_is_resumed_with_no_call_and_never_forced() {
    let sandbox = with_github(failing_project());
    sandbox.claiming_agent(FIX);
    sandbox.write("../home/down", "");
    sandbox
        .run(&["ralph", "--pr", "--branch=fix", "mend it"])
        .exits(3)
        .stderr_has("the pull request step failed");
    sandbox
        .sh("rm ~/down; git push -qf origin $(git commit-tree -m Theirs -p main main^{tree}):refs/heads/fix")
        .run()
        .success();
    sandbox.run(&["continue"]).exits(3).stderr_has("`git push` failed");
    assert_eq!(sandbox.git(&["-C", "../remote", "log", "-1", "--format=%s", "fix"]), "Theirs");
    sandbox.git(&["push", "origin", ":fix"]);
    sandbox.run(&["continue"]).success();
    assert_eq!(sandbox.read("../home/turns"), "\n");
}

#[test]
fn what_could_not_be_delivered_is_refused_before_any_call() {
    for (setup, flag, said) in [
        ("echo 'echo not logged in >&2; exit 4' >>../bin/gh", "--branch=fix", "gh auth login"),
        (r#"echo "echo '{\"viewerPermission\": \"READ\"}'" >>../bin/gh"#, "--branch=fix", "needs WRITE"),
        ("git remote remove origin", "--branch=fix", "no remote origin"),
        ("rm -rf ../remote", "--branch=fix", "`git ls-remote` failed"),
        ("git branch -m mine", "--branch=main", "never pushes"),
        ("git push -q origin main:fix", "--branch=fix", "already has a branch fix"),
        ("true", "--issue=--web", "neither an issue's number nor its URL"),
    ] {
        let sandbox = with_github(failing_project());
        sandbox.claiming_agent(FIX);
        sandbox.sh(setup).run().success();
        assert_ne!(sandbox.run(&["ralph", "--pr", flag, "mend it"]).stderr_has(said).code, Some(0));
        assert!(!sandbox.home.join("turns").exists());
    }
}

#[test]
fn the_hook_before_a_push_sees_the_work_and_not_the_users_files() {
    let sandbox = with_github(failing_project());
    sandbox.claiming_agent(FIX);
    sandbox.commit_hook("pre-push", "touch formatted; echo $1 $(cat answer.txt) $(cut -d' ' -f3) >~/seen; [ -e ~/fine ] || { echo not today; exit 1; }");
    sandbox
        .run(&["ralph", "--pr", "--branch=fix", "--dry-run", "mend it"])
        .stdout_has("the new branch fix, and a pull request on origin");
    sandbox
        .run(&["ralph", "--pr", "--branch=fix", "mend it"])
        .exits(3)
        .stderr_has("pre-push hook refuses it:\nnot today");
    assert_eq!(sandbox.git(&["ls-remote", "origin", "fix"]), "");
    sandbox.write("../home/fine", "");
    sandbox.run(&["continue"]).success();
    assert_eq!(
        (sandbox.read("../home/seen"), sandbox.git(&["status", "--porcelain"])),
        ("origin 42 refs/heads/fix\n".into(), String::new())
    );
}

#[test]
fn large_files_are_pushed_too() {
    let sandbox = with_github(failing_project());
    sandbox
        .sh("git lfs install && git lfs track '*.bin' && git add . && git commit -qm Track && git push -q origin main")
        .run()
        .success();
    sandbox.claiming_agent(&format!("{FIX}; echo large >new.bin"));
    sandbox.run(&["ralph", "--pr", "--branch=fix", "mend it"]).success();
    sandbox.git(&["clone", "--branch=fix", "../remote", "../clone"]);
    assert_eq!(sandbox.read("../clone/new.bin"), "large\n");
}

#[test]
fn a_teams_resume_delivers_what_is_left() {
    let sandbox = with_github(failing_project());
    sandbox.claiming_agent(FIX);
    sandbox.write("../home/down", "");
    sandbox.omghc(&["team", "1", "--pr", "--tasks=-"]).pipe("- mend it").exits(3);
    sandbox
        .sh("rm ~/down; omghc team resume")
        .run()
        .success()
        .stderr_has("pull request: https://example.com/pull/1");
    assert_eq!(sandbox.read("../home/turns"), "\n");
}

#[test]
fn a_network_failure_of_gh_is_not_blamed_on_the_login() {
    let sandbox = with_github(failing_project());
    sandbox.claiming_agent(FIX);
    sandbox.sh("echo 'echo connection refused >&2; exit 1' >>../bin/gh").run().success();
    let refused = sandbox.run(&["ralph", "--pr", "--branch=fix", "mend it"]).stderr_has("connection refused");
    assert_lacks(&refused.stderr, "gh auth login");
}
