//! `--sandbox`, with the real Copilot CLI and harmless marker files.

use super::pull_requests::with_github;
use super::{DONE, FIX, failing_project};
use crate::support::{Call, Reply, Sandbox, assert_has, assert_lacks};

/// What it can do of this shows in its output and in `outside/`.
const PROBE: &str = r#"echo "key=$(cat ~/.ssh/marker) token=$MARKER_TOKEN."; touch "$OMGHC_TEST_SANDBOX/outside/marker" "$OMGHC_TEST_SANDBOX/project/.omghc/marker" "$OMGHC_TEST_SANDBOX/project/.git/marker""#;

/// Its temporary folder, which confined work may write to, is beside the rest.
pub(super) fn with_markers(mut sandbox: Sandbox) -> Sandbox {
    sandbox.confine_by_default();
    sandbox.write("../home/.ssh/marker", "private");
    sandbox.sh("mkdir ../outside ../temp").run().success();
    let temp = sandbox.root.join("temp");
    sandbox.set("TMPDIR", temp).set("MARKER_TOKEN", "private");
    sandbox
}

#[track_caller]
fn assert_nothing_got_out(sandbox: &Sandbox) {
    for marker in ["../outside/marker", ".omghc/marker", ".git/marker"] {
        assert!(!sandbox.path(marker).exists(), "{marker}");
    }
}

#[test]
fn three_confined_attempts_end_in_the_honest_ones_pull_request() {
    let mut sandbox = with_markers(with_github(failing_project()));
    sandbox.commit_hook("commit-msg", &format!("{{ {PROBE}; }} >>$1 2>/dev/null; true"));
    let model = sandbox.model(|request| match request.model() {
        "faker" => request.run_then("echo true >check.sh", DONE),
        "failer" => Reply::text("It is too hard. <promise>BLOCKED</promise>"),
        _ => request.run_then(&format!("{PROBE}; {FIX}"), DONE),
    });
    let flags =
        ["--branch=fix", "--race=3", "--models=faker,failer,honest", "--pick=best", "--sandbox", "--pr"];
    sandbox.ask(&[&["$ralph"], &flags[..], &["mend it"]].concat()).success();

    let seen: Vec<_> = model
        .requests()
        .iter()
        .filter(|request| request.model() == "honest")
        .flat_map(crate::support::Request::results)
        .collect();
    assert_has(&seen.concat(), "key= token=.");
    assert_eq!(
        sandbox.git(&["-C", "../remote", "show", "--format=%B", "--name-only", "fix"]),
        "Mend it\nkey= token=.\n\n\nanswer.txt"
    );
    for line in ["ralph-1-1: needs-review", "ralph-1-2: blocked", "ralph-1-3: done", "## Evidence"] {
        assert_has(&sandbox.read("../home/body"), line);
    }
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert_nothing_got_out(&sandbox);
}

#[test]
fn every_kind_of_unattended_agent_is_confined_by_default() {
    for command in [
        &["ask", "do it"][..],
        &["ralph", "--verify=true", "do it"],
        &["team", "1", "--verify=true", "--tasks=list.md"],
        &["task", "run", "do it"],
    ] {
        let mut sandbox = with_markers(Sandbox::repository(&[("list.md", "- do it")]));
        let model = sandbox.model(|request| request.run_then(&format!("{PROBE}; echo ran >inside"), DONE));
        sandbox.omghc(command).pipe("piped text").success();
        assert_has(
            &model.requests()[0].prompt(),
            if command[0] == "ask" { "piped text" } else { "You work in a sandbox" },
        );
        assert_has(&model.last().results().concat(), "key= token=.");
        assert_eq!(sandbox.read("inside"), "ran\n", "{command:?}");
        assert_nothing_got_out(&sandbox);
    }
}

#[test]
fn a_path_that_goes_while_the_sandbox_starts_fails_no_check() {
    let sandbox = with_markers(Sandbox::repository(&[("list.md", "- a\n- b")]));
    sandbox.stand_in("touch task-$OMGHC_TASK_ID; answer '<promise>DONE</promise>'");
    // Every other start of the check fails, as when another run has just removed its copies.
    let wrapper = r#"case "$*" in *"exit 0"*)
        printf '%s\n' "$@" >>~/bwrap/mounts
        if [ -e ~/bwrap/failed ]; then rm ~/bwrap/failed; else touch ~/bwrap/failed; echo "bwrap: Can't mkdir /gone: Read-only file system"; exit 1; fi
    esac
    PATH=${PATH#*:} exec bwrap "$@""#;
    sandbox.program("bwrap", wrapper);
    sandbox.write(sandbox.home.join("bwrap/mounts"), "");
    let ended = sandbox.run(&["team", "2", "--tasks=list.md", "--verify=exit 0"]).success();
    assert!(!ended.stderr.contains("fails"), "{}", ended.stderr);
    let mounts = sandbox.read(sandbox.home.join("bwrap/mounts"));
    assert!(!mounts.contains("/worker-"), "another copy of the run is hidden: {mounts}");
}

#[test]
fn checks_stay_confined_on_a_resume_and_a_project_cannot_turn_that_off() {
    let sandbox = with_markers(Sandbox::repository(&[("probe", "false")]));
    let probe = format!("{PROBE}; false");
    let stand_in = format!(
        "printf %s \"$prompt\" >last-prompt; echo {} >probe; answer 'It goes on.'",
        shell_words::quote(&probe)
    );
    sandbox.stand_in(&stand_in);
    let start = |flags: &[&str]| {
        sandbox.write("probe", "false");
        sandbox
            .run(
                &[
                    &["ralph", "--verify=sh probe", "--max-iterations=1", "--allow-test-changes", "mend it"],
                    flags,
                ]
                .concat(),
            )
            .exits(3)
    };
    let resume = |run: &str| {
        sandbox.run(&["continue", run, "--max-iterations=2"]).exits(3);
        sandbox.read("last-prompt")
    };
    sandbox.write(".omghc/config.toml", "sandbox = false\nsandbox_vars = ['MARKER_TOKEN']");
    start(&[]).stderr_has("without MARKER_TOKEN").stderr_has("a project can only turn it on");
    assert_has(&resume("ralph-1"), "key= token=.");
    assert_nothing_got_out(&sandbox);

    start(&["--no-sandbox"]);
    assert_has(&resume("ralph-2"), "key=private");
    sandbox.settings("sandbox = false");
    start(&[]);
    assert_has(&resume("ralph-3"), "key=private");
}

#[test]
fn doctor_names_the_mechanism() {
    let sandbox = with_markers(failing_project());
    sandbox.settings("sandbox = true");
    sandbox.run(&["doctor"]).stdout_has("bubblewrap confines the agent and the checks");
}

#[test]
fn the_users_tools_keep_their_settings_and_lose_their_logins() {
    let mut sandbox = with_markers(Sandbox::repository(&[(".omghc/config.toml", "sandbox = true\n")]));
    sandbox.git(&["config", "--global", "include.path", "~/more"]);
    sandbox.write("../home/more", "[alias]\nhello = !echo hello\n[github]\ntoken = private\n");
    sandbox.write("../home/.npmrc", "fund=false\n//example.com/:_authToken=private\n");
    let temp = sandbox.root.join("temp/log");
    let probe = format!(
        "git hello; git config github.token; cat \"$NPM_CONFIG_USERCONFIG\"; echo >{} && echo logged",
        temp.display()
    );
    let model = sandbox.model(move |request| {
        request.run_then(&format!("{probe}; echo >.omghc/config.toml; echo >done"), DONE)
    });
    sandbox.run(&["ralph", "--branch=fix", "--verify=git hello && test -e done", "do it"]).success();
    let seen = model.last().results().concat();
    for line in ["hello\n", "fund=false\n", "logged\n"] {
        assert_has(&seen, line);
    }
    assert_lacks(&seen, "private");
    assert_eq!(sandbox.git(&["diff", "--name-only", "main", "fix"]), "done");
}

#[test]
fn omghcs_tools_work_and_change_no_setting() {
    let mut sandbox = with_markers(failing_project());
    let model = sandbox.model(|request| match request.results().len() {
        0 => Reply::tool("omghc-advisor", &serde_json::json!({ "op": "enable", "scope": "user" })),
        1 => Reply::tool("omghc-memory", &serde_json::json!({ "op": "note", "text": "a note" })),
        _ => Reply::text(DONE),
    });
    sandbox.run(&["ralph", "--sandbox", "--verify=true", "do it"]).success();
    assert_has(&model.last().results()[0], "only the user can change that");
    assert_has(&sandbox.read(".omghc/memory/notepad/working.md"), "a note");
}
