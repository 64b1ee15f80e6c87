//! One folder of a project, in which ecosystems look for their files.

use std::path::Path;

use super::recipes;
use crate::sys::{Env, fs};

pub(crate) struct Folder<'a> {
    pub(crate) env: &'a Env,
    pub(crate) dir: &'a Path,
    pub(crate) names: Vec<String>,
}

impl<'a> Folder<'a> {
    pub(crate) fn read(env: &'a Env, dir: &'a Path) -> Self {
        let paths = fs::list(dir).unwrap_or_default();
        let names = paths.iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
        Self { env, dir, names }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.iter().any(|has| has == name)
    }

    /// Whether the subfolder has such a file, at any usual depth.
    pub(super) fn has_file_under(&self, subfolder: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
        let mut entries = walkdir::WalkDir::new(self.dir.join(subfolder)).max_depth(5).into_iter().flatten();
        entries.any(|entry| is_wanted(&entry.file_name().to_string_lossy()))
    }

    /// Empty for a file that is missing or can't be read.
    pub(crate) fn text(&self, name: &str) -> String {
        fs::read_text(&self.dir.join(name)).ok().flatten().unwrap_or_default()
    }

    pub(crate) fn recipe(&self, file: &str, name: &str) -> Option<String> {
        recipes::read(file, &self.text(file)).remove(name)
    }

    /// `command`, for a folder that has one of the `files`.
    pub(super) fn if_it_has(&self, files: &[&str], command: &str) -> Vec<String> {
        if files.iter().any(|file| self.has(file)) { vec![command.to_owned()] } else { Vec::new() }
    }

    /// The project's own `script` that starts a build tool, or else the `tool`.
    pub(super) fn wrapper(&self, script: &str, tool: &str) -> String {
        match self.has(script) {
            true if cfg!(windows) => script.to_owned(),
            true => format!("./{script}"),
            false => tool.to_owned(),
        }
    }
}
