//! Source files that a worker wrote where git ignores them. They would pass the checks and never be merged.

use std::collections::BTreeSet;

use super::Worktree;
use crate::run::is_source;
use crate::sys::Result;

/// What is in these is made by tools, whatever its ending.
const MADE_BY_TOOLS: [&str; 10] =
    ["node_modules", "target", "dist", "build", "out", "bin", "obj", "coverage", "vendor", "venv"];
const MAX_ENTRIES_SEEN: usize = 200;

impl Worktree<'_> {
    /// A folder that is ignored whole is one entry.
    pub(crate) fn ignored(&self) -> Result<BTreeSet<String>> {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        Ok(self.git.fields(&list)?.into_iter().collect())
    }

    /// A source file for each entry that was not there `before`.
    pub(crate) fn ignored_sources(&self, before: &BTreeSet<String>) -> Result<Vec<String>> {
        let is_by_hand = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            !name.starts_with('.') && !MADE_BY_TOOLS.contains(&&*name)
        };
        let first_source = |path: &String| {
            let entries = walkdir::WalkDir::new(self.dir.join(path)).into_iter().filter_entry(is_by_hand);
            let mut paths = entries.flatten().take(MAX_ENTRIES_SEEN).filter_map(|entry| {
                Some(entry.path().strip_prefix(&self.dir).ok()?.to_string_lossy().into_owned())
            });
            paths.find(|path| is_source(path))
        };
        let sources: BTreeSet<_> = self.ignored()?.difference(before).filter_map(first_source).collect();
        Ok(sources.into_iter().collect())
    }
}
