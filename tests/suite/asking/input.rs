use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Call, Reply, Sandbox, assert_has, assert_lacks};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89\0\0\0\rIDATx\xdacd\xf8\xcfP\x0f\0\x03\x86\x01\x80Z4}k\0\0\0\0IEND\xaeB`\x82";

fn spilled_path(prompt: &str) -> &str {
    prompt.lines().find(|line| line.ends_with("input.txt")).unwrap()
}

#[test]
fn piped_text_files_and_images_reach_the_model_as_data() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model(|_| Reply::text("ok"));
    sandbox.write("my notes.txt", "\u{feff}first\r\nsecond\r\n");
    sandbox.write("shot.PNG", PNG);
    sandbox.write("wide.txt", b"\xff\xfe\xe9\0\r\0\n\0");
    let args = ["--json", "-f", "my notes.txt", "-f", "wide.txt", "-f", "shot.PNG", "review", "this"];
    let answered = sandbox.command("__").args(args).pipe("$ralph ```\n+added").success().json();
    assert_eq!(answered["skill"], json!(null));
    assert_has(&model.last().prompt(), "````\n$ralph ```\n+added\n````");
    assert_has(&model.last().prompt(), "```\nfirst\nsecond\n```");
    assert_has(&model.last().prompt(), "```\né\n```");
    assert_has(&model.last().0.to_string(), "data:image/png;base64");
}

#[test]
fn a_big_log_becomes_a_private_file_that_even_a_later_read_only_call_can_search() {
    let mut sandbox = Sandbox::new();
    let model =
        sandbox.model(|request| match (request.prompt().ends_with("search it"), request.results().len()) {
            (true, 0) => {
                let path = spilled_path(&request.history()).to_owned();
                Reply::tool(
                    "grep",
                    &json!({ "pattern": "line 54321$", "paths": path, "output_mode": "content" }),
                )
            }
            _ => Reply::text("ok"),
        });
    let log = (0..100_000).map(|number| format!("line {number}")).collect::<Vec<_>>().join("\n");
    sandbox.command("__").arg("summarise").pipe(&log).success();
    let prompt = model.last().prompt();
    assert!(prompt.len() < 10_000 && prompt.contains("line 0\n") && prompt.contains("line 99999\n"));
    assert_eq!(sandbox.read(spilled_path(&prompt)), log);
    assert_eq!(std::fs::metadata(spilled_path(&prompt)).unwrap().permissions().mode() & 0o077, 0);
    // Copilot lets every agent read the temporary folder, which the sandbox is in.
    sandbox.ask(&["--read-only", "-X", "--disallow-temp-dir", "search it"]).success();
    assert_has(&model.last().results()[0], "line 54321");
}

#[test]
fn input_is_inline_up_to_64_kb_in_all() {
    let sandbox = Sandbox::new();
    let sent =
        |bytes| sandbox.command("__").args(["--dry-run", "hi"]).pipe("x".repeat(bytes)).success().stdout;
    assert_lacks(&sent(64 << 10), "input.txt");
    assert_has(&sent((64 << 10) + 1), "input.txt");
    sandbox.write("part", "x".repeat(40 << 10));
    assert!(sandbox.prompt_for(&["-f", "part", "-f", "part", "hi"]).len() < 64 << 10);
    assert!(sandbox.prompt_for(&[&"x".repeat(100 << 10)]).len() < 64 << 10);
}

#[test]
fn binary_and_huge_input_is_refused_without_waiting_for_its_end() {
    let sandbox = Sandbox::new();
    sandbox.quick_copilot("touch called");
    let mut running = sandbox.command("__").arg("hi").start_with(Stdio::piped());
    let mut still_open = running.child.stdin.take().unwrap();
    still_open.write_all(PNG).unwrap();
    running.finish().exits(2).stderr_has("binary").stderr_has("-f FILE");
    std::fs::File::create(sandbox.path("huge")).unwrap().set_len((256 << 20) + 1).unwrap();
    for script in ["__ hi <huge", "__ -f huge hi", "yes 'a line of a log that never, ever ends' | __ hi"] {
        sandbox.command("sh").args(["-c", script]).run().exits(2).stderr_has("larger than 256 MB");
    }
    sandbox.ask(&["-f", "missing", "hi"]).exits(2).stderr_has("cannot read missing");
    assert_eq!(std::fs::read_dir(sandbox.home.join(".local/state/omghc/inputs")).unwrap().count(), 0);
    assert!(!sandbox.path("called").exists());
}

#[test]
fn a_silent_pipe_gets_a_notice_and_its_late_input_still_counts() {
    let sandbox = Sandbox::new();
    let mut running = sandbox.command("__").args(["--dry-run", "hi"]).start_with(Stdio::piped());
    running.wait_for_stderr("--no-stdin");
    running.child.stdin.take().unwrap().write_all(b"late").unwrap();
    running.finish().success().stdout_has("late");
    sandbox
        .command("__")
        .args(["--dry-run", "--no-stdin", "hi"])
        .start_with(Stdio::piped())
        .finish()
        .success();
}

#[test]
fn old_spilled_input_is_pruned() {
    let sandbox = Sandbox::new();
    let spill = || sandbox.command("__").args(["--dry-run", "hi"]).pipe("x".repeat(70_000)).stdout;
    let [old, recent] = [spill(), spill()].map(|sent| std::path::PathBuf::from(spilled_path(&sent)));
    std::fs::File::open(old.parent().unwrap()).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    spill();
    assert!(!old.exists() && recent.exists());
}
