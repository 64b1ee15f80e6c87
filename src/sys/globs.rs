use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Error, Result};

/// Patterns in the dialect of `.gitignore`, which is omghc's only one.
#[derive(Debug, Clone)]
pub(crate) struct Globs(Gitignore);

impl Globs {
    pub(crate) fn new(patterns: &[impl AsRef<str>]) -> Result<Self> {
        let mut list = GitignoreBuilder::new("");
        list.allow_unclosed_class(false)
            .case_insensitive(!cfg!(target_os = "linux"))
            .map_err(Error::usage)?;
        for typed in patterns {
            list.add_line(None, &Self::normal(typed.as_ref())).map_err(Error::usage)?;
        }
        list.build().map(Self).map_err(Error::usage)
    }

    /// People write `./a` for git's `/a`.
    pub(crate) fn normal(typed: &str) -> String {
        let typed = typed.trim().replace("//", "/");
        typed.strip_prefix("./").map_or(typed.clone(), |rest| format!("/{rest}"))
    }

    /// Whether a file, given from the root, or a folder above it matches.
    pub(crate) fn matches(&self, path: impl AsRef<Path>) -> bool {
        self.matches_as(path.as_ref(), false)
    }

    pub(crate) fn matches_as(&self, path: &Path, is_dir: bool) -> bool {
        !path.has_root() && self.0.matched_path_or_any_parents(path, is_dir).is_ignore()
    }

    /// The pattern for exactly this path from the root.
    pub(crate) fn literal(path: &str) -> String {
        let escaped =
            path.chars().map(|c| if "*?[]{}".contains(c) { format!("[{c}]") } else { c.to_string() });
        format!("/{}", escaped.collect::<String>())
    }
}
