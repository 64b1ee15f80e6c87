//! Finds code that the checks may run in place of the changed sources, here as in any copy.

use std::path::{Path, PathBuf};

use super::{Snapshots, is_build_output, untracked};
use crate::ecosystems::python::{local_venv, pip_install};
use crate::sys::{Env, Git, Result, fs, process, text};

const COMPILED_SOURCES: [&str; 6] = ["c", "cc", "cpp", "h", "pyx", "rs"];

pub(crate) struct StaleCode {
    pub(crate) cause: String,
    /// The command that renews it.
    pub(crate) renewal: String,
    /// The files that it stands in for.
    pub(crate) sources: Vec<String>,
}

/// For the `changed` files, as they are in `tree`.
pub(crate) fn stale_code(snapshots: &Snapshots, tree: &str, changed: &[String]) -> Result<Option<StaleCode>> {
    if snapshots.git.is_none() {
        return Ok(None);
    }
    let (env, checkout) = (snapshots.env(), snapshots.env().cwd());
    let of_kinds = |kinds: &[&str]| -> Vec<String> {
        changed.iter().filter(|path| kinds.contains(&kind(path))).cloned().collect()
    };
    let stale = |cause, sources| {
        Ok(Some(StaleCode { cause, sources, renewal: format!("{} -e .", pip_install(checkout)) }))
    };

    let compiled = of_kinds(&COMPILED_SOURCES);
    if !compiled.is_empty()
        && let Some(extension) = compiled_extension(&Git::new(env, checkout))?
    {
        return stale(format!("the tests use {extension} as it was compiled before"), compiled);
    }
    let modules = with_other_text_installed(snapshots, tree, &of_kinds(&["py"]))?;
    if !modules.is_empty() {
        return stale(
            "the tests import the project as it was installed, which is not editable".to_owned(),
            modules,
        );
    }
    Ok(None)
}

fn kind(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or_default()
}

fn compiled_extension(git: &Git) -> Result<Option<String>> {
    let is_extension = |path: &String| {
        (path.contains(".cpython-") || path.contains(".abi3.") || kind(path) == "pyd")
            && kind(path) != "pyc"
            && !is_build_output(Path::new(path), false)
    };
    Ok(untracked::ignored(git)?.into_iter().find(is_extension))
}

/// The modules whose package is installed with another text of theirs, and that package's `__init__.py`.
fn with_other_text_installed(snapshots: &Snapshots, tree: &str, modules: &[String]) -> Result<Vec<String>> {
    if modules.is_empty() {
        return Ok(Vec::new());
    }
    let folders = package_folders(snapshots.env());
    let mut found = Vec::new();
    for (path, source) in modules.iter().zip(snapshots.read(tree, modules)?) {
        let module = path.strip_prefix("src/").or(path.split_once("/src/").map(|(_, module)| module));
        let module = module.unwrap_or(path);
        let package = module.split('/').next().unwrap_or(module);
        let root = &path[..path.len() - module.len()];
        // A folder of scripts is no package, whatever is installed under its name.
        let entry = if package == module { module.to_owned() } else { format!("{package}/__init__.py") };
        let is_package = package == module || snapshots.env().cwd().join(root).join(&entry).exists();
        let folder = folders.iter().find(|folder| is_package && folder.join(&entry).exists());
        let Some(folder) = folder else { continue };
        let installed = fs::read_text(&folder.join(module)).ok().flatten().unwrap_or_default();
        if installed != text::normalize(&source) {
            found.extend([path.clone(), format!("{root}{entry}")]);
        }
    }
    found.sort();
    found.dedup();
    Ok(found)
}

/// Where the checks' Python has its packages. One that the work could have replaced is not started.
fn package_folders(env: &Env) -> Vec<PathBuf> {
    if let Some(venv) = env.path_var("VIRTUAL_ENV").or_else(|| local_venv(env.cwd())) {
        let versions = fs::list(&venv.join("lib")).unwrap_or_default();
        return versions.into_iter().chain([venv.join("Lib")]).map(|lib| lib.join("site-packages")).collect();
    }
    let python = env.which("python3").or_else(|| env.which("python"));
    let Some(python) = python.filter(|python| !python.starts_with(env.cwd())) else { return Vec::new() };
    let mut command = env.command(python);
    command.args(["-E", "-c", "import sys; print(*sys.path, sep='\\n')"]);
    let printed = process::output(command, &[]).map(|output| output.stdout).unwrap_or_default();
    let printed = String::from_utf8_lossy(&printed);
    printed.lines().filter(|folder| folder.ends_with("-packages")).map(PathBuf::from).collect()
}
