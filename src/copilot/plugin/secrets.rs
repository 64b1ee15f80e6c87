//! A plugin with only the hooks that hide secrets. Every call loads it, whether omghc's plugin is installed or not.

use std::path::PathBuf;

use serde_json::{Map, json};

use super::{HookEvent, differs, marketplace_dir, program};
use crate::sys::{Env, IoContext, Result, fs};

/// After the event's name, it has `omghc hook` do nothing else.
pub(crate) const SECRETS_ONLY: &str = "secrets-only";
const NAME: &str = "omghc-secrets";

/// It may not exist.
pub(crate) fn secrets_dir(env: &Env) -> PathBuf {
    marketplace_dir(env).join("plugins").join(NAME)
}

/// The folder for `--plugin-dir`, up to date. `--once` works with no state folder, so it may be a temporary one.
pub(crate) fn ensure_secrets(env: &Env) -> Result<PathBuf> {
    write_secrets(env, secrets_dir(env)).or_else(|_| {
        let dir = tempfile::tempdir_in(env.temp_dir()).or_cannot("write in", env.temp_dir())?;
        write_secrets(env, dir.keep())
    })
}

fn write_secrets(env: &Env, dir: PathBuf) -> Result<PathBuf> {
    let program = program(env);
    let hooks = Map::from_iter([HookEvent::BeforeTool, HookEvent::AfterTool].map(|event| {
        let words = format!("{} {SECRETS_ONLY}", event.name());
        (event.name().to_owned(), json!([event.entry_with(program.as_deref(), &words)]))
    }));
    let files =
        [("plugin.json", json!({ "name": NAME })), ("hooks.json", json!({ "version": 1, "hooks": hooks }))];
    for (name, contents) in files {
        let (file, contents) = (dir.join(name), format!("{contents:#}\n"));
        if differs(&file, &contents) {
            fs::write(&file, contents)?;
        }
    }
    Ok(dir)
}
