//! oh-my-ghcopilot's four MCP servers in the user's MCP file, which `setup --finalize-mcp` still registers.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::changes::Changes;
use super::json_file;
use crate::sys::{Error, ErrorKind, Result};

const NAMES: [&str; 4] = ["omghc_state", "omghc_memory", "omghc_trace", "omghc_wiki"];
const SECTION: &str = "mcpServers";

pub(super) fn file(copilot_home: &Path) -> PathBuf {
    copilot_home.join("mcp-config.json")
}

fn entry(name: &str) -> Value {
    json!({ "type": "stdio", "command": "omghc", "args": ["mcp-serve", name], "tools": ["*"] })
}

pub(super) fn install(changes: &mut Changes, force: bool) -> Result<()> {
    let file = file(&changes.env.copilot_home());
    let add = |document: &json_file::Document| {
        let servers = document.section(SECTION)?;
        for name in NAMES {
            if !force && json_file::get(&servers, name).is_some_and(|saved| saved != entry(name)) {
                let message = format!("{} has a different entry for {name}", file.display());
                return Err(Error::new(ErrorKind::Io, message).with_hint("add --force to replace it"));
            }
            json_file::set(&servers, name, &entry(name));
        }
        Ok(())
    };
    changes.edit(&file, "registers four MCP servers", |saved| json_file::edit(&file, saved, add)).map(drop)
}

/// An entry that the user has changed is theirs, and stays.
pub(super) fn strip(file: &Path, saved: &[u8]) -> Result<Vec<u8>> {
    json_file::edit(file, saved, |document| {
        for name in NAMES {
            let servers = document.top.object_value(SECTION);
            if servers.and_then(|servers| json_file::get(&servers, name)) == Some(entry(name)) {
                document.remove(SECTION, name);
            }
        }
        Ok(())
    })
}
