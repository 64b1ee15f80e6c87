use std::path::{Path, PathBuf};

use super::{Result, fs};

/// In a true copy, the file that names the main checkout.
const ORIGIN: &str = ".git/omghc-origin";

/// Where a directory's project is. Found without starting git, because every hook asks.
#[derive(Debug, Clone)]
pub(crate) struct Project {
    /// The main checkout's root, the same from a subfolder, a linked worktree or a true copy.
    pub(crate) root: PathBuf,
    /// The root of the worktree that the directory is in.
    pub(crate) checkout: PathBuf,
    pub(crate) is_git: bool,
}

impl Project {
    pub(crate) fn find(dir: &Path) -> Self {
        let dir = dunce::canonicalize(dir).unwrap_or_else(|_| dir.to_owned());
        let is_checkout = |dir: &&Path| dir.join(".git").is_file() || dir.join(".git/HEAD").exists();
        match dir.ancestors().find(is_checkout) {
            Some(checkout) => Self {
                root: main_checkout(checkout).unwrap_or_else(|| checkout.to_owned()),
                checkout: checkout.to_owned(),
                is_git: true,
            },
            None => Self { root: dir.clone(), checkout: dir, is_git: false },
        }
    }

    /// The checkout's own folder of git's, which a linked worktree or a submodule has elsewhere.
    pub(crate) fn git_dir(checkout: &Path) -> Option<PathBuf> {
        let dot_git = checkout.join(".git");
        if dot_git.join("HEAD").exists() {
            return Some(dot_git);
        }
        let link = std::fs::read_to_string(dot_git).ok()?;
        Some(checkout.join(link.strip_prefix("gitdir:")?.trim())).filter(|dir| dir.is_dir())
    }

    /// Makes the repository at `copy` count as one more checkout of this project.
    pub(crate) fn adopt_copy(&self, copy: &Path) -> Result<()> {
        fs::write(&copy.join(ORIGIN), self.root.to_string_lossy().as_bytes())
    }

    /// The main checkout that a true copy names, whether or not it is still there.
    pub(crate) fn origin(copy: &Path) -> Option<PathBuf> {
        std::fs::read_to_string(copy.join(ORIGIN)).ok().map(PathBuf::from)
    }

    pub(crate) fn is_copy(&self) -> bool {
        self.checkout.join(ORIGIN).exists()
    }

    /// `.omghc/`, which may not exist.
    pub(crate) fn dir(&self) -> PathBuf {
        self.root.join(".omghc")
    }

    /// `.omghc/state/`, which may not exist. Call [`Self::runtime_dir`] before writing there.
    pub(crate) fn state_dir(&self) -> PathBuf {
        self.dir().join("state")
    }

    /// Creates `.omghc/NAME/` for files that never show in `git status`.
    pub(crate) fn runtime_dir(&self, name: &str) -> Result<PathBuf> {
        let dir = self.dir().join(name);
        let ignore = dir.join(".gitignore");
        if !ignore.exists() {
            fs::write(&ignore, "*\n")?;
        }
        fs::make_private(&dir);
        Ok(dir)
    }
}

/// `None` unless `checkout` is a true copy, or a linked worktree of a repository that has a main checkout.
fn main_checkout(checkout: &Path) -> Option<PathBuf> {
    if let Some(origin) = Project::origin(checkout) {
        return Some(origin).filter(|origin| origin.is_dir());
    }
    let git_dir = Project::git_dir(checkout)?;
    let common = std::fs::read_to_string(git_dir.join("commondir")).ok()?;
    let common = dunce::canonicalize(git_dir.join(common.trim())).ok()?;
    common.parent().filter(|_| common.ends_with(".git")).map(Path::to_owned)
}
