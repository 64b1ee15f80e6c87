//! The local marketplace that holds omghc's plugin: skills, agents, hooks and the MCP server.

mod files;
mod hook_event;
mod secrets;

use std::path::{Path, PathBuf};

pub(crate) use files::{MARKETPLACE, NAME, mcp_server, program};
pub(crate) use hook_event::HookEvent;
pub(crate) use secrets::{SECRETS_ONLY, ensure_secrets, secrets_dir};

use crate::config::Context;
use crate::sys::{Env, Lock, Result, fs, text};

const STAMP: &str = "stamp";

/// The folder for `copilot plugin marketplace add`. It may not exist.
pub(crate) fn marketplace_dir(env: &Env) -> PathBuf {
    env.state_dir().join("marketplace")
}

/// The plugin inside the marketplace. It may not exist.
pub(crate) fn dir(env: &Env) -> PathBuf {
    marketplace_dir(env).join(files::PLUGIN)
}

/// The plugin for `--plugin-dir`, up to date. That usually takes one small read.
pub(crate) fn ensure(context: &Context) -> Result<PathBuf> {
    let saved = fs::read_text(&marketplace_dir(&context.env).join(STAMP)).unwrap_or_default();
    let plugin = dir(&context.env);
    if saved != Some(stamp(context)) || !plugin.join("hooks.json").exists() {
        refresh(context)?;
    }
    Ok(plugin)
}

/// Brings every file up to date, and says whether any was not.
///
/// Files are replaced one by one, so a Copilot that is starting meanwhile never finds a hole.
pub(crate) fn refresh(context: &Context) -> Result<bool> {
    let root = marketplace_dir(&context.env);
    let _lock = Lock::acquire(&context.env.state_dir().join("marketplace.lock"))?;
    let files = files::all(context);
    let mut changed = false;
    for (path, contents) in files.iter().filter(|(path, contents)| differs(&root.join(path), contents)) {
        fs::write(&root.join(path), contents)?;
        changed = true;
    }
    for folder in ["skills", "agents"] {
        for item in fs::list(&dir(&context.env).join(folder))? {
            if !files.iter().any(|(path, _)| root.join(path).starts_with(&item)) {
                changed |= if item.is_dir() { fs::remove_dir(&item)? } else { fs::remove(&item)? };
            }
        }
    }
    fs::write(&root.join(STAMP), stamp(context))?;
    Ok(changed)
}

/// The files that are missing or differ from what [`refresh`] would write. Writes nothing.
pub(crate) fn outdated(context: &Context) -> Vec<PathBuf> {
    let root = marketplace_dir(&context.env);
    let files = files::all(context).into_iter().map(|(path, contents)| (root.join(path), contents));
    files.filter(|(path, contents)| differs(path, contents)).map(|(path, _)| path).collect()
}

fn differs(path: &Path, contents: &str) -> bool {
    !std::fs::read(path).is_ok_and(|saved| saved == contents.as_bytes())
}

/// Stands for all that the files are made from: this build, where it is, and the models.
fn stamp(context: &Context) -> String {
    let build = std::env::current_exe().and_then(|this| this.metadata());
    let build = build.ok().map(|build| (build.len(), build.modified().ok()));
    let settings = &context.settings;
    let made_from = (program(&context.env), build, &settings.tiers, &settings.roles);
    text::digest(format!("{made_from:?} {}", files::has_custom_provider(&context.env)))
}
