//! Confining with `sandbox-exec`, on macOS.

use std::fmt::Write;
use std::process::Command;

use super::{Access, Policy};
use crate::sys::Env;

/// Waits for the program and its arguments.
pub(super) fn command(env: &Env, policy: &Policy) -> Command {
    let mut command = env.command("/usr/bin/sandbox-exec");
    command.arg("-p").arg(seatbelt_profile(policy));
    command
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
