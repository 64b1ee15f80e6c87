//! The whole product in hard conditions, and the files that earlier versions stored.

mod deleted_directory;
mod generated;
mod known_faults;
mod limits;
mod main_paths;
mod stored_formats;
mod unwritable;

use std::process::Command;

use serde_json::json;

use crate::support::{Call, Finished, Sandbox};

const CLAIM_DONE: &str = "answer '<promise>DONE</promise>'";

impl Sandbox {
    /// The team `t`, with one worker.
    fn lone_worker(&self, tasks: &str, check: &str) -> Command {
        let list = self.root.join("tasks.md");
        self.write(&list, tasks);
        let mut command = self.omghc(&["team", "1:executor", "--team=t", "--verify", check, "--tasks"]);
        command.arg(list);
        command
    }

    /// Gives `hook` a payload that asks to wipe the disk. Nothing runs the command.
    #[track_caller]
    fn assert_guards(&self, hook: &mut Command) -> Finished {
        let payload = json!({ "cwd": self.project, "timestamp": 1, "toolName": "bash", "toolArgs": { "command": "rm -rf /" } });
        let heard = hook.pipe(payload.to_string()).success();
        assert_eq!(heard.json()["permissionDecision"], "deny");
        heard
    }
}
