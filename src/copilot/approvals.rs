//! What the enclosing Copilot session does without asking its user.

use std::io::{BufRead, BufReader};

use serde_json::Value;

use super::transcript;
use crate::config::Permissions;
use crate::config::host::{ALLOW_ALL, Host};
use crate::sys::Env;

const LIMITING_FLAGS: [&str; 4] = ["--deny-tool", "--deny-url", "--excluded-tools", "--available-tools"];
/// All that a read-only turn has.
pub(crate) const READING_TOOLS: [&str; 5] = ["view", "grep", "rg", "glob", "web_fetch"];

#[derive(Debug, Default)]
pub(crate) struct Approvals {
    /// `None` when it asks, and when that can't be told.
    pub(crate) unasked: Option<Permissions>,
    /// The flags that deny it something, each as `--flag=value`.
    limits: Vec<String>,
}

impl Approvals {
    pub(crate) fn of_session(env: &Env, session: Option<&str>) -> Self {
        let Some(host) = Host::find(env) else { return Self::default() };
        let mut approvals = Self::of_flags(&host.args);
        let is_true =
            |value: &String| ["true", "1", "yes", "on", "y"].contains(&value.trim().to_lowercase().as_str());
        if host.vars.get(ALLOW_ALL).is_some_and(is_true) {
            approvals.unasked = approvals.unasked.max(Some(Permissions::Workspace));
        }
        match session.and_then(|session| last_switch(env, session)) {
            Some(true) => approvals.unasked = Some(Permissions::All),
            Some(false) => approvals.unasked = None,
            None => {}
        }
        approvals
    }

    fn of_flags(args: &[String]) -> Self {
        let has = |flag: &str| args.iter().any(|arg| arg == flag);
        let everything = has("--allow-all")
            || has("--yolo")
            || ["tools", "paths", "urls"].iter().all(|kind| has(&format!("--allow-all-{kind}")));
        let unasked = if everything {
            Some(Permissions::All)
        } else {
            has("--allow-all-tools").then_some(Permissions::Workspace)
        };

        // Each of these flags takes all the words up to the next flag.
        let (mut limits, mut open) = (Vec::new(), None);
        for arg in args {
            if arg.starts_with('-') {
                let (flag, value) =
                    arg.split_once('=').map_or((arg.as_str(), None), |(flag, value)| (flag, Some(value)));
                open = LIMITING_FLAGS.into_iter().find(|limiting| *limiting == flag);
                limits.extend(open.zip(value).map(|(flag, value)| format!("{flag}={value}")));
            } else {
                limits.extend(open.map(|flag| format!("{flag}={arg}")));
            }
        }
        Self { unasked, limits }
    }

    /// Whether any shell command at all would run with no question.
    pub(crate) fn runs_any_command(&self) -> bool {
        let limits_shell = |limit: &String| {
            limit.starts_with("--available-tools")
                || ["shell", "bash"].iter().any(|tool| limit.contains(tool))
        };
        self.unasked.is_some() && !self.limits.iter().any(limits_shell)
    }

    /// The flags that hold another Copilot to the same limits.
    pub(crate) fn flags_for(&self, permissions: Permissions) -> Vec<String> {
        // A read-only turn has its own list of tools, which a second list would widen.
        let widens =
            |limit: &str| permissions == Permissions::ReadOnly && limit.starts_with("--available-tools");
        self.limits.iter().filter(|limit| !widens(limit)).cloned().collect()
    }
}

/// Where `/allow-all` was last put since Copilot started.
fn last_switch(env: &Env, session: &str) -> Option<bool> {
    let file = std::fs::File::open(transcript::path(env, session.parse().ok()?)).ok()?;
    let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
    let events = lines
        .filter(|line| line.starts_with(br#"{"type":"session."#))
        .filter_map(|line| serde_json::from_slice::<Value>(&line).ok());
    events.fold(None, |switch, event| match event["type"].as_str() {
        Some("session.permissions_changed") => {
            let data = &event["data"];
            // Versions before 1.0.81 have a switch in place of the mode.
            Some(
                data["mode"].as_str().map_or(data["allowAllPermissions"] == true, |mode| mode == "allow-all"),
            )
        }
        Some("session.resume" | "session.shutdown") => None,
        _ => switch,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_denial_is_passed_on() {
        let args = [
            "copilot",
            "--yolo",
            "--deny-tool",
            "shell(git push)",
            "write",
            "--deny-url=a.example",
            "-p",
            "go",
        ];
        let approvals = Approvals::of_flags(&args.map(str::to_owned));
        assert_eq!(approvals.unasked, Some(Permissions::All));
        assert_eq!(
            approvals.flags_for(Permissions::All),
            ["--deny-tool=shell(git push)", "--deny-tool=write", "--deny-url=a.example"]
        );
        assert!(!approvals.runs_any_command());
    }
}
