//! Copilot reads its sandbox's policy only from its settings file. So a confined call gets a folder of links to the
//! user's, with settings of its own.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::sandbox::{Access, Policy};
use crate::sys::{Env, Error, IoContext, Lock, Result, fs, text, time};

const SETTINGS: &str = "settings.json";
const STATE: &str = "config.json";
/// In a trusted folder, Copilot would run the hooks and servers that the agent writes there, unconfined.
const TRUST: [&str; 2] = ["trustedFolders", "trusted_folders"];

/// For `COPILOT_HOME`. `env` is the user's.
pub(super) fn prepare(env: &Env, policy: &Policy, dir: &Path) -> Result<PathBuf> {
    let (users, all) = (env.copilot_home(), env.state_dir().join("sandbox"));
    let mut settings = read(&users.join(SETTINGS))?;
    settings.retain(|key, _| !TRUST.contains(&key.as_str()));
    let sandbox = confining(&settings.remove("sandbox").unwrap_or_default(), policy)?;
    settings.insert("sandbox".to_owned(), sandbox);
    let settings = Value::Object(settings).to_string();
    let home = all.join(text::digest(format!("{} {} {settings}", users.display(), dir.display())));

    let _lock = Lock::acquire(&all.join("lock"))?;
    let is_old = |old: &PathBuf| {
        old.join(SETTINGS).metadata().is_ok_and(|file| {
            file.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age > time::DAY * 2))
        })
    };
    fs::list(&all)?.into_iter().filter(is_old).try_for_each(|old| fs::remove_dir(&old).map(drop))?;
    fs::create_private_dir(&home)?;
    fs::write(&home.join(SETTINGS), settings)?;
    // Copilot replaces its link when it saves.
    fs::remove(&home.join(STATE))?;
    let mut state = read(&users.join(STATE))?;
    let mut trusted = TRUST
        .iter()
        .filter_map(|key| state.remove(*key))
        .flat_map(|list| list.as_array().cloned().unwrap_or_default());
    if trusted.any(|folder| folder.as_str().is_some_and(|folder| dir.starts_with(folder))) {
        fs::write_private(&home.join(STATE), Value::Object(state).to_string())?;
    }
    for entry in fs::list(&users)? {
        let link = home.join(entry.file_name().unwrap_or_default());
        if link.symlink_metadata().is_err() && entry.extension().is_none_or(|ending| ending != "lock") {
            fs::link(&dunce::canonicalize(&entry).unwrap_or(entry.clone()), &link, entry.is_dir())
                .or_cannot("link", &link)?;
        }
    }
    Ok(home)
}

fn read(file: &Path) -> Result<Map<String, Value>> {
    let parsed = jsonc_parser::parse_to_serde_value(
        &fs::read_text(file)?.unwrap_or_default(),
        &jsonc_parser::ParseOptions::default(),
    );
    parsed.map(Option::unwrap_or_default).map_err(|cause| Error::corrupt(file, cause))
}

/// The user's limits on the network, the paths that they deny and the variables that they mask stay.
fn confining(users: &Value, policy: &Policy) -> Result<Value> {
    let listed = |access| policy.with(access).map(|path| json!(path.to_string_lossy())).collect::<Vec<_>>();
    // Copilot shows nothing that it is not told to, and brings these four itself.
    let is_shown = |dir: &PathBuf| {
        dir.is_dir()
            && !dir.is_symlink()
            && !policy.paths.contains_key(dir)
            && !["/dev", "/proc", "/run", "/sys"].map(Path::new).contains(&&**dir)
    };
    let system = fs::list("/".as_ref())?.into_iter().filter(is_shown).map(|dir| json!(dir.to_string_lossy()));
    let mut own = users["userPolicy"].as_object().cloned().unwrap_or_default();
    let denied = users["userPolicy"]["filesystem"]["deniedPaths"].as_array().cloned().unwrap_or_default();
    let filesystem = json!({
        "readwritePaths": listed(Access::Write),
        "readonlyPaths": system.chain(listed(Access::Read)).collect::<Vec<_>>(),
        "deniedPaths": listed(Access::Hidden).into_iter().chain(denied).collect::<Vec<_>>(),
    });
    own.insert("filesystem".to_owned(), filesystem);
    let mut sandbox = json!({
        "enabled": true,
        "allowBypass": false,
        "addCurrentWorkingDirectory": false,
        "allowDevToolAccess": false,
        "auth": { "git": false, "gh": false },
        // omghc's tools write its state.
        "sandboxMcpServers": false,
        "userPolicy": own,
    });
    if let Some(masking) = users.get("credentials") {
        sandbox["credentials"] = masking.clone();
    }
    Ok(sandbox)
}
