//! After any command that ends a team with exit code 0, runs that team's checks in the user's checkout.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::{Call, Finished};

pub(super) struct Witness {
    dir: PathBuf,
    vars: Vec<(OsString, OsString)>,
}

impl Witness {
    /// `None` for a command that can't lead a team.
    pub(super) fn of(command: &Command) -> Option<Self> {
        let words = ["team", "swarm", "continue"];
        command.get_args().find(|arg| words.iter().any(|word| arg.to_string_lossy().contains(word)))?;
        let vars = command.get_envs().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())));
        Some(Self { dir: command.get_current_dir()?.to_owned(), vars: vars.collect() })
    }

    pub(super) fn confirm(&self, ended: &Finished) {
        let said = format!("{}{}", ended.stdout, ended.stderr);
        let has_ended_team = ended.stderr.contains("\ndone: ") || ended.stdout.contains("\"team_done\"");
        // omghc says when the checkout was not the place of the last check.
        if ended.code != Some(0) || !has_ended_team || said.contains("a fresh copy") {
            return;
        }
        let excused = excused_in_events(&ended.stdout);
        let teams = std::fs::read_dir(self.dir.join(".omghc/state")).into_iter().flatten().flatten();
        let manifests = teams.filter_map(|team| {
            serde_json::from_slice::<Value>(&std::fs::read(team.path().join("team.json")).ok()?).ok()
        });
        for manifest in manifests.filter(|manifest| manifest["actions"].is_null()) {
            let checks = &manifest["options"]["checks"];
            let is_required = |line: &&Value| {
                !excused.contains(line)
                    && !said.contains(&format!("not required: `{}`", line.as_str().unwrap()))
            };
            for line in checks["commands"].as_array().into_iter().flatten().filter(is_required) {
                let mut check = Command::new("sh");
                check
                    .env_clear()
                    .envs(self.vars.clone())
                    .current_dir(self.dir.join(checks["subdir"].as_str().unwrap()));
                let checked = check.args(["-c", line.as_str().unwrap()]).run();
                assert_eq!(checked.code, Some(0), "the team exited 0, and {line} fails: {checked:?}");
            }
        }
    }
}

/// The commands that the events of `--json` name as not required.
fn excused_in_events(stdout: &str) -> Vec<Value> {
    let events = stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let checks = events.flat_map(|event| event["checks"].as_array().cloned().unwrap_or_default());
    checks.filter(|check| check["excused"] == true).map(|check| check["command"].clone()).collect()
}
