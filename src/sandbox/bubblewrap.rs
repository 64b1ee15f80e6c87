//! Confining with bubblewrap, on Linux. Copilot's own sandbox uses it too.

use std::path::Path;
use std::process::Command;

use super::{Access, Policy, copilots_limits};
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

/// Fails with the cause where it does not work.
pub(super) fn probe(env: &Env) -> Result<()> {
    let mut trial = command(env, &Policy::default())?;
    std::fs::File::options().read(true).write(true).open("/dev/net/tun").map_err(|cause| {
        Error::not_found(format!("Copilot's sandbox needs /dev/net/tun: {cause}"))
            .with_hint("load the module `tun`, or give the container that device")
    })?;
    trial.args(["/bin/sh", "-c", ":"]);
    let output = process::output(trial, &[])?;
    if output.status.success() {
        return Ok(());
    }
    Err(Error::not_found(String::from_utf8_lossy(&output.stderr).trim())
        .with_hint("allow user namespaces for bwrap: see the security page"))
}

/// Waits for the program and its arguments.
pub(super) fn command(env: &Env, policy: &Policy) -> Result<Command> {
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
        return Err(Error::not_found(format!("PATH lacks {}", programs.join(", ")))
            .with_hint(format!("install {}, and have /usr/sbin on PATH", packages.join(", "))));
    };
    let mut command = env.command(bwrap);
    // With processes of its own, it can't read another's variables.
    command.args(
        "--die-with-parent --unshare-pid --cap-drop ALL --ro-bind / / --dev /dev --proc /proc".split(' '),
    );
    if copilots_limits::limits_network(env) {
        // Only a loopback of its own is left, which keeps within any limit.
        command.arg("--unshare-net");
    }
    #[cfg(target_os = "linux")]
    deny_abstract_sockets(&mut command)?;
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

/// Whether `output` says that bwrap never started the command, because a path that it was to hide had just been removed.
pub(crate) fn has_lost_a_path(output: &str) -> bool {
    let mut lines = output.lines();
    let is_complaint =
        |line: &str| line.starts_with("bwrap: Can't ") || line.starts_with("bwrap: Unable to ");
    lines.next().is_some_and(is_complaint) && lines.all(|line| line.starts_with('['))
}

/// They have no file that a mount could hide. Linux can deny those of other processes from 6.12 on.
#[cfg(target_os = "linux")]
fn deny_abstract_sockets(command: &mut Command) -> Result<()> {
    use std::os::unix::process::CommandExt;

    use ::landlock::{Ruleset, RulesetAttr, Scope};

    let rules = Ruleset::default().scope(Scope::AbstractUnixSocket).and_then(Ruleset::create);
    let rules = rules.map_err(|cause| Error::not_found(format!("Landlock failed: {cause}")))?;
    let restrict = move || match rules.try_clone()?.restrict_self() {
        Ok(_) => Ok(()),
        Err(_) => Err(std::io::Error::last_os_error()),
    };
    // SAFETY: between fork and exec it makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(restrict) };
    Ok(())
}
