//! `omghc team api`: the operations with which outside scripts share a team's files.

mod answer;
mod input;
mod messages;
#[cfg(test)]
mod race;
mod tasks;
mod workers;

use answer::{Answer, Failure};
use input::Input;
use serde_json::{Value, json};

use super::Team;
use crate::sys::{Env, Project};

type Operation = fn(&Team, &Input) -> Answer;

const OPERATIONS: [(&str, Operation); 24] = [
    ("create-task", tasks::create),
    ("read-task", tasks::read),
    ("list-tasks", tasks::list),
    ("update-task", tasks::update),
    ("claim-task", tasks::claim),
    ("transition-task-status", tasks::transition),
    ("release-task-claim", tasks::release),
    ("write-worker-identity", workers::write_identity),
    ("read-worker-identity", workers::read_identity),
    ("list-worker-identities", workers::list_identities),
    ("write-worker-heartbeat", workers::write_heartbeat),
    ("read-worker-heartbeat", workers::read_heartbeat),
    ("list-alive-workers", workers::list_alive),
    ("send-message", messages::send),
    ("broadcast", messages::broadcast),
    ("mailbox-list", messages::list),
    ("mailbox-mark-notified", messages::mark_notified),
    ("mailbox-mark-delivered", messages::mark_delivered),
    ("dispatch-create", messages::create_dispatch),
    ("dispatch-read", messages::read_dispatch),
    ("dispatch-list", messages::list_dispatches),
    ("dispatch-mark-delivered", messages::dispatch_delivered),
    ("dispatch-mark-acked", messages::dispatch_acked),
    ("dispatch-mark-failed", messages::dispatch_failed),
];

pub(crate) fn operations() -> impl Iterator<Item = &'static str> {
    OPERATIONS.iter().map(|(name, _)| *name)
}

/// The envelope, whether or not the operation succeeded.
pub(crate) fn call(env: &Env, operation: &str, input: &Value) -> Value {
    let (name, answer) = match OPERATIONS.iter().find(|(name, _)| *name == operation) {
        Some((name, run)) => (*name, perform(env, *run, &Input(input))),
        None => {
            ("unknown", Err(Failure::new("unknown_operation", format!("unknown operation: {operation}"))))
        }
    };
    let mut envelope = json!({ "schema_version": "1.0", "operation": name, "ok": answer.is_ok() });
    match answer {
        Ok(data) => envelope["data"] = data,
        Err(Failure { code, message }) => envelope["error"] = json!({ "code": code, "message": message }),
    }
    envelope
}

fn perform(env: &Env, run: Operation, input: &Input) -> Answer {
    let dir = env.cwd().join(input.optional::<String>("workingDirectory")?.unwrap_or_default());
    if !dir.is_dir() {
        return Err(Failure::new(
            "invalid_input",
            format!("workingDirectory: {} is not a folder", dir.display()),
        ));
    }
    run(&Team::named(&Project::find(&dir), &input.text("team_name")?)?, input)
}
