use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::{Call, Finished, Model, Reply, Request, eventually};

/// Where `tests/tools.sh` installed Copilot CLI and the rest.
pub(crate) fn tools() -> PathBuf {
    env::var_os("OMGHC_TEST_TOOLS").expect("start the tests with tests/run.sh").into()
}

/// An empty home and an empty project, with `omghc`, `__` and Copilot CLI on PATH and no network.
pub(crate) struct Sandbox {
    _dir: tempfile::TempDir,
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
    /// The working directory, and the start of relative paths.
    pub(crate) project: PathBuf,
    pub(crate) vars: BTreeMap<String, OsString>,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self::named("omghc-test-")
    }

    /// The home and the project are in a folder whose name starts with `prefix`.
    pub(crate) fn named(prefix: &str) -> Self {
        let dir = tempfile::Builder::new().prefix(prefix).tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let [home, project, bin] = ["home", "project", "bin"].map(|name| root.join(name));
        for folder in [&home, &project, &bin] {
            fs::create_dir(folder).unwrap();
        }
        let built = Path::new(env!("CARGO_BIN_EXE_omghc")).parent().unwrap().to_owned();
        // `tests/package.sh` names the installation to test.
        let built = env::var_os("OMGHC_TEST_INSTALLED").map_or(built, PathBuf::from);
        let first = [bin, built, tools().join("copilot-1.0.102/node_modules/.bin")];
        let path = env::join_paths(first.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())))
            .unwrap();
        let mut sandbox =
            Self { _dir: dir, root: root.clone(), home: home.clone(), project, vars: BTreeMap::new() };
        sandbox.set("PATH", path).set("HOME", home).set("LANG", "C.UTF-8").set("OMGHC_TEST_SANDBOX", root);
        // No run asks the machine's own bus to keep it awake.
        let no_bus = format!("unix:path={}/no-bus", sandbox.root.display());
        sandbox.set("DBUS_SYSTEM_BUS_ADDRESS", no_bus);
        // As by `--no-sandbox`: most tests watch an agent through files in its home.
        sandbox.set("OMGHC_UNCONFINED", "1");
        // Copilot unpacks 235 MB there on its first run.
        sandbox.set("XDG_CACHE_HOME", tools().join("cache"));
        sandbox
            .set("COPILOT_OFFLINE", "true")
            .set("COPILOT_AUTO_UPDATE", "false")
            .set("GIT_CONFIG_NOSYSTEM", "1");
        sandbox
    }

    /// A sandbox whose project is a git repository with `files` committed on `main`.
    pub(crate) fn repository(files: &[(&str, &str)]) -> Self {
        Self::new().with_repository(files)
    }

    pub(crate) fn with_repository(self, files: &[(&str, &str)]) -> Self {
        self.write(self.home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        for (path, contents) in files {
            self.write(path, contents);
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Start"]);
        self
    }

    pub(crate) fn set(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.vars.insert(name.to_owned(), value.as_ref().to_owned());
        self
    }

    /// Unattended work is confined, as it is for a user.
    pub(crate) fn confine_by_default(&mut self) -> &mut Self {
        self.vars.remove("OMGHC_UNCONFINED");
        self
    }

    /// Points Copilot at a scripted model. The judge's reviewer approves of everything.
    pub(crate) fn model(&mut self, script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Model {
        self.model_that_reviews(
            move |request| if request.is_review() { Reply::approval() } else { script(request) },
        )
    }

    /// The same, where the script is the judge's reviewer too.
    pub(crate) fn model_that_reviews(
        &mut self,
        script: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Model {
        let model = Model::start(script).unwrap();
        for (name, value) in model.vars() {
            self.set(name, value);
        }
        model
    }

    pub(crate) fn use_oldest_copilot(&mut self) {
        self.set("OMGHC_COPILOT", tools().join("copilot-1.0.60/node_modules/.bin/copilot"));
    }

    /// Replaces Copilot with a shell script, for process faults and volume. It has `$prompt` and `answer TEXT`.
    pub(crate) fn stand_in(&self, script: &str) {
        self.program("copilot", &format!("{}\n{script}", include_str!("stand_in.sh")));
    }

    /// For a test that plays the agent itself.
    pub(crate) fn stand_in_reviewer_alone(&self) {
        self.stand_in("exit 1");
    }

    /// What a stand-in does as the judge's reviewer, before it gives the verdict in `$VERDICT`.
    pub(crate) fn stand_in_reviewer(&self, script: &str) {
        self.write(self.home.join("reviewer"), script);
    }

    /// The prompts that a stand-in has had as the judge's reviewer.
    pub(crate) fn reviews(&self) -> Vec<String> {
        let all = fs::read_to_string(self.home.join("reviews")).unwrap_or_default();
        all.split("You are the last reviewer").skip(1).map(str::to_owned).collect()
    }

    /// Puts a shell script first on PATH.
    pub(crate) fn program(&self, name: &str, script: &str) -> PathBuf {
        let (draft, path) = (self.root.join("draft"), self.root.join("bin").join(name));
        self.write(&draft, format!("#!/bin/sh\n{script}\n"));
        // Copied by another process: a handle of ours could leak into a child and make the file "busy".
        self.command("cp").args([&draft, &path]).run().success();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Writes the user's settings file.
    pub(crate) fn settings(&self, toml: &str) {
        self.write(self.home.join(".config/omghc/config.toml"), toml);
    }

    pub(crate) fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.project.join(path)
    }

    pub(crate) fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub(crate) fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.path(path);
        fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.vars).current_dir(&self.project);
        command
    }

    pub(crate) fn sh(&self, script: &str) -> Command {
        let mut command = self.command("sh");
        command.args(["-c", script]);
        command
    }

    pub(crate) fn omghc(&self, args: &[&str]) -> Command {
        let mut command = self.command("omghc");
        command.args(args);
        command
    }

    /// Runs `omghc` to its end.
    pub(crate) fn run(&self, args: &[&str]) -> Finished {
        self.omghc(args).run()
    }

    /// Runs `__` to its end.
    pub(crate) fn ask(&self, args: &[&str]) -> Finished {
        self.command("__").args(args).run()
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> String {
        self.command("git").args(args).run().success().stdout.trim_end().to_owned()
    }

    /// The id and command line of each live process that was started from this sandbox.
    pub(crate) fn processes(&self) -> Vec<(u32, String)> {
        use sysinfo::UpdateKind::Always;
        use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
        let mut system = System::new();
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(Always).with_cmd(Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let mark = OsString::from(format!("OMGHC_TEST_SANDBOX={}", self.root.display()));
        let ours = system.processes().values().filter(|process| process.environ().contains(&mark));
        ours.map(|process| (process.pid().as_u32(), process.cmd().join(" ".as_ref()).display().to_string()))
            .collect()
    }

    #[track_caller]
    pub(crate) fn assert_no_process_is_left(&self) {
        assert!(eventually(|| self.processes().is_empty()), "left running: {:?}", self.processes());
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for (pid, _) in self.processes() {
                super::Running::signal_process(pid, "KILL");
            }
        }
    }
}
