//! What each file of the marketplace holds.

use serde_json::{Map, Value, json};

use super::HookEvent;
use crate::catalog::{Catalog, Entry, Kind, front_matter};
use crate::config::Context;
use crate::sys::Env;

pub(crate) const MARKETPLACE: &str = "omghc-local";
pub(crate) const NAME: &str = "omghc";
pub(super) const PLUGIN: &str = "plugins/omghc";

/// Every request pays for what the model may pick by itself. The user can still pick all the others.
const OFFERED_TO_THE_MODEL: [(Kind, &str); 8] = [
    (Kind::Skill, "help"),
    (Kind::Role, "architect"),
    (Kind::Role, "code-reviewer"),
    (Kind::Role, "critic"),
    (Kind::Role, "debugger"),
    (Kind::Role, "executor"),
    (Kind::Role, "explore"),
    (Kind::Role, "planner"),
];

/// An awaited background agent and a goal's check both outlast Copilot's three minutes.
const MCP_TIMEOUT_MS: u64 = 3_600_000;

/// Each path, from the marketplace's folder, with its contents.
pub(super) fn all(context: &Context) -> Vec<(String, String)> {
    let program = program(&context.env);
    let hooks: Map<_, _> = HookEvent::ALL
        .iter()
        .map(|event| (event.name().to_owned(), json!([event.entry(program.as_deref())])))
        .collect();
    // Copilot expands `$NAME` in a server's command.
    let server = program.as_deref().filter(|path| !path.contains('$')).unwrap_or(NAME);
    let (version, description) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"));
    let listed = json!({ "name": NAME, "source": format!("./{PLUGIN}") });
    let manifests = [
        (
            ".github/plugin/marketplace.json".to_owned(),
            json!({ "name": MARKETPLACE, "owner": { "name": NAME }, "plugins": [listed] }),
        ),
        (
            format!("{PLUGIN}/plugin.json"),
            json!({ "name": NAME, "version": version, "description": description }),
        ),
        (format!("{PLUGIN}/hooks.json"), json!({ "version": 1, "hooks": hooks })),
        (format!("{PLUGIN}/.mcp.json"), json!({ "mcpServers": { NAME: mcp_server(server) } })),
    ];
    let entries = Catalog::bundled().entries().0.into_iter().map(|entry| match entry.kind {
        Kind::Skill => (format!("{PLUGIN}/skills/{}/SKILL.md", entry.name), skill(&entry)),
        Kind::Role => (format!("{PLUGIN}/agents/{}.agent.md", entry.name), agent(context, &entry)),
    });
    entries.chain(manifests.map(|(path, value)| (path, format!("{value:#}\n")))).collect()
}

/// The entry of the server `omghc` in one of Copilot CLI's MCP files.
pub(crate) fn mcp_server(program: &str) -> Value {
    json!({
        "type": "stdio",
        "command": program,
        "args": ["mcp-serve", "all"],
        "cwd": ".",
        "tools": ["*"],
        "deferTools": "never",
        "timeout": MCP_TIMEOUT_MS,
    })
}

/// The `omghc` command's path. This process is another program when omghc is used as a library.
pub(crate) fn program(env: &Env) -> Option<String> {
    let this = std::env::current_exe().ok().filter(|this| this.file_stem().is_some_and(|stem| stem == NAME));
    this.or_else(|| env.which(NAME))?.into_os_string().into_string().ok()
}

pub(super) fn has_custom_provider(env: &Env) -> bool {
    crate::config::providers::source(env).is_some()
}

fn skill(entry: &Entry) -> String {
    let hint =
        front_matter::split(&entry.text).ok().and_then(|(fields, _)| fields.get("argument-hint").cloned());
    document(entry, [("name", Some(json!(entry.name))), ("argument-hint", hint)])
}

fn agent(context: &Context, entry: &Entry) -> String {
    let own = context.settings.roles.get(&entry.name).cloned().unwrap_or_default();
    // A custom provider lacks the tiers' default models, so the agent then keeps the session's.
    let tier = own.tier.or(entry.tier);
    let tier =
        tier.filter(|tier| context.settings.tiers.contains_key(tier) || !has_custom_provider(&context.env));
    let model = own.model.or_else(|| tier.map(|tier| context.tier_model(tier).0));
    let tools = entry.read_only.then(|| json!(["read", "search", "web"]));
    document(entry, [("model", model.map(Value::from)), ("tools", tools)])
}

/// Each value is written as JSON, which is YAML too.
fn document(entry: &Entry, own_fields: [(&str, Option<Value>); 2]) -> String {
    let is_hidden = !OFFERED_TO_THE_MODEL.contains(&(entry.kind, entry.name.as_str()));
    let common = [
        ("description", Some(json!(entry.description))),
        ("disable-model-invocation", is_hidden.then_some(json!(true))),
    ];
    let fields = own_fields.into_iter().chain(common);
    let lines: String = fields.filter_map(|(name, value)| Some(format!("{name}: {}\n", value?))).collect();
    format!("---\n{lines}---\n\n{}\n", entry.body)
}
