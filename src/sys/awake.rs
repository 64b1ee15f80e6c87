//! Keeps the machine from going to sleep. Where the system refuses, the work goes on without.

use super::Env;

const REASON: &str = "A run is going";

/// The machine stays awake until this is dropped, or the process ends.
#[cfg(any(windows, target_os = "macos"))]
pub(crate) struct Awake {
    _request: keepawake::KeepAwake,
}

#[cfg(any(windows, target_os = "macos"))]
impl Awake {
    pub(crate) fn hold(_: &Env) -> Option<Self> {
        let request = keepawake::Builder::default().idle(true).app_name("omghc").reason(REASON).create();
        request.ok().map(|request| Self { _request: request })
    }
}

/// The machine stays awake until this is dropped, or the process ends: either closes the input of its `cat`.
#[cfg(not(any(windows, target_os = "macos")))]
pub(crate) struct Awake(std::process::Child);

#[cfg(not(any(windows, target_os = "macos")))]
impl Awake {
    pub(crate) fn hold(env: &Env) -> Option<Self> {
        let mut command = env.command("systemd-inhibit");
        command.args(["--what=idle:sleep", "--who=omghc", "--why", REASON, "cat"]);
        super::process::start_with_open_input(command).ok().map(Self)
    }
}

#[cfg(not(any(windows, target_os = "macos")))]
impl Drop for Awake {
    fn drop(&mut self) {
        // It may still be waiting for the system's answer.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
