//! Confining with `sandbox-exec`, on macOS.

use std::fmt::Write;
use std::process::Command;

use super::{Access, Policy, copilots_limits};
use crate::sys::{Env, Error, IoContext, Result, fs, process};

/// TLS needs `trustd`, `SecurityServer` and its cache in `mds`. `SecurityServer` gives out no secret without the
/// keychain's file, which the policy hides. The services that open a keychain themselves are denied.
/// `open`, launchd and Apple events would each start a program outside the sandbox.
const BASE: &str = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath "/dev") (subpath "/private/tmp") (regex #"^/private/var/folders/[^/]+/[^/]+/C/mds(/|$)"))
(deny mach-lookup (global-name "com.apple.secd") (global-name "com.apple.securityd.xpc")
  (global-name "com.apple.security.keychaind") (global-name "com.apple.security.agent"))
(deny lsopen)
(deny job-creation)
(deny appleevent-send)
(deny mach-lookup (global-name "com.apple.lsd.open") (global-name "com.apple.coreservices.appleevents"))
"#;
const LOOPBACK_ONLY: &str =
    r#"(deny network-outbound (remote ip "*:*"))(allow network-outbound (remote ip "localhost:*"))"#;

/// Fails unless a command under the profile runs, and can neither read one marker file nor change another.
pub(super) fn probe(env: &Env) -> Result<()> {
    try_markers(|policy| command(env, policy))
}

fn try_markers(confined: impl FnOnce(&Policy) -> Command) -> Result<()> {
    let scratch = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
    let root = dunce::canonicalize(scratch.path()).or_cannot("find", scratch.path())?;
    let places = [("hidden", Access::Hidden), ("read", Access::Read), ("write", Access::Write)];
    for (name, _) in places {
        fs::write(&root.join(name).join("marker"), name)?;
    }
    let paths = places.map(|(name, access)| (root.join(name), access)).into();
    let mut trial = confined(&Policy { paths, ..Policy::default() });
    let script = "echo changed >read/marker; /bin/cat hidden/marker read/marker >write/marker";
    trial.current_dir(&root).args(["/bin/sh", "-c", script]);
    let output = process::output(trial, &[])?;
    if fs::read_text(&root.join("write/marker"))?.as_deref() == Some("read") {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(Error::not_found(format!("Seatbelt failed a test with marker files. {}", said.trim()).trim_end()))
}

/// Waits for the program and its arguments.
pub(super) fn command(env: &Env, policy: &Policy) -> Command {
    let network = if copilots_limits::limits_network(env) { LOOPBACK_ONLY } else { "" };
    let mut command = env.command("/usr/bin/sandbox-exec");
    command.arg("-p").arg(seatbelt_profile(policy) + network);
    command
}

/// The last rule that matches counts.
fn seatbelt_profile(policy: &Policy) -> String {
    let mut profile = BASE.to_owned();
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

    #[cfg(target_os = "linux")]
    #[test]
    fn the_probe_passes_only_a_command_that_runs_confined() {
        let env = Env::current().unwrap();
        try_markers(|policy| super::super::bubblewrap::command(&env, policy).unwrap()).unwrap();
        assert!(try_markers(|_| env.command("env")).is_err());
        assert!(try_markers(|_| env.command("true")).is_err());
    }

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
