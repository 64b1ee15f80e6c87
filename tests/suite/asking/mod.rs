//! `__`, its sessions, skills and settings.

mod account;
mod bundle;
mod copilots_files;
mod early;
mod edits;
mod failures;
mod ghost;
mod handoff;
mod input;
mod library;
mod locking;
mod models;
mod permissions;
mod prompts;
mod sessions;
mod settings;
mod shell_keywords;
mod skills;
mod terminal;

use serde_json::Value;

use crate::support::Sandbox;

impl Sandbox {
    /// What `__` would send, with no call.
    #[track_caller]
    fn rehearse(&self, args: &[&str]) -> Value {
        self.ask(&[&["--dry-run", "--json"], args].concat()).success().json()
    }

    #[track_caller]
    fn prompt_for(&self, args: &[&str]) -> String {
        crate::support::without_pipe_note(self.rehearse(args)["prompt"].as_str().unwrap())
    }

    /// The id of the session in which a call was answered.
    #[track_caller]
    fn answering_id(&self, args: &[&str]) -> String {
        self.ask(&[&["--json"], args].concat()).success().json()["session_id"].as_str().unwrap().to_owned()
    }

    /// A stand-in that runs `script`, leaves a history as Copilot does, and answers.
    fn quick_copilot(&self, script: &str) {
        self.stand_in(&format!(
            "{script}\nhistory=$HOME/.copilot/session-state/$OMGHC_DRIVEN_SESSION\n\
             mkdir -p \"$history\"; echo '{{}}' >>\"$history/events.jsonl\"; answer ok"
        ));
    }

    fn history_file(&self, id: &str, name: &str) -> std::path::PathBuf {
        self.home.join(".copilot/session-state").join(id).join(name)
    }

    fn record_file(&self, name: &str) -> std::path::PathBuf {
        self.home.join(format!(".local/state/omghc/sessions/{name}.json"))
    }
}
