use crate::sys::{Git, Result};
use crate::workspace::Excluded;

/// What `git status` says of a copy.
#[derive(Debug, Default)]
pub(super) struct Status {
    pub(super) branch: String,
    pub(super) is_dirty: bool,
    pub(super) unmerged: Vec<String>,
}

impl Status {
    pub(super) fn read(git: &Git, excluded: &Excluded) -> Result<Self> {
        let args = [
            "status",
            "--porcelain=v2",
            "--branch",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=none",
        ];
        let mut status = Self::default();
        for entry in git.fields(&args)? {
            match entry.split_once(' ') {
                Some(("#", header)) => status.branch.extend(header.strip_prefix("branch.head ")),
                Some(("u", fields)) => {
                    status.unmerged.extend(fields.splitn(10, ' ').last().map(str::to_owned));
                }
                Some(("?", path)) if excluded.covers(path) => continue,
                _ => {}
            }
            status.is_dirty |= !entry.starts_with('#');
        }
        Ok(status)
    }
}
