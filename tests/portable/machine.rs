//! A user with a project, whose folders have spaces in their names and whose checkout has CRLF.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Once;
use std::{env, fs};

use serde_json::json;

use crate::loopback::{Model, Reply, Request};

const TEST: &str =
    "require('node:test')('adds', () => require('node:assert').equal(require('./add')(1, 2), 3));\r\n";

/// What the agent runs for each phrase in its prompt.
const WORK: [(&str, &str); 4] = [
    ("respell the readme", "git mv Readme.md README.md"),
    ("fix the sum", "node ../tools/fix.js add.js"),
    ("leave a server", "node ../tools/fix.js add.js serve"),
    ("hang on", "node ../tools/listen.js"),
];

const TOOLS: [(&str, &str); 2] = [
    (
        "fix.js",
        "require('fs').writeFileSync(process.argv[2], 'module.exports = (a, b) => a + b;\\r\\n');
        const options = { detached: true, stdio: 'ignore' };
        if (process.argv[3]) require('child_process').spawn('node', [__dirname + '/listen.js'], options).unref();",
    ),
    // The port is open for as long as the process lives.
    (
        "listen.js",
        "const fs = require('fs'), server = require('net').createServer(socket => socket.destroy());
        server.listen(0, '127.0.0.1', () => {
            fs.writeFileSync(__dirname + '/port.new', String(server.address().port));
            fs.renameSync(__dirname + '/port.new', __dirname + '/port');
        });",
    ),
];

pub(crate) struct Machine {
    _temp: tempfile::TempDir,
    pub(crate) root: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) model: Model,
}

impl Machine {
    /// A Node.js project whose one test fails.
    pub(crate) fn new() -> Self {
        Self::with_files(&[
            ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
            ("add.js", "module.exports = (a, b) => a - b;\r\n"),
            ("add.test.js", TEST),
            ("Readme.md", "# Sums\r\n"),
        ])
    }

    pub(crate) fn with_files(files: &[(&str, &str)]) -> Self {
        let temp = tempfile::Builder::new().prefix("user name ").tempdir().unwrap();
        let root = dunce::canonicalize(temp.path()).unwrap();
        let tools = root.join("tools");
        let model = Model::start(move |request| agent(request, &tools)).unwrap();
        let machine = Self { _temp: temp, project: root.join("my project"), root, model };
        machine.write(
            "../gitconfig",
            "[user]\nname = Test\nemail = test@example.com\n[core]\nautocrlf = true\n",
        );
        // The agent's tools are outside the project, and not every system has a sandbox.
        machine.write("../omghc/config.toml", "sandbox = false\n");
        for (name, text) in TOOLS {
            machine.write(&format!("../tools/{name}"), text);
        }
        for (name, text) in files {
            machine.write(name, text);
        }
        for args in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
            machine.run("git", args);
        }
        machine
    }

    /// Copilot unpacks itself on its first run, which tests side by side would race over.
    pub(crate) fn with_copilot(self) -> Self {
        static UNPACKED: Once = Once::new();
        UNPACKED.call_once(|| drop(self.omghc(&["ask", "hello"])));
        self
    }

    /// `name` is from the project.
    pub(crate) fn write(&self, name: &str, text: &str) {
        let file =
            name.strip_prefix("../").map_or_else(|| self.project.join(name), |name| self.root.join(name));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.project.join(name)).unwrap()
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.project).stdin(Stdio::null()).envs(self.model.vars());
        let search_path = env::var_os("PATH").unwrap();
        let folders = [omghc().with_file_name("")].into_iter().chain(env::split_paths(&search_path));
        command
            .env("PATH", env::join_paths(folders).unwrap())
            .env("OMGHC_HOME", self.root.join("omghc"))
            .env("COPILOT_HOME", self.root.join("copilot"))
            .env("GIT_CONFIG_GLOBAL", self.root.join("gitconfig"));
        if let Some(tools) = env::var_os("OMGHC_TEST_TOOLS").map(PathBuf::from) {
            command
                .env("OMGHC_COPILOT", tools.join("copilot-1.0.102/node_modules/.bin/copilot"))
                .env("XDG_CACHE_HOME", tools.join("cache"));
        }
        command
    }

    /// Its stdout, once it has succeeded and closed its pipes.
    #[track_caller]
    pub(crate) fn run(&self, program: impl AsRef<OsStr>, args: &[&str]) -> String {
        let output = self.command(program, args).output().unwrap();
        assert!(output.status.success(), "{args:?}: {}", all_text(&output));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    #[track_caller]
    pub(crate) fn omghc(&self, args: &[&str]) -> String {
        self.run(omghc(), args)
    }

    /// The exit code, and all that it printed.
    pub(crate) fn try_omghc(&self, args: &[&str]) -> (i32, String) {
        let output = self.command(omghc(), args).output().unwrap();
        (output.status.code().unwrap(), all_text(&output))
    }

    /// The port of the agent's `listen.js`, once that runs.
    pub(crate) fn agents_port(&self) -> u16 {
        let file = self.root.join("tools/port");
        wait_until("the agent's command runs", || file.exists());
        fs::read_to_string(file).unwrap().parse().unwrap()
    }
}

pub(crate) fn omghc() -> PathBuf {
    std::path::absolute(env!("CARGO_BIN_EXE_omghc")).unwrap()
}

pub(crate) fn launcher() -> PathBuf {
    std::path::absolute(env!("CARGO_BIN_EXE___")).unwrap()
}

fn all_text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

fn agent(request: &Request, tools: &Path) -> Reply {
    let (prompt, results) = request.turn();
    if prompt.contains("You are the last reviewer") {
        return Reply::text("<verdict>APPROVE</verdict>");
    }
    if prompt.contains("say it back") {
        return Reply::text(prompt);
    }
    let Some((_, command)) = WORK.iter().find(|(phrase, _)| results.is_empty() && prompt.contains(phrase))
    else {
        return Reply::text("<promise>DONE</promise>");
    };
    let command = command.replace("../tools/", &format!("'{}/", tools.display())).replacen(".js", ".js'", 1);
    let shell = if cfg!(windows) { "powershell" } else { "bash" };
    Reply::tool(shell, &json!({ "command": command, "description": "step", "initial_wait": 600 }))
}

#[track_caller]
pub(crate) fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    for _ in 0..6000 {
        if is_so() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("it never happened that {what}");
}

#[track_caller]
pub(crate) fn wait_until_closed(port: u16) {
    wait_until("the agent's command ended", || std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
}
