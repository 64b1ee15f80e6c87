//! Reads what a JavaScript, Python, Ruby or PHP file loads, and finds those files in a tree.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;

use crate::verify::changes::helpers::pattern;

const JS_KINDS: [&str; 8] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

static QUOTED_IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?-u:\b)(?:from|import|require|require_relative|require_once|include|include_once|load)[\s(]*(?:__DIR__\s*\.\s*)?["']([^"'\n]+)["']"#,
    )
});
static PYTHON_IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[ \t]*(?:from +(?<package>\S+) +)?import +(?:\((?<list>[^)]*)|(?<line>[^#\n]*))")
});

#[derive(Debug)]
pub(super) enum Reference {
    /// With or without its extension.
    Path(String),
    /// A dotted module.
    Python(String),
}

pub(super) fn folder_and_name(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(super) fn kind(path: &str) -> &str {
    folder_and_name(path).1.rsplit_once('.').map_or("", |(_, kind)| kind)
}

fn is_loadable(path: &str) -> bool {
    JS_KINDS.contains(&kind(path)) || ["py", "rb", "php", "json"].contains(&kind(path))
}

fn without_kind(path: &str) -> &str {
    if is_loadable(path) { &path[..path.len() - kind(path).len() - 1] } else { path }
}

/// The path that a file is imported by: without its extension, and for an index its folder.
fn module_path(path: &str) -> &str {
    let stem = without_kind(path);
    stem.strip_suffix("/index").or(stem.strip_suffix("/__init__")).unwrap_or(stem)
}

/// The word that any import of the file holds.
pub(super) fn module_name(path: &str) -> &str {
    folder_and_name(module_path(path)).1
}

pub(super) fn references(path: &str, text: &str) -> Vec<Reference> {
    if kind(path) != "py" {
        return QUOTED_IMPORT.captures_iter(text).map(|found| Reference::Path(found[1].to_owned())).collect();
    }
    let mut modules = Vec::new();
    for found in PYTHON_IMPORT.captures_iter(text) {
        let package = found.name("package").map_or("", |package| package.as_str());
        let dot = if package.is_empty() || package.ends_with('.') { "" } else { "." };
        let names = found.name("list").or(found.name("line")).map_or("", |names| names.as_str());
        let names = names.split(',').filter_map(|name| name.split_whitespace().next());
        modules.extend(names.map(|name| Reference::Python(format!("{package}{dot}{name}"))));
        modules.push(Reference::Python(package.to_owned()));
    }
    modules
}

/// The files of a tree that can be loaded.
pub(super) struct Modules<'a> {
    paths: &'a BTreeSet<String>,
    /// By every ending of the paths that they are imported by: `a/b.js` is under `a/b` and `b`.
    by_ending: HashMap<&'a str, Vec<&'a str>>,
    by_path: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Modules<'a> {
    pub(super) fn new(paths: &'a BTreeSet<String>) -> Self {
        let mut modules = Self { paths, by_ending: HashMap::new(), by_path: HashMap::new() };
        for path in paths.iter().filter(|path| is_loadable(path)) {
            for import in BTreeSet::from([without_kind(path), module_path(path)]) {
                modules.by_path.entry(import).or_default().push(path);
                modules.by_ending.entry(import).or_default().push(path);
                for (slash, _) in import.match_indices('/') {
                    modules.by_ending.entry(&import[slash + 1..]).or_default().push(path);
                }
            }
        }
        modules
    }

    /// The files that a reference in the file `from` may mean.
    pub(super) fn resolve(&self, from: &str, reference: &Reference) -> Vec<&'a str> {
        match reference {
            Reference::Path(path) => self.resolve_path(from, path),
            Reference::Python(module) => self.resolve_python(from, module),
        }
    }

    fn resolve_path(&self, from: &str, written: &str) -> Vec<&'a str> {
        let (folder, name) = folder_and_name(from);
        // What stands for a root: `<rootDir>/`, `${__dirname}/`, `$PWD/`, `@/` or `~/`.
        let path = match written.split_once('/') {
            Some((root, rest)) if root.starts_with(['<', '$']) || ["@", "~"].contains(&root) => rest,
            _ => written,
        };
        let beside = join(folder, path);
        if let Some(exact) = self.paths.get(&beside).filter(|exact| is_loadable(exact)) {
            return vec![exact];
        }
        // TypeScript's `a.ts` is imported as `a.js`.
        if let Some(files) = self.by_path.get(without_kind(&beside)) {
            return files.clone();
        }
        if path.starts_with('.') {
            return Vec::new();
        }
        // The root or the load path is set elsewhere. In JavaScript, a bare word is a package.
        let mut files = self.by_ending.get(without_kind(path)).cloned().unwrap_or_default();
        if name == ".rspec" || kind(from) == "rb" {
            files.retain(|file| kind(file) == "rb");
        } else if !written.contains('/') {
            files.clear();
        }
        nearest(folder, files)
    }

    fn resolve_python(&self, from: &str, module: &str) -> Vec<&'a str> {
        let (folder, _) = folder_and_name(from);
        let name = module.trim_start_matches('.');
        let dots = module.len() - name.len();
        let path = name.replace('.', "/");
        let found = if dots == 0 {
            self.by_ending.get(path.as_str())
        } else {
            self.by_path.get(join(folder, &("../".repeat(dots - 1) + &path)).as_str())
        };
        // `import json` does not mean `package/json.py`.
        let starts_at_root = |file: &str| {
            let root = module_path(file).strip_suffix(&path).unwrap_or_default();
            dots > 0 || root.is_empty() || !self.paths.contains(&format!("{root}__init__.py"))
        };
        let files = found.into_iter().flatten().copied();
        nearest(folder, files.filter(|file| kind(file) == "py" && starts_at_root(file)).collect())
    }
}

/// Those that share the most folders with `folder`, since a monorepo's packages repeat names.
fn nearest<'a>(folder: &str, mut files: Vec<&'a str>) -> Vec<&'a str> {
    let shared = |file: &str| folder.split('/').zip(file.split('/')).take_while(|(a, b)| a == b).count();
    let most = files.iter().map(|file| shared(file)).max();
    files.retain(|file| Some(shared(file)) == most);
    files
}

fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().saturating_sub(1)),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
