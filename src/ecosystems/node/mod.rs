//! Node: package scripts, its own runner, jest, vitest, mocha and TAP.

mod printed;
mod report;
mod tools;

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::recipes;
use super::results::tap::Tap;
use crate::sys::{Git, Project, fs};

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests,
    build: |folder| script(folder, "build").into_iter().collect(),
    tools: tools::TOOLS,
    ask_for_reports: report::ask,
    readers: || {
        vec![Box::<Tap>::default(), Box::<printed::NodeSpec>::default(), Box::<printed::Printed>::default()]
    },
    read_reports: report::read,
    source_kinds: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
    runner_settings: &["bunfig.toml", "pnpm-workspace.yaml"],
    build_files: &[],
    lock_files: &[
        "package-lock.json",
        "npm-shrinkwrap.json",
        "pnpm-lock.yaml",
        "yarn.lock",
        "bun.lock",
        "deno.lock",
    ],
    build_output: &["node_modules/", ".nyc_output/"],
    caches: &[
        Cache::new("bun", "BUN_INSTALL_CACHE_DIR", ".bun/install/cache"),
        Cache::new("corepack", "COREPACK_HOME", "%/node/corepack"),
        Cache::new("deno", "DENO_DIR", "%/deno"),
        Cache::new("npm", "npm_config_cache", ".npm"),
        Cache::new("pnpm", "", ".local/share/pnpm/store"),
        Cache::new("yarn", "YARN_CACHE_FOLDER", "%/yarn"),
    ],
    toolchains: &[".bun", ".deno", ".local/share/fnm", ".local/share/pnpm", ".nvm", ".volta"],
    toolchain_vars: &["NODE_PATH"],
    ..Ecosystem::EMPTY
};

fn tests(folder: &Folder) -> Vec<String> {
    let build = tests_built_packages(folder).then(|| run_script(folder, "build"));
    build.into_iter().chain(script(folder, "test")).collect()
}

/// The command for a script that the package has.
fn script(folder: &Folder, name: &str) -> Option<String> {
    let script = folder.recipe("package.json", name)?;
    (!script.contains("no test specified")).then(|| run_script(folder, name))
}

fn run_script(folder: &Folder, script: &str) -> String {
    let locks =
        [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
    match locks.iter().find(|(lock, _)| folder.has(lock)) {
        None if script == "test" => "npm test".to_owned(),
        manager => format!("{} run {script}", manager.map_or("npm", |(_, manager)| manager)),
    }
}

/// Whether the workspace's packages import one another's build output, which its tests don't renew.
fn tests_built_packages(folder: &Folder) -> bool {
    let scripts = recipes::read("package.json", &folder.text("package.json"));
    let builds = |name: &str| {
        scripts
            .get(name)
            .is_some_and(|script| ["build", "tsc", "turbo", "nx "].iter().any(|word| script.contains(word)))
    };
    let is_workspace =
        folder.has("pnpm-workspace.yaml") || folder.text("package.json").contains("\"workspaces\"");
    if !is_workspace
        || !scripts.contains_key("build")
        || !scripts.contains_key("test")
        || builds("test")
        || builds("pretest")
    {
        return false;
    }
    let git = Git::new(folder.env, &Project::find(folder.dir).checkout);
    let manifests = git.fields(&["ls-files", "-z", "--", "*/package.json"]).unwrap_or_default();
    let entry = |manifest: &String| {
        let file = git.dir().join(manifest);
        let package: serde_json::Value = fs::read_json(&file).ok()??;
        let exported = [&package["exports"]["."], &package["exports"]]
            .into_iter()
            .flat_map(|to| [&to["import"], &to["default"], to]);
        let path =
            file.with_file_name(exported.chain([&package["main"]]).find_map(serde_json::Value::as_str)?);
        path.exists().then(|| format!("{}\0", path.display()))
    };
    let entries: String = manifests.iter().filter_map(entry).collect();
    git.run_with_input(&["check-ignore", "-z", "--stdin"], entries.as_bytes()).is_ok()
}
