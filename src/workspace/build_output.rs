//! What running a project's tests leaves behind. It is nobody's work, even where no `.gitignore` says so.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::ecosystems::python::is_venv;
use crate::ecosystems::{cmake, table};
use crate::sys::{Env, Git, Globs, Project, Result, fs};

/// Build output only where they are virtual environments, which git can't tell.
const VENV_PATTERNS: &str = ".venv/\n/venv/\n";
const VENV_NAMES: [&str; 2] = [".venv", "venv"];
const LIST_WITHOUT_VENVS: &str = "ignore-without-venvs";

/// Builds have these names, but so do some sources.
const USUAL_NAMES: [&str; 8] = ["target", "dist", "build", "out", "bin", "obj", "coverage", "vendor"];

/// `env`, in which git takes untracked build output for ignored. Tracked files and a `.gitignore`'s `!` still count.
///
/// The list is kept in `store`, with the user's own global one, since git reads only one such file.
pub(crate) fn ignoring_build_output(env: &Env, store: &Path) -> Result<Env> {
    let file = store.join("ignore");
    let without_venvs = store.join(LIST_WITHOUT_VENVS);
    let is_written = |list: &Path| list.metadata().is_ok_and(|list| list.len() > 0);
    if !is_written(&file) || !is_written(&without_venvs) {
        let users = fs::read_text(&users_list(env)?).ok().flatten().unwrap_or_default();
        let patterns: String = table::build_output().flat_map(|line| [line, "\n"]).collect();
        fs::write(&file, format!("{VENV_PATTERNS}{patterns}{users}"))?;
        fs::write(&without_venvs, format!("{patterns}{users}"))?;
    }
    Ok(env.with_git_settings(&[("core.excludesFile", file)]))
}

/// `git`, for which a folder is no longer ignored just for being named like a virtual environment.
pub(super) fn showing_venv_folders(git: &Git, store: &Path) -> Git {
    git.clone().with_settings(&[("core.excludesFile", store.join(LIST_WITHOUT_VENVS))])
}

/// Flags that spare `git ls-files` a walk through the virtual environments at the root.
pub(super) fn venv_exclusions(git: &Git) -> Vec<String> {
    VENV_NAMES
        .iter()
        .filter(|name| is_venv(&git.path(name)))
        .map(|name| format!("--exclude=/{name}/"))
        .collect()
}

pub(super) fn is_in_venv(git: &Git, path: &str) -> bool {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.any(|dir| is_named_like_venv(Path::new(dir)) && is_venv(&git.path(dir)))
}

/// A build folder of `CMake` may have any name.
pub(super) fn is_in_build_folder(git: &Git, path: &str) -> bool {
    path.match_indices('/').any(|(end, _)| cmake::is_build_folder(&git.path(&path[..end])))
}

fn is_named_like_venv(dir: &Path) -> bool {
    VENV_NAMES.iter().any(|name| dir.ends_with(name))
}

/// Whether a path from the checkout's root is named like build output, or lies in it.
pub(crate) fn is_build_output(path: &Path, is_dir: bool) -> bool {
    static LIST: LazyLock<Globs> = LazyLock::new(|| {
        let patterns: Vec<_> = VENV_PATTERNS.lines().chain(table::build_output()).collect();
        Globs::new(&patterns).expect("the patterns are valid")
    });
    LIST.matches_as(path, is_dir)
}

/// Whether a folder of this name is the work of tools where git does not track it.
pub(crate) fn may_be_built(name: &str) -> bool {
    name.starts_with('.') || USUAL_NAMES.contains(&name) || is_build_output(Path::new(name), true)
}

fn users_list(env: &Env) -> Result<PathBuf> {
    let checkout = Project::find(env.cwd()).checkout;
    let named = Git::new(env, &checkout).run(&["config", "--path", "--default=", "core.excludesFile"])?;
    if !named.is_empty() {
        return Ok(checkout.join(named));
    }
    let config = env.path_var("XDG_CONFIG_HOME").unwrap_or_else(|| env.home().join(".config"));
    Ok(config.join("git/ignore"))
}
