//! The folder that Copilot loads as omghc's plugin.

use std::path::PathBuf;

use crate::config::Context;
use crate::sys::Result;

/// The plugin for `--plugin-dir`, up to date.
pub(super) fn ensure(context: &Context) -> Result<PathBuf> {
    let dir = context.env.state_dir().join("marketplace/plugins/omghc");
    crate::sys::fs::write(&dir.join("plugin.json"), "{\"name\":\"omghc\"}\n")?;
    Ok(dir)
}
