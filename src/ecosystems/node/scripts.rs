//! A package's scripts, and the package manager that runs them.

use crate::ecosystems::folder::Folder;

/// The command for a script that the package has.
pub(super) fn script(folder: &Folder, name: &str) -> Option<String> {
    is_real(&folder.recipe("package.json", name)?).then(|| run_script(folder, name))
}

/// Not the one that `npm init` writes.
pub(super) fn is_real(script: &str) -> bool {
    !script.contains("no test specified")
}

pub(super) fn manager(folder: &Folder) -> &'static str {
    let signs = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
        ("pnpm-workspace.yaml", "pnpm"),
    ];
    signs.iter().find(|(file, _)| folder.has(file)).map_or("npm", |(_, manager)| manager)
}

pub(super) fn run_script(folder: &Folder, script: &str) -> String {
    match manager(folder) {
        "npm" if script == "test" => "npm test".to_owned(),
        manager => format!("{manager} run {script}"),
    }
}
