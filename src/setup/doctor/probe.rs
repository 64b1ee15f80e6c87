//! Proves the installed plugin in the real Copilot, against a scripted model on a loopback port.
//!
//! Copilot gets a temporary home that holds only the user's entries for the plugin. It needs no login, spends
//! nothing, starts none of the user's other hooks or servers, and leaves no session behind.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use super::{Check, Status};
use crate::catalog::Catalog;
use crate::config::{Context, ModelRequest, Permissions};
use crate::copilot::loopback::{Model, Reply, Request};
use crate::copilot::plugin::{HookEvent, MARKETPLACE, NAME};
use crate::copilot::{Copilot, Driver, SessionId, Turn};
use crate::setup::json_file;
use crate::setup::registration::{self, ENABLED, MARKETPLACES};
use crate::sys::{Env, Error, IoContext, Result, fs, text};

const SKILL: &str = "help";
const FAILING_PROMPT: &str = "probe-model-error";
/// Stored in the scratch project, where only omghc's MCP server looks.
const MARKER: &str = "probe-phase";
const TIME_LIMIT: Duration = Duration::from_mins(2);
const FIX: &str = "run `omghc setup`, then probe again";

/// The user's own provider must neither be called nor change how the scripted one is.
const PROVIDER_RESET: [(&str, &str); 9] = [
    ("TYPE", "openai"),
    ("WIRE_API", "completions"),
    ("TRANSPORT", "http"),
    ("API_KEY", ""),
    ("API_KEY_COMMAND", ""),
    ("BEARER_TOKEN", ""),
    ("HEADERS", ""),
    ("MODEL_ID", "gpt-4.1"),
    ("MAX_PROMPT_TOKENS", "100000"),
];

/// What the model and the hooks saw.
struct Evidence {
    requests: Vec<Request>,
    hook_log: String,
}

pub(super) fn run(context: &Context) -> Vec<Check> {
    match gather(context) {
        Ok(evidence) => {
            let hooks = HookEvent::ALL.map(|event| evidence.hook(event));
            [evidence.skill(), evidence.keyword(), evidence.tool()].into_iter().chain(hooks).collect()
        }
        Err(error) => vec![Check::from_error("Probe", &error)],
    }
}

pub(super) fn verdict(proofs: &[Check]) -> Check {
    match proofs.iter().filter(|proof| proof.status == Status::Fail).count() {
        0 => Check::ok("Probe", "a skill, each hook and an MCP call work"),
        failed => Check::fail("Probe", format!("{} failed", text::count(failed, "proof")), FIX),
    }
}

fn gather(context: &Context) -> Result<Evidence> {
    if !registration::is_enabled(&context.env)? {
        return Err(Error::not_found("the plugin is not enabled in Copilot").with_hint(FIX));
    }
    let program = Copilot::find(context)?.program;
    let scratch = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
    let model = Model::start(script).or_cannot("listen on", "a loopback port")?;
    let env = scratch_env(&context.env, scratch.path(), &model)?.with_var("OMGHC_COPILOT", program);
    let inner = Context::with_default_settings(env);
    let copilot = Copilot::locate(&inner)?;

    let mut turn = Turn::new(&inner, Driver::Ask, &ModelRequest::default());
    turn.permissions = Permissions::Workspace;
    // The hooks are to behave as they do in plain `copilot`.
    turn.vars.push(("OMGHC_DRIVER", String::new()));
    let copy = registration::copy_dir(&context.env);
    turn.extra_args.extend(copy.exists().then(|| format!("--plugin-dir={}", copy.display())));
    let cancel = context.cancel.or_after(Some(TIME_LIMIT));
    copilot.run(&turn, &format!("${SKILL}"), &cancel, &mut drop)?;

    // Neither of these ends in an answer. Each is there to fire a hook.
    let _ = copilot.run(&turn, "/compact", &cancel, &mut drop);
    turn.session = SessionId::fresh();
    let _ = copilot.run(&turn, FAILING_PROMPT, &cancel, &mut drop);
    let hook_log = fs::read_text(&scratch.path().join("hooks.log"))?.unwrap_or_default();
    Ok(Evidence { requests: model.requests(), hook_log })
}

pub(super) fn scratch_env(user: &Env, scratch: &Path, model: &Model) -> Result<Env> {
    let project = scratch.join("project");
    fs::create_dir(&project)?;
    let mode = json!({ "mode": "autoresearch", "active": false, "current_phase": MARKER });
    fs::write_json(&project.join(".omghc/state/autoresearch-state.json"), &mode)?;
    // Keeps the search for a project root inside the scratch folder.
    fs::write(&project.join(".git/HEAD"), "ref: refs/heads/main\n")?;

    let mut env = user.clone().with_dir(project).with_var("OMGHC_HOOK_LOG", scratch.join("hooks.log"));
    env = env.with_var("COPILOT_HOME", scratch.join("copilot")).with_var("OMGHC_HOME", scratch.join("omghc"));
    for (name, value) in PROVIDER_RESET {
        env = env.with_var(format!("COPILOT_PROVIDER_{name}"), value);
    }
    for (name, value) in model.vars() {
        env = env.with_var(name, value);
    }
    let saved = json_file::read(&registration::settings_file(user))?;
    let settings = json!({
        MARKETPLACES: { MARKETPLACE: saved[MARKETPLACES][MARKETPLACE] },
        ENABLED: { registration::plugin_id(): true },
        "disableAllHooks": saved["disableAllHooks"] == true,
    });
    fs::write_json(&registration::settings_file(&env), &settings)?;
    Ok(env)
}

fn script(request: &Request) -> Reply {
    if request.turn().0.contains(FAILING_PROMPT) {
        return Reply { status: 400, message: json!({ "message": FAILING_PROMPT }), credits: 0 };
    }
    // Counted by the model's own messages, because a loaded skill arrives as a new prompt.
    let step = request.messages().iter().filter(|(role, _)| *role == "assistant").count();
    match (step, state_tool(request)) {
        (0, _) => Reply::tool("view", &json!({ "path": "no-such-file" })),
        (1, _) => Reply::tool("skill", &json!({ "skill": SKILL })),
        (2, Some(tool)) => Reply::tool(tool, &json!({ "op": "read", "mode": "autoresearch" })),
        _ => Reply::text("done"),
    }
}

fn state_tool(request: &Request) -> Option<&str> {
    let mut tools =
        request.0["tools"].as_array()?.iter().filter_map(|tool| tool["function"]["name"].as_str());
    tools.find(|name| name.starts_with(NAME) && name.ends_with("state"))
}

impl Evidence {
    /// How often the skill's first line is in a request.
    fn skill_copies(request: &Request) -> usize {
        let body = Catalog::bundled().skill(SKILL, &mut drop).map(|skill| skill.body).unwrap_or_default();
        let line = body.lines().next().unwrap_or(SKILL);
        request.messages().iter().filter(|(_, text)| text.contains(line)).count()
    }

    fn keyword(&self) -> Check {
        let injected = self.requests.first().is_some_and(|request| Self::skill_copies(request) > 0);
        proof("keyword", injected, &format!("`${SKILL}`"), "brought its skill", "brought no skill")
    }

    fn skill(&self) -> Check {
        // The third request is the one that follows the `skill` call.
        let copies = |index: usize| self.requests.get(index).map_or(0, Self::skill_copies);
        proof("skill", copies(2) > copies(1), "the model", "loaded a skill", "could not load a skill")
    }

    fn tool(&self) -> Check {
        let mut messages = self.requests.iter().flat_map(Request::messages);
        let answered = messages.any(|(role, text)| role == "tool" && text.contains(MARKER));
        proof("MCP", answered, "the server", "answered a tool call", "answered no tool call")
    }

    fn hook(&self, event: HookEvent) -> Check {
        let lines = self.hook_log.lines().map(|line| line.split_once(' ').unwrap_or((line, "")));
        let outcomes: Vec<_> =
            lines.filter(|(name, _)| *name == event.name()).map(|(_, error)| error).collect();
        match outcomes.iter().find(|error| !error.is_empty()) {
            Some(error) => proof(event.name(), false, "the hook", "", &format!("failed: {error}")),
            None => proof(event.name(), !outcomes.is_empty(), "the hook", "ran", "never ran"),
        }
    }
}

fn proof(what: &str, holds: bool, subject: &str, success: &str, failure: &str) -> Check {
    let name = format!("Probe: {what}");
    if holds {
        Check::ok(&name, format!("{subject} {success}"))
    } else {
        Check::fail(&name, format!("{subject} {failure}"), FIX)
    }
}
