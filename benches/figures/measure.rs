//! Clocks and gauges.

use std::ffi::OsStr;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::support::{Finished, Running, Sandbox, tools};

/// How often a command of a few milliseconds is run.
pub(crate) const MANY: usize = 101;

/// A file of an npm package that `benches/run.sh` installed.
pub(crate) fn peer(folder: &str, file: &str) -> PathBuf {
    tools().join(folder).join("node_modules").join(file)
}

/// Each side's median of `runs`. The sides take turns, and take turns at going first.
pub(crate) fn medians<const N: usize>(runs: usize, sides: [&dyn Fn(usize) -> Duration; N]) -> [Duration; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for run in 0..runs {
        for side in (0..N).map(|place| (place + run) % N) {
            times[side].push(sides[side](run));
        }
    }
    times.map(median)
}

pub(crate) fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// A command that succeeded.
pub(crate) struct Timed {
    time: Duration,
    finished: Finished,
}

impl Timed {
    /// The time, which counts only if the command printed `proof`.
    #[track_caller]
    pub(crate) fn printing(self, proof: &str) -> Duration {
        self.finished.stdout_has(proof);
        self.time
    }

    /// The time, which counts only if `proof` holds.
    #[track_caller]
    pub(crate) fn proven_by(self, proof: impl FnOnce(&Finished) -> bool) -> Duration {
        assert!(proof(&self.finished), "it did not do its job: {:?}", self.finished);
        self.time
    }
}

impl Sandbox {
    #[track_caller]
    pub(crate) fn time(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Timed {
        self.time_with_input(program, args, "")
    }

    /// From before the process starts until it has ended. `input` must fit in a pipe.
    #[track_caller]
    pub(crate) fn time_with_input(&self, program: impl AsRef<OsStr>, args: &[&str], input: &str) -> Timed {
        let mut command = self.located(program);
        let (stdin, mut writer) = std::io::pipe().unwrap();
        writer.write_all(input.as_bytes()).unwrap();
        drop(writer);
        command.args(args).stdin(stdin);
        let start = Instant::now();
        let output = command.output().unwrap();
        let time = start.elapsed();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Timed { time, finished: Finished { code: output.status.code(), stdout, stderr }.success() }
    }

    /// With a bare name, the search of PATH and a fork of this process would be timed too.
    pub(crate) fn located(&self, program: impl AsRef<OsStr>) -> Command {
        self.command(which::which_in(program, self.vars.get("PATH"), &self.project).unwrap())
    }
}

impl Running {
    /// The most bytes that this process, without its children, has had resident. `None` once it has ended.
    pub(crate) fn peak_memory(&self) -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
        Some(kib.trim().parse::<f64>().ok()? * 1024.0)
    }

    /// Waits for its success, and gives the last reading of [`Self::peak_memory`].
    #[track_caller]
    pub(crate) fn finish_with_peak_memory(self) -> (f64, Finished) {
        let readings = std::iter::from_fn(|| {
            thread::sleep(Duration::from_micros(200));
            self.peak_memory()
        });
        let peak = readings.last();
        let finished = self.finish().success();
        (peak.expect("it ended before its memory was read"), finished)
    }

    /// The processor time of its live threads.
    pub(crate) fn cpu_time(&self) -> Duration {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        let spent = threads.map(|thread| {
            let schedule = fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap();
            Duration::from_nanos(schedule.split(' ').next().unwrap().parse().unwrap())
        });
        spent.sum()
    }
}
