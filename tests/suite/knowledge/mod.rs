//! The operations that the user and the agent share, and notifications.

mod advisor;
mod advisor_roster;
mod goal;
mod mcp;
mod mcp_protocol;
mod memory;
mod notify;
mod provider;
mod state;
mod task;
mod task_in_copilot;
mod trace;
mod webhook;
mod wiki;

use serde_json::Value;

use crate::support::{Call, Finished, Model, Reply, Sandbox};

const SESSION: &str = "11111111-2222-4333-8444-555555555555";

impl Sandbox {
    /// The result of an operation that must succeed.
    #[track_caller]
    fn op(&self, args: &[&str]) -> Value {
        self.run(args).success().json()
    }

    /// Runs `omghc` as the shell of an agent in [`SESSION`] does.
    fn run_as_agent(&self, args: &[&str]) -> Finished {
        self.omghc(args).env("COPILOT_AGENT_SESSION_ID", SESSION).run()
    }

    /// Feeds one of [`SESSION`]'s events to its hook.
    fn session_hook(&self, event: &str, mut payload: Value) -> String {
        payload["sessionId"] = SESSION.into();
        payload["cwd"] = self.project.to_str().into();
        payload["timestamp"] = jiff::Timestamp::now().as_millisecond().into();
        self.omghc(&["hook", event]).pipe(payload.to_string()).success().stdout
    }

    /// The real Copilot with omghc's MCP server, started as a user would start it.
    fn copilot_with_tools(&self, flags: &[&str], prompt: &str) -> Finished {
        let server = r#"{"mcpServers":{"omghc":{"command":"omghc","args":["mcp-serve","all"],"tools":["*"],"deferTools":"never"}}}"#;
        self.command("copilot").args(["--additional-mcp-config", server]).args(flags).pipe(prompt).success()
    }

    /// A main agent that makes `calls` in turn, while `other` answers every other prompt.
    fn agent_calling(
        &mut self,
        calls: Vec<(&'static str, Value)>,
        other: impl Fn(&crate::support::Request) -> Reply + Send + Sync + 'static,
    ) -> Model {
        self.model(move |request| match calls.get(request.results().len()) {
            _ if !request.prompt().contains("MAIN") => other(request),
            Some((tool, arguments)) => Reply::tool(tool, arguments),
            None => Reply::text("finished"),
        })
    }
}

/// Runs all the commands at once, and expects each to succeed.
fn all_at_once(sandbox: &Sandbox, commands: impl IntoIterator<Item = Vec<String>>) {
    let running: Vec<_> =
        commands.into_iter().map(|args| sandbox.command("omghc").args(args).start()).collect();
    for command in running {
        command.finish().success();
    }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

/// One field of each item of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}
