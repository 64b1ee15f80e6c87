//! Running the project's commands under a policy: with bubblewrap on Linux, and `sandbox-exec` on macOS.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use super::{Access, Policy, hidden_vars};
use crate::config::Allowance;
use crate::sys::{Env, Error, Result, process};

/// Each with its Debian package. All but the first are for Copilot's sandbox.
const LINUX_PROGRAMS: [(&str, &str); 6] = [
    ("bwrap", "bubblewrap"),
    ("slirp4netns", "slirp4netns"),
    ("iptables-restore", "iptables"),
    ("ip6tables-restore", "iptables"),
    ("unshare", "util-linux"),
    ("nsenter", "util-linux"),
];

/// `line` for the shell, confined to `checkout` if `env` is.
pub(crate) fn confine(env: &Env, checkout: &Path, line: &str) -> Result<Command> {
    let Some(policy) = Policy::of(env, checkout, &[])? else { return Ok(env.shell_command(line)) };
    let mut command = under(env, &policy)?;
    for name in hidden_vars(env) {
        command.env_remove(name);
    }
    command.envs(policy.stand_ins.vars).args(["/bin/sh", "-c", line]);
    Ok(command)
}

/// Fails where `env` is confined and this machine can't do that.
pub(crate) fn require(env: &Env) -> Result<()> {
    if Allowance::of(env).is_none() {
        return Ok(());
    }
    let mut trial = under(env, &Policy::default())?;
    if cfg!(target_os = "linux") {
        std::fs::File::options().read(true).write(true).open("/dev/net/tun").map_err(|cause| {
            unavailable(format!("Copilot's needs /dev/net/tun: {cause}"))
                .with_hint("load the module `tun`, or give the container that device")
        })?;
    }
    trial.args(["/bin/sh", "-c", ":"]);
    let output = process::output(trial, &[])?;
    if output.status.success() {
        return Ok(());
    }
    Err(unavailable(String::from_utf8_lossy(&output.stderr).trim())
        .with_hint("allow user namespaces for bwrap: see the security page"))
}

fn unavailable(cause: impl std::fmt::Display) -> Error {
    Error::not_found(format!("the sandbox can't be had here: {cause}"))
}

/// Waits for the program and its arguments.
fn under(env: &Env, policy: &Policy) -> Result<Command> {
    match std::env::consts::OS {
        "linux" => bubblewrap(env, policy),
        "macos" => {
            let mut command = env.command("/usr/bin/sandbox-exec");
            command.arg("-p").arg(seatbelt_profile(policy));
            Ok(command)
        }
        _ => Err(unavailable("it needs Linux or macOS").with_hint("on Windows, work in WSL 2")),
    }
}

fn bubblewrap(env: &Env, policy: &Policy) -> Result<Command> {
    // The project's own folders are often on PATH, and the agent can put programs there.
    let system = env.var_os("PATH").map(std::env::split_paths).into_iter().flatten();
    let is_written = |dir: &Path| {
        policy
            .paths
            .iter()
            .rfind(|(path, _)| dir.starts_with(path))
            .is_some_and(|(_, access)| *access == Access::Write)
    };
    let (programs, mut packages): (Vec<_>, Vec<_>) =
        LINUX_PROGRAMS.into_iter().filter(|(program, _)| env.which(program).is_none()).unzip();
    packages.dedup();
    let found = system
        .filter(|dir| dir.is_absolute() && !is_written(dir))
        .map(|dir| dir.join("bwrap"))
        .find(|file| file.is_file());
    let Some(bwrap) = found.filter(|_| programs.is_empty()) else {
        let (programs, packages) =
            if programs.is_empty() { (vec!["bwrap"], vec!["bubblewrap"]) } else { (programs, packages) };
        return Err(unavailable(format!("PATH lacks {}", programs.join(", ")))
            .with_hint(format!("install {}, and have /usr/sbin on PATH", packages.join(", "))));
    };
    let mut command = env.command(bwrap);
    // With processes of its own, it can't read another's variables.
    command.args(
        "--die-with-parent --unshare-pid --cap-drop ALL --ro-bind / / --dev /dev --proc /proc".split(' '),
    );
    for (path, access) in &policy.paths {
        match access {
            Access::Write => command.arg("--bind-try").arg(path),
            Access::Read => command.arg("--ro-bind-try").arg(path),
            Access::Hidden if path.is_dir() => command.arg("--tmpfs"),
            Access::Hidden => command.args(["--dev-bind", "/dev/null"]),
        }
        .arg(path);
    }
    // Or a write there would seem to work.
    for dir in policy.with(Access::Hidden).filter(|path| path.is_dir()) {
        command.arg("--remount-ro").arg(dir);
    }
    command.arg("--");
    Ok(command)
}

/// The last rule that matches counts.
fn seatbelt_profile(policy: &Policy) -> String {
    let mut profile = "(version 1)(allow default)(deny file-write*)(allow file-write* (subpath \"/dev\") (subpath \"/private/tmp\"))\
        (deny mach-lookup (global-name \"com.apple.SecurityServer\"))(deny appleevent-send)".to_owned();
    for (path, access) in &policy.paths {
        let path =
            format!("(subpath \"{}\")", path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\""));
        let _ = match access {
            Access::Write => write!(profile, "(allow file-write* {path})"),
            Access::Read => write!(profile, "(deny file-write* {path})"),
            Access::Hidden => write!(
                profile,
                "(deny file-read* file-write* {path})(deny network-outbound (remote unix-socket {path}))"
            ),
        };
    }
    profile
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_quotes_paths_and_puts_the_inner_rule_last() {
        let policy = Policy {
            paths: [("/p\"/.omghc".into(), Access::Read), ("/p\"".into(), Access::Write)].into(),
            ..Policy::default()
        };
        assert!(
            seatbelt_profile(&policy).ends_with(
                r#"(allow file-write* (subpath "/p\""))(deny file-write* (subpath "/p\"/.omghc"))"#
            )
        );
    }
}
