//! Finds the helpers that the runner's settings load, and tells them from the code under test.

mod imports;
mod runner_settings;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use self::imports::{Modules, folder_and_name, kind, module_name};
pub(in crate::verify) use self::runner_settings::are_in as is_runner_settings;
use super::helpers::{mentioning_any, pattern};
use super::test_paths::is_test;
use crate::sys::{Git, Result};
use crate::verify::check_scripts::CheckScripts;
use crate::workspace::{Snapshots, outline};

/// How many imports away from the settings a helper is looked for.
const MAX_IMPORT_DEPTH: usize = 6;
const MAX_FILES_LOOKED_UP: usize = 50;
const MAX_FILES_READ: usize = 2000;
const MAX_NAMES_LOOKED_UP: usize = 50;
/// Nothing imports where a program starts, so a set-up file that starts it may be its only user.
const ENTRY_POINTS: [&str; 11] = [
    "index",
    "__init__",
    "main",
    "app",
    "application",
    "server",
    "api",
    "cli",
    "wsgi",
    "asgi",
    "environment",
];

static USES_RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?-u:\b)(?:(?:vi|jest|expect|sinon|chai|pytest|RSpec)\.[a-z]|(?:before|after)(?:Each|All)\(|mochaHooks|def pytest_|PHPUnit\\)|["'](?:vitest|@jest/globals|bun:test|node:test|chai|sinon)["']"#,
    )
});
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^(?:(?:(?:export|default|async|final|abstract) )*(?:def|class|module|function|interface|trait) |export (?:const|let) |(?:module\.)?exports\.)([0-9A-Za-z_]+)",
    )
});

/// Those of `changed` that are such helpers: by the settings before the work, and for a new file by those after it.
pub(super) fn among(
    snapshots: &Snapshots,
    [from, to]: [&str; 2],
    changed: &[&str],
    own: &CheckScripts,
) -> Result<BTreeSet<String>> {
    let Some(git) = &snapshots.git else { return Ok(BTreeSet::new()) };
    if changed.is_empty() {
        return Ok(BTreeSet::new());
    }
    let before = Tree::list(snapshots, git, from, own)?;
    let (old, new): (Vec<_>, Vec<_>) = changed.iter().partition(|path| before.paths.contains(**path));
    let mut helpers = before.helpers_among(&old, to)?;
    if !new.is_empty() {
        helpers.extend(Tree::list(snapshots, git, to, own)?.helpers_among(&new, to)?);
    }
    Ok(helpers)
}

/// What the settings load, and what that loads in turn.
#[derive(Default)]
struct Loaded {
    /// By the settings themselves.
    named: BTreeSet<String>,
    importers: BTreeMap<String, BTreeSet<String>>,
}

impl Loaded {
    /// Those of `files` that are loaded, and the files through which they are.
    fn leading_to<'a>(&'a self, files: &[&'a str]) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        let mut pending = files.to_vec();
        while let Some(file) = pending.pop() {
            let is_loaded = self.named.contains(file) || self.importers.contains_key(file);
            if is_loaded && found.insert(file) {
                pending.extend(self.importers.get(file).into_iter().flatten().map(String::as_str));
            }
        }
        found
    }
}

struct Tree<'a> {
    snapshots: &'a Snapshots,
    git: &'a Git,
    id: &'a str,
    own: &'a CheckScripts,
    paths: BTreeSet<String>,
}

impl<'a> Tree<'a> {
    fn list(snapshots: &'a Snapshots, git: &'a Git, id: &'a str, own: &'a CheckScripts) -> Result<Self> {
        let mut paths = git.fields(&["ls-tree", "-r", "-z", "--name-only", id])?;
        paths.retain(|path| !path.contains("node_modules/"));
        Ok(Self { snapshots, git, id, own, paths: paths.into_iter().collect() })
    }

    fn read(&self, mut paths: Vec<String>) -> Result<Vec<(String, String)>> {
        paths.truncate(MAX_FILES_READ);
        let texts = self.snapshots.read(self.id, &paths)?;
        Ok(paths.into_iter().zip(texts).collect())
    }

    fn helpers_among(&self, changed: &[&str], latest_tree: &str) -> Result<BTreeSet<String>> {
        let modules = Modules::new(&self.paths);
        let loaded = self.loaded(&modules)?;
        let mut undecided = loaded.leading_to(changed);
        let mut helpers = BTreeSet::new();
        let mut users = BTreeMap::new();
        // A file is a helper once all its users are, so each pass may bring in more.
        loop {
            let known = helpers.len();
            for &file in &undecided {
                let is_named = loaded.named.contains(file);
                let mut importers = loaded.importers.get(file).into_iter().flatten();
                if !is_named && !importers.any(|importer| helpers.contains(importer.as_str())) {
                    continue;
                }
                if !is_test(file) && !users.contains_key(file) && users.len() < MAX_FILES_LOOKED_UP {
                    users.insert(file, self.users(file, is_named, &modules, latest_tree)?);
                }
                let is_helper = match users.get(file) {
                    Some(Users::Files(files)) => files.iter().all(|user| helpers.contains(user.as_str())),
                    Some(Users::Product) => false,
                    None => is_named || is_test(file),
                };
                if is_helper {
                    helpers.insert(file);
                }
            }
            if helpers.len() == known {
                break;
            }
            undecided.retain(|file| !helpers.contains(file));
        }
        Ok(changed.iter().filter(|file| helpers.contains(**file)).map(|file| (*file).to_owned()).collect())
    }

    fn loaded(&self, modules: &Modules) -> Result<Loaded> {
        let mut loaded = Loaded::default();
        let settings = self.paths.iter().filter(|path| runner_settings::are_in(path, self.own));
        for (path, text) in self.read(settings.cloned().collect())? {
            for reference in runner_settings::references(&path, &text, self.own) {
                loaded.named.extend(modules.resolve(&path, &reference).into_iter().map(str::to_owned));
            }
        }
        for (folder, command) in &self.own.commands {
            // As if the line stood in a file of that folder.
            let place = format!("{folder}/check");
            for reference in runner_settings::flags(command) {
                loaded.named.extend(
                    modules.resolve(place.trim_start_matches('/'), &reference).into_iter().map(str::to_owned),
                );
            }
        }
        let mut seen = loaded.named.clone();
        let mut unread: Vec<_> = seen.iter().cloned().collect();
        for _ in 0..MAX_IMPORT_DEPTH {
            for (path, text) in self.read(std::mem::take(&mut unread))? {
                let mut references = imports::references(&path, &text);
                references.extend(runner_settings::pytest_plugins(&text));
                for file in references.iter().flat_map(|reference| modules.resolve(&path, reference)) {
                    loaded.importers.entry(file.to_owned()).or_default().insert(path.clone());
                    if seen.insert(file.to_owned()) {
                        unread.push(file.to_owned());
                    }
                }
            }
        }
        Ok(loaded)
    }

    fn users(&self, file: &str, is_named: bool, modules: &Modules, latest_tree: &str) -> Result<Users> {
        let path = [file.to_owned()];
        let text = self.snapshots.read(self.id, &path)?.concat();
        let latest = self.snapshots.read(latest_tree, &path)?.concat();
        let uses_runner = USES_RUNNER.is_match(&text) || USES_RUNNER.is_match(&latest);
        let name = module_name(file);
        let stem = folder_and_name(file).1.split('.').next().unwrap_or_default();
        let is_entry_point = stem == "autoload" || !is_named && ENTRY_POINTS.contains(&stem);
        if is_entry_point && !uses_runner || self.has_test_named_after(name) {
            return Ok(Users::Product);
        }

        let mut mentions = mentioning_any(self.git, self.id, &[name])?;
        mentions.retain(|user| user != file && (outline::is_source(user) || is_manifest(user)));
        let mut users = BTreeSet::new();
        for (user, text) in self.read(mentions)? {
            if is_manifest(&user) {
                if !uses_runner && publishes(&user, &text, file, modules) {
                    return Ok(Users::Product);
                }
            } else if imports::references(&user, &text)
                .iter()
                .any(|it| modules.resolve(&user, it).contains(&file))
            {
                users.insert(user);
            }
        }
        // Ruby and PHP use what is loaded with no import, and an alias or a fixture hides one.
        if !uses_runner {
            let is_global = ["rb", "php"].contains(&kind(file));
            let defined = DEFINITION.captures_iter(&text).filter_map(|found| Some(found.get(1)?.as_str()));
            let names: Vec<_> = defined.take(MAX_NAMES_LOOKED_UP).collect();
            if is_global || !is_named {
                let mut mentions = mentioning_any(self.git, self.id, &names)?;
                mentions
                    .retain(|user| user != file && outline::is_source(user) && (is_global || is_test(user)));
                users.extend(mentions);
            }
        }
        // Tests import from a set-up file too, but the code that they test does not call the runner.
        users.retain(|user| !(uses_runner && is_test(user)));
        users.retain(|user| {
            user.ends_with("conftest.py") && !is_named || !runner_settings::are_in(user, self.own)
        });
        Ok(Users::Files(users))
    }

    fn has_test_named_after(&self, name: &str) -> bool {
        let forms =
            ["test_*", "*_test", "*_spec", "*.test", "*.spec", "*Test"].map(|form| form.replace('*', name));
        self.paths.iter().any(|path| forms.iter().any(|form| form == module_name(path)))
    }
}

/// Who relies on a loaded file.
enum Users {
    /// It is code under test, whichever files load it.
    Product,
    Files(BTreeSet<String>),
}

fn is_manifest(path: &str) -> bool {
    ["package.json", "composer.json"].contains(&folder_and_name(path).1)
}

/// Whether a package offers the file to its users.
fn publishes(manifest: &str, text: &str, file: &str, modules: &Modules) -> bool {
    let package: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let offered =
        ["main", "module", "exports", "bin", "autoload"].map(|key| package[key].to_string()).concat();
    let mut paths = offered.split('"').map(|path| imports::Reference::Path(path.to_owned()));
    paths.any(|path| modules.resolve(manifest, &path).contains(&file))
}

#[cfg(test)]
mod tests;
