use crate::sys::{Git, Result};

/// What `git status` says of a copy.
#[derive(Debug, Default)]
pub(super) struct Status {
    pub(super) branch: String,
    pub(super) is_dirty: bool,
    pub(super) unmerged: Vec<String>,
    /// Untracked repositories, whose files git can't commit.
    pub(super) repositories: Vec<String>,
}

impl Status {
    pub(super) fn read(git: &Git, pathspecs: &[String]) -> Result<Self> {
        let mut args = vec![
            "status",
            "--porcelain=v2",
            "--branch",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=none",
            "--",
        ];
        args.extend(pathspecs.iter().map(String::as_str));
        let mut status = Self::default();
        for entry in git.fields(&args)? {
            match entry.split_once(' ') {
                Some(("#", header)) => status.branch.extend(header.strip_prefix("branch.head ")),
                Some(("u", fields)) => {
                    status.unmerged.extend(fields.splitn(10, ' ').last().map(str::to_owned));
                }
                Some(("?", path)) if path.ends_with('/') => status.repositories.push(path.to_owned()),
                _ => {}
            }
            status.is_dirty |= !entry.starts_with('#');
        }
        Ok(status)
    }
}
