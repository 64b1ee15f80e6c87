//! No agent outlives omghc.

use std::process::Stdio;

use crate::machine::{Machine, launcher, omghc, wait_until_closed};

#[test]
fn a_detached_run_is_cancelled() {
    let machine = Machine::new().with_copilot();
    machine.omghc(&["ralph", "--detach", "hang on", "--verify=exit 0"]);
    let port = machine.agents_port();
    assert!(machine.omghc(&["cancel"]).contains("Cancelled"));
    wait_until_closed(port);
}

#[test]
fn killing_omghc_stops_the_agent() {
    let machine = Machine::new().with_copilot();
    let mut command = machine.command(omghc(), &["ask", "hang on"]);
    let mut running = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let port = machine.agents_port();
    running.kill().unwrap();
    running.wait().unwrap();
    wait_until_closed(port);
}

#[test]
fn the_launcher_waits_after_ctrl_c_and_exits_130() {
    #[cfg(windows)]
    if !console::is_own("processes::the_launcher_waits_after_ctrl_c_and_exits_130") {
        return;
    }
    let machine = Machine::new().with_copilot();
    let mut running = machine.command(launcher(), &["hang on"]).spawn().unwrap();
    let port = machine.agents_port();
    #[cfg(windows)]
    console::press_ctrl_c();
    #[cfg(unix)]
    machine.run("sh", &["-c", &format!("kill -INT {}", running.id())]);
    assert_eq!(running.wait().unwrap().code(), Some(130));
    wait_until_closed(port);
}

/// On Windows, Ctrl-C goes to every process of a console.
#[cfg(windows)]
mod console {
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::System::Console::{
        CTRL_C_EVENT, GenerateConsoleCtrlEvent, SetConsoleCtrlHandler,
    };
    use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

    /// If this process shares its console, it runs `test` in a new process with a console of its own.
    pub(super) fn is_own(test: &str) -> bool {
        if std::env::var_os("OMGHC_TEST_HAS_OWN_CONSOLE").is_some() {
            // SAFETY: with no handler, it only makes this process and its children heed Ctrl-C.
            unsafe { SetConsoleCtrlHandler(None, 0) };
            ctrlc::set_handler(|| {}).unwrap();
            return true;
        }
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.args(["--exact", test]).env("OMGHC_TEST_HAS_OWN_CONSOLE", "1").creation_flags(CREATE_NO_WINDOW);
        let said = String::from_utf8_lossy(&again.output().unwrap().stdout).into_owned();
        assert!(said.contains("ok. 1 passed"), "{said}");
        false
    }

    pub(super) fn press_ctrl_c() {
        // SAFETY: it takes no pointer.
        assert_ne!(unsafe { GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0) }, 0);
    }
}
