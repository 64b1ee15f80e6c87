//! Teams.

mod actions;
mod api;
mod checks;
mod conflicts;
mod copies;
mod disturbances;
mod failures;

mod kills;
mod landing;
mod last_word;
mod lists;
mod locks;
mod plan_question;
mod prompts;
mod queue;
mod rules;
mod starting;
mod steering;
mod whole;
mod worktrees;

use std::process::Command;

use serde_json::Value;

use crate::support::{Call, Finished, Sandbox};

/// Records each prompt. It has `$id`, `$turn` (this task's), `told TEXT`, `await FLAG` and `raise FLAG`.
const WORKER: &str = r#"
id=${OMGHC_TASK_ID:-planner} box=$OMGHC_TEST_SANDBOX
turn=1; while [ -e "$box/prompt-$id-$turn" ]; do turn=$((turn + 1)); done
printf %s "$prompt" >"$box/prompt-$id-$turn"
told() { case $prompt in *"$1"*) ;; *) return 1 ;; esac; }
raise() { : >"$box/flag-$1"; }
await() { until [ -e "$box/flag-$1" ]; do sleep 0.05; done; }
"#;

/// What most workers do.
const WRITE: &str = r#"echo "$id" >>"file-$id""#;

impl Sandbox {
    /// A repository whose workers are `script`, followed by an answer.
    fn with_workers(files: &[(&str, &str)], script: &str) -> Self {
        let sandbox = Self::repository(files);
        sandbox.workers(script);
        sandbox
    }

    fn workers(&self, script: &str) {
        self.stand_in(&format!("{WORKER}\n{script}\nanswer \"note of $id\""));
    }

    /// The team `t`, with `tasks` as its list.
    fn team_command(&self, staffing: &str, tasks: &str, flags: &[&str]) -> Command {
        let file = self.root.join("tasks.md");
        self.write(&file, tasks);
        let mut command = self.omghc(&["team", staffing, "--team", "t", "--tasks", file.to_str().unwrap()]);
        command.args(flags);
        command
    }

    fn team(&self, staffing: &str, tasks: &str, flags: &[&str]) -> Finished {
        self.team_command(staffing, tasks, flags).run()
    }

    fn team_api(&self, operation: &str, mut input: Value) -> Value {
        input["team_name"] = "t".into();
        self.run(&["team", "api", operation, "--json", "--input", &input.to_string()]).json()
    }

    fn team_snapshot(&self) -> Value {
        self.run(&["team", "status", "t", "--json"]).json()["snapshot"].take()
    }

    fn task_statuses(&self) -> Vec<String> {
        let snapshot = self.team_snapshot();
        let tasks = snapshot["results"].as_array().into_iter().flatten();
        tasks.map(|task| task["status"].as_str().unwrap().to_owned()).collect()
    }

    fn task_prompt(&self, id: &str, turn: u32) -> String {
        self.read(self.root.join(format!("prompt-{id}-{turn}")))
    }

    fn task_turns(&self, id: &str) -> usize {
        (1..100).take_while(|turn| self.root.join(format!("prompt-{id}-{turn}")).exists()).count()
    }

    fn raise_flag(&self, flag: &str) {
        self.write(self.root.join(format!("flag-{flag}")), "");
    }

    fn await_flag(&self, flag: &str) {
        crate::support::wait_until(flag, || self.root.join(format!("flag-{flag}")).exists());
    }

    /// The task of each commit on `branch`, sorted.
    fn merged_tasks(&self, branch: &str) -> Vec<String> {
        let trailers = self.git(&["log", "--format=%(trailers:key=Omghc-Task,valueonly)", branch]);
        let mut ids: Vec<_> =
            trailers.lines().filter_map(|line| Some(line.split_once('/')?.1.to_owned())).collect();
        ids.sort();
        ids
    }
}
