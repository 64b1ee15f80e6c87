//! Writes the files of a commit into a plain folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::sys::{Git, Result, fs, git_path};

/// For an agent that only reads. It has nothing installed, and no secrets.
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

/// Writes those of `paths` that `tree` has into `folder`, and returns them. `index` is a file for git to use.
pub(super) fn write_files(
    git: &Git,
    index: &Path,
    tree: &str,
    paths: &[String],
    folder: &Path,
) -> Result<Vec<String>> {
    let git = git.with_scratch_index(index.to_owned());
    git.run(&["read-tree", tree])?;
    let wanted = BTreeSet::from_iter(paths);
    let mut present = git.fields(&["ls-files", "-z"])?;
    present.retain(|path| wanted.contains(path));
    let prefix = format!("--prefix={}/", git_path::from_path(folder));
    let checkout = ["checkout-index", "--force", &prefix, "-z", "--stdin"];
    git.run_with_input(&checkout, &git_path::encode(&present.join("\0")))?;
    Ok(present)
}
