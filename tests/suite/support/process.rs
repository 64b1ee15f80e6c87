use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};

use super::witness::Witness;
use super::{assert_has, eventually};

pub(crate) trait Call {
    /// Starts the command with `stdin`, and collects its output.
    fn start_with(&mut self, stdin: Stdio) -> Running;

    fn start(&mut self) -> Running {
        self.start_with(Stdio::null())
    }

    fn run(&mut self) -> Finished {
        self.start().finish()
    }

    /// Runs the command with `input` piped to it.
    fn pipe(&mut self, input: impl AsRef<[u8]>) -> Finished {
        let mut running = self.start_with(Stdio::piped());
        // It may refuse the input and exit without reading it all.
        let _ = running.child.stdin.take().unwrap().write_all(input.as_ref());
        running.finish()
    }
}

impl Call for Command {
    fn start_with(&mut self, stdin: Stdio) -> Running {
        let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
        self.stdin(stdin).stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        let child = self.spawn().unwrap_or_else(|cause| panic!("{}: {cause}", self.get_program().display()));
        Running { child, stdout, stderr, witness: Witness::of(self) }
    }
}

pub(crate) struct Running {
    pub(crate) child: Child,
    stdout: File,
    stderr: File,
    witness: Option<Witness>,
}

impl Running {
    pub(crate) fn stdout(&self) -> String {
        contents(&self.stdout)
    }

    pub(crate) fn stderr(&self) -> String {
        contents(&self.stderr)
    }

    #[track_caller]
    pub(crate) fn wait_for_stderr(&self, part: &str) {
        eventually(|| self.stderr().contains(part));
        assert_has(&self.stderr(), part);
    }

    /// `name` is `INT`, `TERM` or `KILL`.
    pub(crate) fn signal(&self, name: &str) {
        Self::signal_process(self.child.id(), name);
    }

    pub(crate) fn signal_process(pid: u32, name: &str) {
        Command::new("sh").arg("-c").arg(format!("kill -s {name} {pid}")).run();
    }

    #[track_caller]
    pub(crate) fn finish(mut self) -> Finished {
        assert!(
            eventually(|| self.child.try_wait().unwrap().is_some()),
            "it never ended:\n{}",
            self.stderr()
        );
        let finished = Finished {
            code: self.child.wait().unwrap().code(),
            stdout: self.stdout(),
            stderr: self.stderr(),
        };
        self.witness.iter().for_each(|witness| witness.confirm(&finished));
        finished
    }
}

fn contents(file: &File) -> String {
    let mut bytes = vec![0; file.metadata().unwrap().len().try_into().unwrap()];
    file.read_exact_at(&mut bytes, 0).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

#[derive(Debug)]
pub(crate) struct Finished {
    /// `None` after a signal.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Finished {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn success(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub(crate) fn stdout_has(self, part: &str) -> Self {
        assert_has(&self.stdout, part);
        self
    }

    #[track_caller]
    pub(crate) fn stderr_has(self, part: &str) -> Self {
        assert_has(&self.stderr, part);
        self
    }

    /// The last JSON value on stdout.
    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        self.json_lines().pop().unwrap_or_else(|| panic!("no JSON was printed:\n{}", self.stderr))
    }

    #[track_caller]
    pub(crate) fn json_lines(&self) -> Vec<serde_json::Value> {
        let values = serde_json::Deserializer::from_str(&self.stdout).into_iter();
        values.map(|value| value.unwrap_or_else(|cause| panic!("{cause} in:\n{}", self.stdout))).collect()
    }
}
