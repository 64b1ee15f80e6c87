//! Whether advisors run. It is kept with the user, so that no repository can start the spending.

use std::path::PathBuf;

use crate::config::{self, Context};
use crate::sys::{Result, fs, text};

/// This project's folder among the user's files.
pub(super) fn dir(context: &Context) -> PathBuf {
    let project = text::digest(context.project.root.as_os_str().as_encoded_bytes());
    context.env.state_dir().join("advisors").join(project)
}

pub(crate) fn is_enabled(context: &Context) -> bool {
    match fs::read_text(&dir(context).join("switch")) {
        Ok(None) => context.settings.agent.advisors_enabled,
        said => said.ok().flatten().is_some_and(|said| said.trim() == "on"),
    }
}

/// For this project, or for it and every project where the user has not said.
pub(crate) fn set_enabled(context: &Context, enabled: bool, everywhere: bool) -> Result<()> {
    let switch = dir(context).join("switch");
    if !everywhere {
        return fs::write(&switch, if enabled { "on\n" } else { "off\n" });
    }
    config::edit::set(
        &context.env,
        &Context::user_file(&context.env),
        "agent.advisors_enabled",
        &enabled.to_string(),
    )?;
    fs::remove(&switch).map(drop)
}
