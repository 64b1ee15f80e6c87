//! Under Landlock the agent can write whatever Copilot and omghc's tools can. So they get folders of their own,
//! which no unconfined program reads.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Map, Value};

use super::{Turn, transcript};
use crate::project::store;
use crate::sandbox::{Access, Policy};
use crate::sys::{Env, Error, IoContext, Lock, Project, Result, fs, time};

/// What Copilot only reads in the user's folder.
const SHOWN: [&str; 9] = [
    "agents",
    "copilot-instructions.md",
    "hooks",
    "installed-plugins",
    "instructions",
    "lsp-config.json",
    "mcp-config.json",
    "providers.json",
    "skills",
];
/// What omghc's tools write in a project's `.omghc/`.
const STORES: [&str; 3] = ["memory", "state/locks", "wiki"];

/// Points `command` to the folders, and adds them to `policy`.
pub(super) fn prepare(env: &Env, turn: &Turn, policy: &mut Policy, command: &mut Command) -> Result<()> {
    let (users, all) = (env.copilot_home(), env.state_dir().join("landlock"));
    let room = all.join(turn.session.to_string());
    let [copilots, own] = ["copilot", "omghc"].map(|name| room.join(name));
    let settings = read(&users.join("settings.json"))?;
    let limits = &settings.get("sandbox").unwrap_or(&Value::Null)["userPolicy"];
    let denied = limits["filesystem"]["deniedPaths"].as_array().into_iter().flatten();
    policy.set(
        Access::Hidden,
        denied.filter_map(Value::as_str).map(|path| {
            path.strip_prefix("~/").map_or_else(|| PathBuf::from(path), |rest| env.home().join(rest))
        }),
    );

    let _lock = Lock::acquire(&all.join("lock"))?;
    let is_old = |old: &PathBuf| {
        let used = old.join("used").metadata().and_then(|file| file.modified());
        used.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > time::DAY * 2))
    };
    fs::list(&all)?.into_iter().filter(is_old).try_for_each(|old| fs::remove_dir(&old).map(drop))?;
    let session = transcript::session_dir(env, turn.session);
    fs::create_private_dir(&session)?;
    // Later, the agent may have left links there.
    if !room.join("used").exists() {
        fs::remove_dir(&room)?;
        fs::create_private_dir(&room)?;
        fill_copilots(&users, &copilots)?;
        let link = copilots.join("session-state").join(turn.session.to_string());
        fs::create_parent(&link)?;
        fs::link(&session, &link, true).or_cannot("link", &link)?;
        fill_own(env, &own)?;
    }
    fs::write(&room.join("used"), "")?;

    let project = Project::find(&turn.dir);
    if project.root != project.checkout {
        project.runtime_dir("state")?;
        for name in STORES {
            let dir = store::path(&project, name)?;
            fs::create_dir(&dir)?;
            policy.set(Access::Write, [dir]);
        }
        let trace = store::path(&project, "state/trace.jsonl")?;
        fs::open_to_append(&trace)?;
        policy.set(Access::Write, [trace]);
    }
    policy.set(Access::Read, SHOWN.map(|name| users.join(name)));
    policy.set(Access::Write, [&copilots, &own, &session]);
    command.env("COPILOT_HOME", copilots).env("OMGHC_HOME", own);
    Ok(())
}

fn fill_copilots(users: &Path, home: &Path) -> Result<()> {
    for name in ["settings.json", "config.json"] {
        let mut saved = read(&users.join(name))?;
        // Copilot's own sandbox can't start inside this one.
        saved.retain(|key, _| !["sandbox", "trustedFolders", "trusted_folders"].contains(&key.as_str()));
        fs::write_private(&home.join(name), Value::Object(saved).to_string())?;
    }
    for name in SHOWN.into_iter().filter(|name| users.join(name).exists()) {
        let (target, link) = (users.join(name), home.join(name));
        fs::link(&target, &link, target.is_dir()).or_cannot("link", &link)?;
    }
    Ok(())
}

/// The user's settings, without the webhooks, whose addresses are secrets.
fn fill_own(env: &Env, home: &Path) -> Result<()> {
    let saved = fs::read_text(&env.config_dir().join("config.toml"))?.unwrap_or_default();
    let mut settings: toml::Table = saved.parse().unwrap_or_default();
    settings.remove("notify");
    fs::write_private(&home.join("config.toml"), settings.to_string())?;
    let link = home.join("skills");
    fs::link(&env.config_dir().join("skills"), &link, true).or_cannot("link", &link)
}

fn read(file: &Path) -> Result<Map<String, Value>> {
    let parsed = jsonc_parser::parse_to_serde_value(
        &fs::read_text(file)?.unwrap_or_default(),
        &jsonc_parser::ParseOptions::default(),
    );
    parsed.map(Option::unwrap_or_default).map_err(|cause| Error::corrupt(file, cause))
}
