//! `__` for scripts and other programs: it runs `omghc ask` from the same folder.

use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let name = format!("omghc{}", std::env::consts::EXE_SUFFIX);
    let beside = std::env::current_exe().map(|this| this.with_file_name(&name));
    let mut command = Command::new(beside.unwrap_or_else(|_| name.into()));
    command.arg("ask").args(std::env::args_os().skip(1));
    #[cfg(unix)]
    let cause = std::os::unix::process::CommandExt::exec(&mut command);
    // Ctrl-C reaches omghc too, which has to clean up before the shell goes on.
    #[cfg(not(unix))]
    let _ = ctrlc::set_handler(|| {});
    #[cfg(not(unix))]
    let cause = match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(cause) => cause,
    };
    eprintln!("error: cannot start {}: {cause}", command.get_program().display());
    ExitCode::FAILURE
}
