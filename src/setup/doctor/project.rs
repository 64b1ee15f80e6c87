//! Checks of the project around the working directory.

use std::path::Path;

use super::Check;
use crate::config::Context;
use crate::copilot::plugin::{HookEvent, NAME};
use crate::run::Record;
use crate::setup::json_file;
use crate::setup::project_files::{self, GITHUB_MCP, HOOKS, ROOT_MCP, VS_CODE_MCP};
use crate::sys::{Result, fs, text};

pub(super) fn files(context: &Context) -> Check {
    let checkout = &context.project.checkout;
    Check::of("Project files", |name| {
        if project_files::has_node_hooks(checkout) {
            let message =
                format!("{HOOKS} runs oh-my-ghcopilot's script, and denies every tool once that is gone");
            return Ok(Check::fail(name, message, "run `omghc setup --finalize-hooks`"));
        }
        let hooks = json_file::read(&checkout.join(HOOKS))?;
        let has_server = |file: &str| -> Result<bool> {
            let saved = json_file::read(&checkout.join(file))?;
            Ok([&saved["mcpServers"], &saved["servers"], &saved]
                .iter()
                .any(|servers| servers[NAME].is_object()))
        };
        let mut present = Vec::from_iter((!hooks.is_null()).then_some(HOOKS));
        for file in [project_files::mcp_file(checkout), VS_CODE_MCP] {
            present.extend(has_server(file)?.then_some(file));
        }
        let lacking = HookEvent::ALL.iter().find(|event| hooks["hooks"][event.pascal_name()].is_null());
        let fix = "run `omghc setup --scope=project`";
        Ok(if let Some(event) = lacking.filter(|_| !hooks.is_null()) {
            Check::warn(name, format!("{HOOKS} has no {} hook", event.pascal_name()), fix)
        } else if has_server(GITHUB_MCP)? && !has_server(project_files::mcp_file(checkout))? {
            Check::warn(name, format!("{ROOT_MCP} hides omghc's server in {GITHUB_MCP}"), fix)
        } else if present.is_empty() {
            Check::ok(name, "none; they are optional")
        } else {
            Check::ok(name, present.join(", "))
        })
    })
}

pub(super) fn stored(context: &Context) -> Check {
    let dir = context.project.dir();
    Check::of("Project .omghc/", |name| {
        if !dir.exists() {
            return Ok(Check::ok(name, "not created yet"));
        }
        let is_json = |file: &&std::path::PathBuf| file.extension().is_some_and(|kind| kind == "json");
        for folder in [&dir, &dir.join("memory"), &context.project.state_dir()] {
            fs::list(folder)?.iter().filter(is_json).try_for_each(|file| parses(file))?;
        }
        Ok(Check::ok(name, dir.display()))
    })
}

fn parses(file: &Path) -> Result<()> {
    fs::read_json::<serde::de::IgnoredAny>(file).map(drop)
}

pub(super) fn runs(context: &Context) -> Check {
    Check::of("Runs", |name| {
        let records = Record::list(&context.project)?.collect::<Result<Vec<_>>>()?;
        let killed = records
            .iter()
            .filter(|record| record.is_resumable() && record.status() == crate::run::RunStatus::Killed);
        let ids: Vec<_> = killed.map(|record| record.id.as_str()).collect();
        Ok(match ids.first() {
            None => Check::ok(name, "none is stale"),
            Some(id) => Check::warn(
                name,
                format!("{} lost the process: {}", text::count(ids.len(), "run"), ids.join(", ")),
                format!("resume with `omghc continue {id}`, or drop with `omghc continue --clear`"),
            ),
        })
    })
}
