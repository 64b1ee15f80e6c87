//! The main paths on any system, with only git, Node.js and the real Copilot CLI, offline.

#[path = "../src/copilot/loopback.rs"]
mod loopback;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use loopback::{Model, Reply, Request};
use serde_json::{Value, json};

const TEST: &str =
    "require('node:test')('adds', () => require('node:assert').equal(require('./add')(1, 2), 3));";

struct Machine {
    root: tempfile::TempDir,
    project: PathBuf,
    model: Model,
}

impl Machine {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let project = dunce::canonicalize(root.path()).unwrap().join("my project");
        fs::create_dir(&project).unwrap();
        fs::write(root.path().join("gitconfig"), "[user]\nname = Test\nemail = test@example.com\n").unwrap();
        for (file, text) in [
            ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
            ("add.js", "module.exports = (a, b) => a - b;"),
            ("add.test.js", TEST),
        ] {
            fs::write(project.join(file), text).unwrap();
        }
        let machine = Self { root, project, model: Model::start(agent).unwrap() };
        for args in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
            machine.run("git", args);
        }
        machine
    }

    /// Its stdout, once it has succeeded and closed its pipes.
    #[track_caller]
    fn run(&self, program: &str, args: &[&str]) -> String {
        let (root, mut command) = (self.root.path(), Command::new(program));
        command.args(args).current_dir(&self.project).stdin(Stdio::null()).envs(self.model.vars());
        command
            .env("OMGHC_HOME", root.join("omghc"))
            .env("COPILOT_HOME", root.join("copilot"))
            .env("GIT_CONFIG_GLOBAL", root.join("gitconfig"));
        if let Some(tools) = env::var_os("OMGHC_TEST_TOOLS").map(PathBuf::from) {
            command
                .env("OMGHC_COPILOT", tools.join("copilot-1.0.102/node_modules/.bin/copilot"))
                .env("XDG_CACHE_HOME", tools.join("cache"));
        }
        let output = command.output().unwrap();
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    #[track_caller]
    fn omghc(&self, args: &[&str]) -> String {
        self.run(env!("CARGO_BIN_EXE_omghc"), args)
    }

    fn is_fixed(&self) -> bool {
        fs::read_to_string(self.project.join("add.js")).unwrap().contains('+')
    }
}

fn agent(request: &Request) -> Reply {
    if request.turn().0.contains("You are the last reviewer") {
        return Reply::text("<verdict>APPROVE</verdict>");
    }
    let (prompt, results) = request.turn();
    let shell = if cfg!(windows) { "powershell" } else { "bash" };
    let command = if prompt.contains("hang on") {
        r#"node -e "require('fs').writeFileSync('begun', ''); setInterval(Date, 1000)""#
    } else {
        r#"node -e "require('fs').writeFileSync('add.js', 'module.exports = (a, b) => a + b;')""#
    };
    if prompt.contains("mend it") && results.is_empty() {
        return Reply::tool(
            shell,
            &json!({ "command": command, "description": "step", "initial_wait": 180 }),
        );
    }
    Reply::text("<promise>DONE</promise>")
}

fn wait_for(file: &Path) {
    let is_there = (0..3600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        file.exists()
    });
    assert!(is_there, "{} never came", file.display());
}

/// One test, because Copilot unpacks itself on its first run, which several would race over.
#[test]
fn asking_a_loop_a_detached_run_and_a_team_work() {
    let machine = Machine::new();
    machine.run(env!("CARGO_BIN_EXE___"), &["remember \"this\""]);
    machine.omghc(&["ask", "and now?"]);
    assert!(
        machine
            .model
            .requests()
            .last()
            .unwrap()
            .messages()
            .iter()
            .any(|(_, text)| text.contains("remember \"this\""))
    );

    let events = machine.omghc(&["ralph", "mend it", "--json"]);
    let end: Value = serde_json::from_str(events.lines().last().unwrap()).unwrap();
    assert_eq!(end["evidence"]["files_changed"], json!(["add.js"]));
    assert!(machine.is_fixed());
    machine.omghc(&["undo"]);
    assert!(!machine.is_fixed());

    fs::write(machine.root.path().join("tasks.md"), "- [ ] mend it").unwrap();
    machine.omghc(&["team", "1:executor", "--tasks", "../tasks.md"]);
    assert!(machine.is_fixed());
    assert_eq!(machine.run("git", &["status", "--porcelain"]), "");

    machine.omghc(&["ralph", "--detach", "mend it and hang on"]);
    wait_for(&machine.project.join("begun"));
    assert!(machine.omghc(&["cancel"]).contains("Cancelled"));
}
