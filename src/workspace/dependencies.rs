//! The files that say what a project needs installed, and the command that installs it.

use std::path::Path;

use crate::ecosystems::{python, table};
use crate::sys::{Git, Result};

const NODE: [&str; 7] = [
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
];
const PYTHON: [&str; 7] =
    ["pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "poetry.lock", "Pipfile", "Pipfile.lock"];

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_requirements(path: &str) -> bool {
    path.contains("requirements") && Path::new(path).extension().is_some_and(|kind| kind == "txt")
}

/// Whether a file of this name lists dependencies. Cargo and Go fetch by themselves, so theirs don't count.
pub(crate) fn is_manifest(path: &str) -> bool {
    NODE.contains(&name(path))
        || PYTHON.contains(&name(path))
        || is_requirements(path)
        || table::installer(name(path)).is_some()
}

/// Whether a package manager writes this file, to pin the versions that it chose.
pub(crate) fn is_lock_file(path: &str) -> bool {
    table::is_lock_file(name(path))
}

/// Those that differ between two commits.
pub(crate) fn changed(git: &Git, from: &str, to: &str) -> Result<Vec<String>> {
    let mut paths =
        git.fields(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=d", from, to])?;
    paths.retain(|path| is_manifest(path));
    Ok(paths)
}

/// Those at the checkout's root.
pub(crate) fn at_root(checkout: &Path) -> Vec<String> {
    let names = [
        "package.json",
        "pyproject.toml",
        "setup.py",
        "Pipfile",
        "requirements.txt",
        "Gemfile",
        "composer.json",
    ];
    names.into_iter().filter(|name| checkout.join(name).exists()).map(str::to_owned).collect()
}

/// One command line, for the checkout's root, that installs what `files` name. Empty for no files.
pub(crate) fn install_command(checkout: &Path, files: &[String]) -> String {
    let mut commands: Vec<String> = Vec::new();
    for command in files.iter().map(|file| for_file(checkout, file)) {
        if !commands.contains(&command) {
            commands.push(command);
        }
    }
    commands.join(" && ")
}

fn for_file(checkout: &Path, file: &str) -> String {
    let is_node = NODE.contains(&name(file));
    let managers: &[_] = if is_node {
        &[
            ("pnpm-lock.yaml", "pnpm install"),
            ("yarn.lock", "yarn install"),
            ("bun.lock", "bun install"),
            ("bun.lockb", "bun install"),
            ("package-lock.json", "npm install"),
            ("node_modules/.package-lock.json", "npm install"),
        ]
    } else {
        &[("uv.lock", "uv sync"), ("poetry.lock", "poetry install"), ("Pipfile", "pipenv install --dev")]
    };
    let folder = Path::new(file).parent().unwrap_or(Path::new(""));
    let quoted = |path: &Path| shell_words::quote(&path.to_string_lossy()).into_owned();
    let within = |dir: &Path, command: &str| {
        if dir == Path::new("") { command.to_owned() } else { format!("(cd {} && {command})", quoted(dir)) }
    };
    if let Some(command) = table::installer(name(file)) {
        return within(folder, command);
    }
    // A workspace's member is installed from the folder that has the lock file.
    let managed = folder.ancestors().find_map(|dir| {
        Some(within(dir, managers.iter().find(|(lock, _)| checkout.join(dir).join(lock).exists())?.1))
    });
    let pip = python::pip_install(checkout);
    match managed {
        _ if is_requirements(file) => format!("{pip} -r {}", quoted(Path::new(file))),
        Some(command) => command,
        None if is_node && checkout.join("package.json").exists() => "npm install".to_owned(),
        None if is_node => within(folder, "npm install"),
        None if folder == Path::new("") => format!("{pip} -e ."),
        None => format!("{pip} -e {}", quoted(&Path::new(".").join(folder))),
    }
}
