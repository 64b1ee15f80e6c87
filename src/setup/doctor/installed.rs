//! Checks of what `omghc setup` installs.

use super::Check;
use crate::config::Context;
use crate::copilot::plugin::{self, MARKETPLACE};
use crate::setup::registration::{self, ENABLED, MARKETPLACES};
use crate::setup::{Shell, changes, json_file, migrate, rc_block, snippet};
use crate::sys::Env;

const SETUP: &str = "run `omghc setup`";

/// The snippets and a project's files call plain `omghc`, which may be oh-my-ghcopilot's.
pub(super) fn program(env: &Env) -> Check {
    let name = "Program";
    let this = std::env::current_exe().and_then(dunce::canonicalize).unwrap_or_default();
    let add = format!("put {} first on PATH", this.parent().unwrap_or(&this).display());
    match env.which("omghc") {
        Some(found) if dunce::canonicalize(&found).is_ok_and(|found| found == this) => {
            Check::ok(name, format!("omghc {}, at {}", env!("CARGO_PKG_VERSION"), found.display()))
        }
        Some(found) => Check::warn(
            name,
            format!("`omghc` on PATH is another program, {}", found.display()),
            format!("remove it (oh-my-ghcopilot's with `npm uninstall -g oh-my-ghcopilot`), or {add}"),
        ),
        None => Check::warn(name, "`omghc` is not on PATH", add),
    }
}

pub(super) fn shells(env: &Env) -> Vec<Check> {
    let shells = Shell::in_use(env);
    if shells.is_empty() {
        return vec![Check::warn("Shell", "none was found in use", "run `omghc setup --shell NAME`")];
    }
    shells.into_iter().map(|shell| self::shell(env, shell)).collect()
}

fn shell(env: &Env, shell: Shell) -> Check {
    Check::of(&format!("Shell: {}", shell.name()), |name| {
        let fix = format!("run `omghc setup --shell {}`", shell.name());
        let mut loaders = Vec::new();
        for file in shell.rc_files(env) {
            let (saved, shown) = (changes::read(&file)?.unwrap_or_default(), file.display());
            if rc_block::has_block(&saved) {
                if !snippet::path(env, shell).exists() {
                    return Ok(Check::fail(name, format!("the snippet that {shown} loads is gone"), fix));
                }
                let line = snippet::loading_line(env, shell);
                if !snippet::is_current(env, shell) || rc_block::add(&file, &saved, &line)? != saved {
                    return Ok(Check::warn(name, "the snippet is out of date", fix));
                }
            } else if !rc_block::loads_by_hand(&saved) {
                return Ok(Check::warn(
                    name,
                    format!("{shown} does not load `__`, so `$keyword` needs quotes"),
                    fix,
                ));
            }
            loaders.push(shown.to_string());
        }
        Ok(Check::ok(name, format!("loaded by {}", loaders.join(" and "))))
    })
}

pub(super) fn plugin(context: &Context) -> Check {
    let env = &context.env;
    Check::of("Plugin", |name| {
        let file = registration::settings_file(env);
        let settings = json_file::read(&file)?;
        let dir = plugin::dir(env);
        Ok(if env.copilot_home().join(migrate::STAMP).exists() {
            Check::warn(name, "oh-my-ghcopilot's installation is still in Copilot's home", SETUP)
        } else if settings[ENABLED][registration::plugin_id()] != true {
            Check::warn(
                name,
                "it is not enabled, so plain `copilot` lacks omghc's skills, hooks and tools",
                SETUP,
            )
        } else if settings[MARKETPLACES][MARKETPLACE]["source"]
            != registration::marketplace_entry(env)["source"]
        {
            Check::fail(name, format!("{} does not point at omghc's marketplace", file.display()), SETUP)
        } else if let Some(missing) = plugin::outdated(context).iter().find(|file| !file.exists()) {
            Check::fail(name, format!("{} is missing", missing.display()), SETUP)
        } else if let Some(outdated) = plugin::outdated(context).first() {
            Check::warn(name, format!("{} is out of date", outdated.display()), SETUP)
        } else if settings["disableAllHooks"] == true {
            Check::warn(
                name,
                "`disableAllHooks` is on, so Copilot may leave hooks out",
                format!("remove `disableAllHooks` from {}", file.display()),
            )
        } else {
            Check::ok(name, format!("enabled, from {}", dir.display()))
        })
    })
}
