//! Node: package scripts, its own runner, jest, vitest, mocha and TAP.

mod printed;
mod report;
mod scripts;
mod tools;
mod workspace;

use scripts::{run_script, script};

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::recipes;
use super::results::tap::Tap;
use super::user_settings::UserSettings;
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
    source_kinds: SOURCE_KINDS,
    lock_files: &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"],
    build_output: &["node_modules/", ".nyc_output/"],
    caches: &[
        Cache::new("corepack", "COREPACK_HOME", "%/node/corepack"),
        Cache::new("npm", "npm_config_cache", ".npm"),
        Cache::new("pnpm", "", ".local/share/pnpm/store"),
        Cache::new("yarn", "YARN_CACHE_FOLDER", "%/yarn"),
        Cache::new("yarn", "YARN_GLOBAL_FOLDER", ".yarn/berry"),
        Cache::new("pnpm", "", "%/pnpm"),
        Cache::new("pnpm", "", "Library/pnpm/store"),
        Cache::new("node-gyp", "", "%/node-gyp"),
        Cache::new("cypress", "CYPRESS_CACHE_FOLDER", "%/Cypress"),
    ],
    toolchains: &[
        ".local/share/fnm",
        ".local/share/pnpm",
        ".nvm",
        ".volta",
        ".fnm",
        ".nodenv",
        "Library/Application Support/fnm",
        "%/ms-playwright",
        "%/prisma",
        ".cache/puppeteer",
        ".cache/selenium",
    ],
    toolchain_vars: &[
        "NODE_PATH",
        "FNM_DIR",
        "NVM_DIR",
        "VOLTA_HOME",
        "PLAYWRIGHT_BROWSERS_PATH",
        "PUPPETEER_CACHE_DIR",
        "NODE_EXTRA_CA_CERTS",
    ],
    manifests: &["package.json", "pnpm-workspace.yaml"],
    user_settings: &[
        UserSettings::named_by("NPM_CONFIG_USERCONFIG", &[".npmrc"]),
        UserSettings::fixed(&[".yarnrc", ".yarnrc.yml"]),
    ],
    ..Ecosystem::EMPTY
};

const SOURCE_KINDS: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

pub(super) fn tests(folder: &Folder) -> Vec<String> {
    let Some(tests) = script(folder, "test").or_else(|| workspace::tests(folder)) else { return Vec::new() };
    let build = tests_built_packages(folder, &tests).then(|| run_script(folder, "build"));
    build.into_iter().chain([tests]).collect()
}

pub(super) fn is_source(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, kind)| SOURCE_KINDS.contains(&kind))
}

/// Whether a file is named as bun and deno expect a test to be.
pub(super) fn has_test_files(folder: &Folder) -> bool {
    folder.files().any(|file| {
        let last_word = file.rsplit(['/', '.', '_']).nth(1);
        is_source(&file) && matches!(last_word, Some("test" | "spec"))
    })
}

/// Whether the workspace's packages import one another's build output, which its tests don't renew.
fn tests_built_packages(folder: &Folder, command: &str) -> bool {
    let scripts = recipes::read("package.json", &folder.text("package.json"));
    let builds = |line: &str| ["build", "tsc", "turbo", "nx "].iter().any(|word| line.contains(word));
    let script_builds = |name: &str| scripts.get(name).is_some_and(|script| builds(script));
    if !workspace::is_root(folder)
        || !scripts.contains_key("build")
        || builds(command)
        || script_builds("test")
        || script_builds("pretest")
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
