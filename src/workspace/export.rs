//! The files of a commit in a folder, for an agent that only reads. It has nothing installed, and no secrets.

use std::path::{Path, PathBuf};

use crate::sys::{Git, Result, fs};

pub(crate) struct Export {
    files: PathBuf,
    git: Git,
}

impl Export {
    /// Replaces whatever is in `room`. `users` runs in the repository that has the commits.
    pub(crate) fn create(room: &Path, users: &Git) -> Result<Self> {
        fs::remove_dir_by_force(room)?;
        fs::create_private_dir(room)?;
        let files = room.join(users.dir().file_name().unwrap_or("project".as_ref()));
        fs::create_dir(&files)?;
        let git = users
            .clone()
            .with_index(room.join(".index"))
            .with_var("GIT_LFS_SKIP_SMUDGE", "1")
            .with_settings(&[("core.fsmonitor", "false"), ("core.splitIndex", "false")]);
        Ok(Self { files, git })
    }

    /// Writes only the files that differ from the last commit's, and gives their folder.
    pub(crate) fn show(&self, commit: &str) -> Result<&Path> {
        let work_tree = format!("--work-tree={}", self.files.display());
        self.git.run(&[&work_tree, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit])?;
        Ok(&self.files)
    }
}
