//! Which session a call means, and where its files are.

use std::path::PathBuf;

use crate::config::Context;
use crate::sys::{Env, Result, fs, text};

pub(super) const DEFAULT: &str = "default";

/// The flag, else this project's own session, else `OMGHC_SESSION`, else `default`.
pub(crate) fn name(context: &Context, flag: Option<&str>, here: bool) -> Result<String> {
    match flag {
        Some(name) => normal(name),
        None if here => {
            let root = &context.project.root;
            let folder = text::slug(&root.file_name().unwrap_or_default().to_string_lossy(), "project");
            Ok(format!("{folder}-{}", &text::digest(root.as_os_str().as_encoded_bytes())[..8]))
        }
        None => normal(context.env.var("OMGHC_SESSION").unwrap_or(DEFAULT)),
    }
}

/// Every stored session, sorted.
pub(crate) fn names(env: &Env) -> Vec<String> {
    let files = fs::list(&dir(env)).unwrap_or_default();
    files
        .iter()
        .filter_map(|file| Some(file.file_name()?.to_str()?.strip_suffix(".json")?.to_owned()))
        .collect()
}

/// In lower case, because some file systems can't tell `Work` from `work`.
pub(super) fn normal(name: &str) -> Result<String> {
    text::check_name("session name", name).map(|()| name.to_lowercase())
}

pub(super) fn dir(env: &Env) -> PathBuf {
    env.state_dir().join("sessions")
}
