//! Tells an edit inside an installed package from an installer's work.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::untracked::is_installation;
use crate::sys::{Env, Git, Result, fs, shell};

/// What npm, pnpm and Yarn rewrite whenever they install.
const NODE_RECORDS: [&str; 4] = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];

/// The files in the checkout's installations and the active virtual environment that were edited by hand within `time`.
pub(crate) fn edited_packages(
    env: &Env,
    git: &Git,
    ignored: &[String],
    time: &Range<SystemTime>,
) -> Result<Vec<PathBuf>> {
    let mut dirs: Vec<_> =
        ignored.iter().map(|path| git.path(path)).filter(|dir| is_installation(dir)).collect();
    dirs.extend(env.path_var("VIRTUAL_ENV").filter(|venv| !venv.starts_with(git.dir())));
    // The time of modification, since linking a file from a shared store changes its other one.
    let is_new = |path: &Path| {
        path.symlink_metadata().and_then(|file| file.modified()).is_ok_and(|at| time.contains(&at))
    };
    let is_cache =
        |name: &str| name == "__pycache__" || (name.starts_with('.') && name != ".bin" && name != ".pnpm");
    let walk = |dir: &PathBuf| {
        let entries = walkdir::WalkDir::new(dir).into_iter();
        entries
            .filter_entry(move |entry| entry.depth() == 0 || !is_cache(&entry.file_name().to_string_lossy()))
            .flatten()
    };
    let mut files: Vec<_> = dirs
        .iter()
        .flat_map(walk)
        .filter(|entry| !entry.file_type().is_dir() && is_new(entry.path()))
        .map(walkdir::DirEntry::into_path)
        .collect();

    let mut installed_by_pip = HashSet::new();
    for record in files.iter().filter(|file| file.ends_with("RECORD")) {
        let packages = record.ancestors().nth(2).unwrap_or(record);
        let listed = fs::read_text(record)?.unwrap_or_default();
        installed_by_pip.extend(
            listed
                .lines()
                .filter_map(|line| line.split(',').next())
                .map(|path| shell::resolve(packages, path)),
        );
    }
    let npm_has_run = dirs.iter().any(|dir| NODE_RECORDS.iter().any(|record| is_new(&dir.join(record))));
    let is_in_new_package = |file: &Path| {
        let mut packages = file.ancestors().take_while(|dir| !dir.ends_with("node_modules"));
        npm_has_run
            && packages
                .any(|dir| dir.ends_with(".bin") || dir.is_symlink() || is_new(&dir.join("package.json")))
    };
    let is_in_new_venv =
        |file: &Path| dirs.iter().any(|dir| file.starts_with(dir) && is_new(&dir.join("pyvenv.cfg")));
    files
        .retain(|file| !installed_by_pip.contains(file) && !is_in_new_package(file) && !is_in_new_venv(file));
    crate::ecosystems::table::drop_installed(&mut files);
    Ok(files)
}
