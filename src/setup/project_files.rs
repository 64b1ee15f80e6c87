//! The files that a repository commits, for teammates, VS Code and the cloud agent. They hold no absolute path.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstObjectProp;
use serde_json::{Value, json};

use super::changes::Changes;
use super::json_file::{self, Document};
use crate::copilot::plugin::{self, HookEvent, NAME};
use crate::sys::{Error, Result, fs};

pub(super) const HOOKS: &str = ".github/hooks/oh-my-ghcopilot.json";
pub(super) const ROOT_MCP: &str = ".mcp.json";
pub(super) const GITHUB_MCP: &str = ".github/mcp.json";
pub(super) const VS_CODE_MCP: &str = ".vscode/mcp.json";

const OUR_HOOK: &str = "omghc hook ";
const NODE_HOOK: &str = "copilot-native-hook.js";

pub(super) const CLOUD_AGENT_STEPS: &str = r#"For Copilot's cloud agent:
  1. Merge the hook file into the default branch.
  2. Install omghc in the job `copilot-setup-steps` of .github/workflows/copilot-setup-steps.yml,
     with the address that you cloned omghc from in place of URL:
       - run: cargo install --locked --git URL omghc
  3. In the repository's settings, under Copilot, add this to the agent's MCP configuration:
       {"mcpServers":{"omghc":{"type":"local","command":"omghc","args":["mcp-serve","all"],"tools":["*"]}}}"#;

/// A cloned repository's links must not lead setup to files outside it.
fn inside(checkout: &Path, name: &str) -> Result<PathBuf> {
    let path = checkout.join(name);
    let nearest = path.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(checkout);
    if dunce::canonicalize(nearest).is_ok_and(|real| real.starts_with(checkout)) {
        return Ok(path);
    }
    Err(Error::corrupt(&path, "it is a link that leads out of the repository"))
}

/// Copilot reads `.github/mcp.json` only where there is no `.mcp.json`.
pub(super) fn mcp_file(checkout: &Path) -> &'static str {
    if checkout.join(ROOT_MCP).exists() { ROOT_MCP } else { GITHUB_MCP }
}

/// An entry of ours that the user has changed stays, unless `force`.
pub(super) fn install_hooks(changes: &mut Changes, checkout: &Path, force: bool) -> Result<()> {
    let file = inside(checkout, HOOKS)?;
    remove_node_hooks(changes, checkout)?;
    let add = |document: &Document| {
        if document.top.get("version").is_none() {
            json_file::set(&document.top, "version", &json!(1));
        }
        let events = document.section("hooks")?;
        for event in HookEvent::ALL {
            let (name, wanted) = (event.pascal_name(), event.entry(None));
            let entries = events
                .array_value_or_create(name)
                .ok_or_else(|| Error::corrupt(&file, format!("`hooks.{name}` is not a list")))?;
            match entries.elements().into_iter().find(|entry| entry.to_string().contains(OUR_HOOK)) {
                Some(ours) if !force || json_file::parse(&ours) == wanted => continue,
                Some(ours) => ours.remove(),
                None => {}
            }
            entries.append(json_file::input(&wanted));
        }
        Ok(())
    };
    changes.edit(&file, "runs omghc's hooks", |saved| json_file::edit(&file, saved, add)).map(drop)
}

pub(super) fn install_servers(changes: &mut Changes, checkout: &Path, force: bool) {
    let for_copilot = plugin::mcp_server(NAME);
    let for_vs_code = json!({ "type": "stdio", "command": NAME, "args": for_copilot["args"] });
    for (name, key, entry) in
        [(mcp_file(checkout), "mcpServers", for_copilot), (VS_CODE_MCP, "servers", for_vs_code)]
    {
        changes.attempt(|changes| {
            let file = inside(checkout, name)?;
            let mut kept = false;
            let add = |document: &Document| {
                let servers =
                    if is_bare(document, key) { document.top.clone() } else { document.section(key)? };
                kept = !force && json_file::get(&servers, NAME).is_some_and(|saved| saved != entry);
                if !kept {
                    json_file::set(&servers, NAME, &entry);
                }
                Ok(())
            };
            changes.edit(&file, "starts omghc's MCP server", |saved| json_file::edit(&file, saved, add))?;
            if kept {
                changes.note(format!("{name} keeps its own entry for omghc. --force replaces it."));
            }
            Ok(())
        });
    }
}

/// Whether the servers stand at the top level, where a new `mcpServers` would hide them.
fn is_bare(document: &Document, key: &str) -> bool {
    let is_server = |value: Value| value["command"].is_string() || value["url"].is_string();
    document.top.get(key).is_none()
        && document
            .top
            .properties()
            .iter()
            .filter_map(CstObjectProp::value)
            .any(|v| is_server(json_file::parse(&v)))
}

pub(super) fn uninstall(changes: &mut Changes, checkout: &Path) {
    changes.attempt(|changes| {
        let file = inside(checkout, HOOKS)?;
        changes.revert(&file, "no longer runs omghc's hooks", |saved| {
            strip_hooks(&file, &strip_hooks(&file, saved, NODE_HOOK)?, OUR_HOOK)
        })
    });
    for name in [ROOT_MCP, GITHUB_MCP, VS_CODE_MCP].into_iter().filter(|name| checkout.join(name).exists()) {
        let strip = |document: &Document| {
            let is_ours = |entry: Option<Value>| entry.is_some_and(|entry| entry["args"][0] == "mcp-serve");
            for key in ["mcpServers", "servers"] {
                if is_ours(document.top.object_value(key).and_then(|servers| json_file::get(&servers, NAME)))
                {
                    document.remove(key, NAME);
                }
            }
            if let Some(entry) =
                document.top.get(NAME).filter(|_| is_ours(json_file::get(&document.top, NAME)))
            {
                entry.remove();
            }
            Ok(())
        };
        changes.attempt(|changes| {
            let file = inside(checkout, name)?;
            changes.revert(&file, "no longer starts omghc", |saved| json_file::edit(&file, saved, strip))
        });
    }
}

/// oh-my-ghcopilot's hooks run a script in its npm package. Once that is gone, they deny every tool.
pub(super) fn has_node_hooks(checkout: &Path) -> bool {
    fs::read_text(&checkout.join(HOOKS)).is_ok_and(|text| text.is_some_and(|text| text.contains(NODE_HOOK)))
}

pub(super) fn remove_node_hooks(changes: &mut Changes, checkout: &Path) -> Result<()> {
    let file = inside(checkout, HOOKS)?;
    changes.clean(&file, "drops oh-my-ghcopilot's Node hooks", |saved| strip_hooks(&file, saved, NODE_HOOK))
}

fn strip_hooks(file: &Path, saved: &[u8], mark: &str) -> Result<Vec<u8>> {
    json_file::edit(file, saved, |document| {
        let Some(events) = document.top.object_value("hooks") else { return Ok(()) };
        for name in events.properties().iter().filter_map(CstObjectProp::decoded_name) {
            let entries = events.array_value(&name).map(|entries| entries.elements()).unwrap_or_default();
            for entry in entries.into_iter().filter(|entry| entry.to_string().contains(mark)) {
                entry.remove();
                json_file::remove_if_empty(&events, &name);
                json_file::remove_if_empty(&document.top, "hooks");
            }
        }
        Ok(())
    })
}
