//! Reads which files and modules a test runner's settings name.
//!
//! Every string in the runner's part of a file counts, whatever its key, except under the keys that select or map code.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::imports::{Reference, folder_and_name};
use crate::ecosystems;
use crate::sys::text;
use crate::verify::changes::helpers::pattern;
use crate::verify::check_scripts::CheckScripts;

const JS_RUNNERS: [&str; 9] =
    ["jest", "vitest", "mocha", "ava", "tap", "karma", "playwright", "cypress", "jasmine"];
/// A key with one of these in it names the code under test, or only filters files.
const SELECTING_KEYS: [&str; 14] = [
    "alias",
    "mapper",
    "coverage",
    "include",
    "exclude",
    "ignore",
    "entry",
    "input",
    "build",
    "watch",
    "deps",
    "external",
    "match",
    "preprocessors",
];
/// Deeper keys are not looked at.
const MAX_DEPTH: usize = 32;

/// A comment, a string or word with the sign that makes it a key, or punctuation.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"//[^\n]*|/\*(?s:.*?)\*/|(?:(?<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`)|(?<word>[0-9A-Za-z_$]+))(?<assigns>\s*[:=])?|\\.|[{}\[\](),;]"#,
    )
});
static LOADING_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:^|[\s"'=])(?<flag>-[rp]|--(?:require|import|preload|file|bootstrap|config|[a-z-]*(?:loader|[sS]etup[A-Za-z-]*|reporter)))[\s"',=\\]+(?<value>[^\s"',;\\\]-][^\s"',;\\\]]*)"#,
    )
});
static PYTEST_PLUGINS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\s*pytest_plugins\b[^=\n]*=\s*(\[[^\]]*|\([^)]*|.*)"));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"["']([^"'\n]+)["']"#));
static XML_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"=\s*["']([^"'\n]+\.php)["']"#));

#[derive(Clone, Copy)]
enum Format {
    /// JavaScript or JSON that is all the runner's.
    Script,
    Vite,
    PackageJson,
    Yaml,
    Bunfig,
    Pyproject,
    Conftest,
    Phpunit,
    /// Command lines, or options for one.
    Flags,
    Recipes,
}

fn format_of(path: &str, own: &CheckScripts) -> Option<Format> {
    let (_, name) = folder_and_name(path);
    let (tool, rest) = name.split_once('.').unwrap_or((name, ""));
    Some(match name {
        "package.json" => Format::PackageJson,
        "pyproject.toml" => Format::Pyproject,
        "bunfig.toml" => Format::Bunfig,
        "conftest.py" => Format::Conftest,
        ".mocharc.yml" | ".mocharc.yaml" | ".taprc" => Format::Yaml,
        "jasmine.json" => Format::Script,
        ".rspec" | "mocha.opts" | "pytest.ini" | ".pytest.ini" | "pytest.toml" | "tox.ini" | "setup.cfg" => {
            Format::Flags
        }
        _ if name.starts_with(".mocharc.") => Format::Script,
        _ if tool == "phpunit" && rest.contains("xml") => Format::Phpunit,
        _ if name.starts_with("vite.config.") => Format::Vite,
        _ if JS_RUNNERS.contains(&tool) && rest.contains('.') => Format::Script,
        _ if own.scripts.contains(path) => Format::Flags,
        _ if own.recipes.iter().any(|(file, _)| file == path) => Format::Recipes,
        _ => return None,
    })
}

pub(in crate::verify) fn are_in(path: &str, own: &CheckScripts) -> bool {
    format_of(path, own).is_some()
}

/// What the runner may load because of this file.
pub(super) fn references(path: &str, saved: &str, own: &CheckScripts) -> Vec<Reference> {
    let text = text::normalize(saved);
    let from_value =
        |value: Option<&Value>| value.map_or(Vec::new(), |value| strings(&value.to_string(), &[]));
    let from_toml = || toml::from_str::<Value>(&text).unwrap_or_default();
    match format_of(path, own) {
        None => Vec::new(),
        Some(Format::Script) => strings(&text, &[]),
        Some(Format::Vite) => strings(&text, &["test"]),
        Some(Format::PackageJson) => {
            let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
            let sections = JS_RUNNERS.iter().flat_map(|runner| from_value(manifest.get(runner)));
            sections.chain(in_recipes(path, &text, own)).collect()
        }
        Some(Format::Yaml) => from_value(serde_saphyr::from_str(&text).ok().as_ref()),
        Some(Format::Bunfig) => {
            let settings = from_toml();
            ["test", "preload"].iter().flat_map(|key| from_value(settings.get(key))).collect()
        }
        Some(Format::Pyproject) => flags(&from_toml()["tool"]["pytest"].to_string().replace("\\n", " ")),
        Some(Format::Conftest) => pytest_plugins(&text),
        Some(Format::Phpunit) => {
            XML_ATTRIBUTE.captures_iter(&text).map(|found| Reference::Path(found[1].to_owned())).collect()
        }
        Some(Format::Flags) => flags(&text),
        Some(Format::Recipes) => in_recipes(path, &text, own),
    }
}

pub(super) fn pytest_plugins(text: &str) -> Vec<Reference> {
    let mut modules = Vec::new();
    for list in PYTEST_PLUGINS.captures_iter(text) {
        modules.extend(QUOTED.captures_iter(&list[1]).map(|name| Reference::Python(name[1].to_owned())));
    }
    modules
}

/// In those that the checks run. A monorepo's tool runs each package's `test` without naming it.
fn in_recipes(path: &str, text: &str, own: &CheckScripts) -> Vec<Reference> {
    let mut recipes = ecosystems::recipes::read(folder_and_name(path).1, text);
    recipes
        .retain(|name, _| name.starts_with("test") || own.recipes.contains(&(path.to_owned(), name.clone())));
    recipes.values().flat_map(|recipe| flags(recipe)).collect()
}

pub(super) fn flags(text: &str) -> Vec<Reference> {
    let reference = |found: regex::Captures| match &found["flag"] {
        "-p" => Reference::Python(found["value"].to_owned()),
        _ => Reference::Path(found["value"].to_owned()),
    };
    LOADING_FLAG.captures_iter(text).map(reference).collect()
}

/// The string values of JavaScript or JSON that stand under all the keys in `within`.
fn strings(text: &str, within: &[&str]) -> Vec<Reference> {
    let mut found = Vec::new();
    // The latest key outside all brackets, and inside each open one.
    let mut keys = vec![String::new()];
    for token in TOKEN.captures_iter(text) {
        let string = token.name("string").map(|quoted| &quoted.as_str()[1..quoted.len() - 1]);
        let innermost = keys.len() - 1;
        if token.name("assigns").is_some() {
            keys[innermost] = string.unwrap_or_else(|| &token["word"]).to_lowercase();
        } else if let Some(string) = string {
            let outer = &keys[..keys.len().min(MAX_DEPTH)];
            let is_within = within.iter().all(|wanted| outer.iter().any(|key| key == wanted));
            if is_within && !outer.iter().any(|key| selects_code(key)) {
                found.push(Reference::Path(string.to_owned()));
                found.extend(flags(string));
            }
        } else {
            match &token[0] {
                "{" | "[" | "(" => keys.push(String::new()),
                "}" | "]" | ")" if innermost > 0 => keys.truncate(innermost),
                "," | ";" | "export" | "import" => keys[innermost].clear(),
                _ => {}
            }
        }
    }
    found
}

fn selects_code(key: &str) -> bool {
    ["files", "root", "rootdir", "roots"].contains(&key)
        || SELECTING_KEYS.iter().any(|word| key.contains(word))
}
