//! A panic ends the command at once. Its children, locks and runs are then as after a kill.

use super::{Exit, output};

/// A release does not unwind, so no other build does either.
pub(super) fn exit_after(last_act: fn() -> Exit) {
    std::panic::set_hook(Box::new(move |panic| {
        output::bug(panic);
        std::process::exit(last_act() as i32);
    }));
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_panic_in_any_thread_ends_the_process_as_last_arranged() {
        if std::env::var_os("OMGHC_TEST_PANIC").is_some() {
            exit_after(|| Exit::Bug);
            exit_after(|| Exit::Unfinished);
            std::thread::spawn(|| panic!("on purpose")).join().ok();
            return;
        }
        let mut itself = Command::new(std::env::current_exe().unwrap());
        let ended = itself.arg("cli::bug::").env("OMGHC_TEST_PANIC", "1").output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        assert_eq!(ended.status.code(), Some(3), "{said}");
        assert!(
            said.contains("a bug in omghc, which panicked at src") && said.contains("on purpose"),
            "{said}"
        );
    }
}
