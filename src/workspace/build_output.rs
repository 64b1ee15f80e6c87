//! What running a project's tests leaves behind. It is nobody's work, even where no `.gitignore` says so.

use std::path::{Path, PathBuf};

use std::sync::LazyLock;

use crate::sys::{Env, Git, Globs, Project, Result, fs};

/// Only names that sources never have: `build/` or `src/target/` may be either.
const PATTERNS: &str = "\
__pycache__/
.pytest_cache/
.mypy_cache/
.ruff_cache/
.hypothesis/
.tox/
.venv/
/venv/
*.egg-info/
.coverage
node_modules/
.nyc_output/
.gradle/
**/build/classes/
**/build/test-results/
**/target/CACHEDIR.TAG
**/target/.rustc_info.json
**/target/.rustdoc_fingerprint.json
**/target/debug/
**/target/release/
**/target/doc/
**/target/classes/
**/target/test-classes/
**/target/maven-status/
**/target/surefire-reports/
**/bin/Debug/
**/obj/Debug/
";

/// Builds have these names, but so do some sources.
const USUAL_NAMES: [&str; 8] = ["target", "dist", "build", "out", "bin", "obj", "coverage", "vendor"];

/// `env`, in which git takes untracked build output for ignored. Tracked files and a `.gitignore`'s `!` still count.
///
/// The list is kept in `store`, with the user's own global one, since git reads only one such file.
pub(crate) fn ignoring_build_output(env: &Env, store: &Path) -> Result<Env> {
    let file = store.join("ignore");
    if !file.metadata().is_ok_and(|file| file.len() > 0) {
        let users = fs::read_text(&users_list(env)?).ok().flatten();
        fs::write(&file, format!("{PATTERNS}{}", users.unwrap_or_default()))?;
    }
    Ok(env.with_git_settings(&[("core.excludesFile", file)]))
}

/// Whether a path from the checkout's root is build output, or lies in it.
pub(crate) fn is_build_output(path: &Path, is_dir: bool) -> bool {
    static LIST: LazyLock<Globs> =
        LazyLock::new(|| Globs::new(&PATTERNS.lines().collect::<Vec<_>>()).expect("the patterns are valid"));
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
