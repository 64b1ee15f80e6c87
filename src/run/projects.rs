//! The projects in which the user has started a run. Each has a file of its own, so no lock is needed.

use std::path::{Path, PathBuf};

use crate::config::Context;
use crate::sys::{Env, Result, fs, text};

fn folder(env: &Env) -> PathBuf {
    env.state_dir().join("projects")
}

pub(super) fn add(context: &Context) -> Result<()> {
    let root = context.project.root.to_string_lossy();
    let entry = folder(&context.env).join(text::digest(root.as_bytes())).with_extension("path");
    if entry.exists() { Ok(()) } else { fs::write(&entry, root.as_bytes()) }
}

/// Their roots. One that is gone is dropped.
pub(crate) fn list(env: &Env) -> Result<Vec<PathBuf>> {
    let mut roots = Vec::new();
    for entry in fs::list(&folder(env))? {
        if entry.extension().is_none_or(|ending| ending != "path") {
            continue;
        }
        match fs::read_text(&entry)? {
            Some(root) if Path::new(&root).is_dir() => roots.push(root.into()),
            // In a folder that can't be written, it is passed over each time.
            _ => drop(fs::remove(&entry)),
        }
    }
    Ok(roots)
}
