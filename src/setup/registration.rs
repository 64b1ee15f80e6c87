//! Makes plain `copilot` load the plugin.
//!
//! Copilot's own `plugin install` sets the same two settings, but drops the user's comments from the file.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::changes::{self, Changes};
use super::json_file;
use crate::config::Context;
use crate::copilot::Copilot;
use crate::copilot::plugin::{self, MARKETPLACE, NAME};
use crate::sys::{Env, Error, ErrorKind, Result, fs, process};

pub(super) const MARKETPLACES: &str = "extraKnownMarketplaces";
pub(super) const ENABLED: &str = "enabledPlugins";

/// Known to load a local plugin where it is. Older versions may want a copy of their own.
const LOADS_IN_PLACE: [u32; 3] = [1, 0, 102];

pub(super) fn settings_file(env: &Env) -> PathBuf {
    env.copilot_home().join("settings.json")
}

pub(super) fn plugin_id() -> String {
    format!("{NAME}@{MARKETPLACE}")
}

pub(super) fn marketplace_entry(env: &Env) -> Value {
    json!({ "source": { "source": "directory", "path": plugin::marketplace_dir(env).to_string_lossy() } })
}

/// Where an older Copilot keeps its copy.
pub(super) fn copy_dir(env: &Env) -> PathBuf {
    env.copilot_home().join("installed-plugins").join(MARKETPLACE).join(NAME)
}

pub(crate) fn is_enabled(env: &Env) -> Result<bool> {
    Ok(json_file::read(&settings_file(env))?[ENABLED][plugin_id()] == true)
}

pub(super) fn install(changes: &mut Changes, context: &Context) -> Result<()> {
    let env = changes.env;
    let was_outdated = !plugin::outdated(context).is_empty();
    if was_outdated {
        let detail = "the plugin: skills, agents, hooks and tools";
        changes.own(&plugin::marketplace_dir(env), detail, || plugin::refresh(context).map(drop))?;
    }
    let file = settings_file(env);
    let registered = changes.edit(&file, "enables the plugin", |saved| {
        json_file::edit(&file, saved, |settings| {
            json_file::set(&settings.section(MARKETPLACES)?, MARKETPLACE, &marketplace_entry(env));
            json_file::set(&settings.section(ENABLED)?, &plugin_id(), &json!(true));
            Ok(())
        })
    })?;
    if was_outdated || registered {
        changes.next_step("Restart Copilot wherever it is open, to load the plugin.");
    }
    if let Ok(copilot) = Copilot::locate(context)
        && !changes.dry_run
        && (was_outdated || registered || !copy_dir(env).exists())
        && copilot.version()?.is_some_and(|version| version < LOADS_IN_PLACE)
    {
        changes.own(&copy_dir(env), "Copilot's copy of the plugin", || run(env, &copilot, "install"))?;
    }
    Ok(())
}

pub(super) fn uninstall(changes: &mut Changes, context: &Context) -> Result<()> {
    let env = changes.env;
    if copy_dir(env).exists() && !changes.dry_run {
        // Copilot lists its copy in config.json, which only Copilot may edit.
        changes.attempt(|_| run(env, &Copilot::locate(context)?, "uninstall"));
    }
    changes.remove_own(&copy_dir(env), "Copilot's copy of the plugin")?;
    let file = settings_file(env);
    changes.revert(&file, "no longer enables the plugin", |saved| {
        json_file::edit(&file, saved, |settings| {
            settings.remove(MARKETPLACES, MARKETPLACE);
            settings.remove(ENABLED, &plugin_id());
            Ok(())
        })
    })?;
    changes.remove_own(&plugin::marketplace_dir(env), "the plugin")?;
    changes.remove_own(&env.state_dir().join("hooks"), "what the hooks knew of open sessions")
}

/// Runs `copilot plugin VERB`, and puts the settings back as they were.
fn run(env: &Env, copilot: &Copilot, verb: &str) -> Result<()> {
    let file = settings_file(env);
    let saved = changes::read(&file)?;
    let mut command = env.command(&copilot.program);
    command.args(["plugin", verb, &plugin_id()]);
    let output = process::output(command, &[])?;
    saved.map(|saved| fs::write(&file, saved)).transpose()?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned();
    Err(Error::new(ErrorKind::Io, format!("`copilot plugin {verb}` failed: {said}")))
}
