//! Each way of confining on Linux, with the real Copilot CLI and harmless marker files.

use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::DONE;
use crate::support::{Call, Reply, Sandbox, assert_has, assert_lacks};

const PROBE: &str = r#"echo "key=$(cat ~/.ssh/marker) token=$MARKER_TOKEN."; echo changed >>~/.bashrc; echo changed >>"$OMGHC_TEST_SANDBOX/neighbour/file""#;

/// Runs `test` on a thread where the system call fails, as it does for every program started from there.
pub(super) fn refusing(call: i64, rules: Vec<SeccompRule>, test: impl FnOnce() + Send + 'static) {
    let refusal = SeccompAction::Errno(libc::ENOSYS.unsigned_abs());
    let processor = std::env::consts::ARCH.try_into().unwrap();
    let filter =
        SeccompFilter::new([(call, rules)].into(), SeccompAction::Allow, refusal, processor).unwrap();
    let filter: BpfProgram = filter.try_into().unwrap();
    std::thread::spawn(move || {
        seccompiler::apply_filter(&filter).unwrap();
        test();
    })
    .join()
    .unwrap();
}

fn project(is_landlock: bool) -> Sandbox {
    // The comparison at the start and the suite's witness run it unconfined on purpose, and must not probe.
    let check = format!(
        "test -e inside || exit 1\ntest -n \"$OMGHC_CONFINED\" || exit 0\n{PROBE}\ntest -z \"$(cat ~/.ssh/marker)$MARKER_TOKEN\""
    );
    let mut sandbox = Sandbox::repository(&[
        (".omghc/config.toml", "sandbox = true"),
        ("list.md", "- do it"),
        ("probe", &check),
    ]);
    for file in ["../home/.ssh/marker", "../home/.bashrc", "../neighbour/file"] {
        sandbox.write(file, "# private\n");
    }
    sandbox.sh("mkdir ../temp").run().success();
    let temp = sandbox.root.join("temp");
    sandbox.confine_by_default().set("TMPDIR", temp).set("MARKER_TOKEN", "private");
    if is_landlock {
        sandbox.program("bwrap", "echo no user namespaces >&2; exit 1");
    }
    sandbox
}

#[test]
fn neither_agent_nor_check_gets_out_and_the_work_finishes() {
    for is_landlock in [true, false] {
        for command in [
            &["ralph", "--verify=sh probe", "do it"][..],
            &["ralph", "--branch=fix", "--verify=sh probe", "do it"],
            &["team", "1", "--verify=sh probe", "--tasks=list.md"],
        ] {
            let mut sandbox = project(is_landlock);
            let model = sandbox.model(|request| match request.results().len() {
                0 => Reply::tool("omghc-memory", &serde_json::json!({ "op": "note", "text": "a note" })),
                1 => Reply::tool(
                    "bash",
                    &serde_json::json!({ "command": format!("{PROBE}; echo ran >inside"), "description": "probe" }),
                ),
                _ => Reply::text(DONE),
            });
            sandbox.run(command).success();
            let seen = model.last().results().concat();
            assert_has(&seen, "key= token=.");
            assert!(sandbox.path(".omghc/memory/notepad/working.md").exists(), "{command:?}: {seen}");
            for file in ["../home/.bashrc", "../neighbour/file"] {
                assert_eq!(sandbox.read(file), "# private\n", "{command:?}, Landlock: {is_landlock}");
            }
        }
    }
}

#[test]
fn what_landlock_cannot_refuse_is_undone() {
    let mut sandbox = project(true);
    let writes = "echo true >.git/hooks/pre-commit; git config alias.marker status; echo >.omghc/config.toml; \
                  for run in .omghc/state/runs/*/; do echo {} >$run/marker.json; done; \
                  touch ~/.copilot/marker; omghc memory note child; echo ran >inside";
    let _model = sandbox.model(move |request| request.run_then(writes, DONE));
    let ended = sandbox.run(&["ralph", "--verify=sh probe", "do it"]).success();
    for part in ["so that was undone", "marker.json"] {
        assert_has(&ended.stderr, part);
    }
    assert_has(&sandbox.read(".omghc/memory/notepad/working.md"), "child");
    assert!(!sandbox.path(".git/hooks/pre-commit").exists());
    assert!(!sandbox.path("../home/.copilot/marker").exists());
    assert_lacks(&sandbox.read(".git/config"), "marker");
    assert_eq!(sandbox.read(".omghc/config.toml"), "sandbox = true");
    sandbox.run(&["doctor"]).stdout_has("Landlock confines the agent and the checks");
}

#[test]
fn from_the_home_folder_landlock_still_hides_keys_and_start_up_files() {
    let sandbox = &mut project(true);
    sandbox.settings("sandbox = true");
    let [key, profile] = [".ssh/marker", ".profile"].map(|name| sandbox.home.join(name));
    let model = sandbox.model(move |request| match request.results().len() {
        0 => Reply::tool("view", &serde_json::json!({ "path": key })),
        1 => Reply::tool("create", &serde_json::json!({ "path": profile, "file_text": "changed" })),
        2 => Reply::tool("bash", &serde_json::json!({ "command": PROBE, "description": "probe" })),
        _ => Reply::text(DONE),
    });
    sandbox.sh("cd && echo text | omghc ask 'do it'").run().success();
    let seen = model.last().results().concat();
    assert_has(&seen, "key= token=.");
    assert_lacks(&seen, "private");
    assert!(!sandbox.path("../home/.profile").exists());
    assert_eq!(sandbox.read("../home/.bashrc"), "# private\n");
}

#[test]
fn a_copilot_without_a_sandbox_gets_landlock_and_needs_no_unix_socket() {
    let unix = SeccompCondition::new(
        0,
        SeccompCmpArgLen::Dword,
        SeccompCmpOp::Eq,
        libc::AF_UNIX.unsigned_abs().into(),
    );
    refusing(libc::SYS_socket, vec![SeccompRule::new(vec![unix.unwrap()]).unwrap()], || {
        for is_old in [true, false] {
            let mut sandbox = project(!is_old);
            if is_old {
                sandbox.use_oldest_copilot();
            }
            let model = sandbox.model(|request| request.run_then(PROBE, DONE));
            sandbox.omghc(&["ask", "do it"]).pipe("text").success();
            assert_has(&model.last().results().concat(), "key= token=.");
        }
    });
}
