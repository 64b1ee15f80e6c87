//! The hooks of pre-commit, as the programs behind them. pre-commit itself is not run, since it installs.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::files::{self, items, strings};
use super::script::{operands, quote};
use super::step::{Scope, Step};

pub(super) const FILE: &str = ".pre-commit-config.yaml";
const MAX_PATHS: usize = 60;
const PYTHON: &str = "py pyi";
const SCRIPTS: &str = "js jsx ts tsx mjs cjs";
const ANY: &str = "*";

/// A hook's ids, its command, and the extensions of the files that it is given.
const HOOKS: &[(&str, &str, &str)] = &[
    ("ruff ruff-check", "ruff check --force-exclude", PYTHON),
    ("ruff-format", "ruff format --force-exclude", PYTHON),
    ("black black-jupyter", "black", PYTHON),
    ("isort", "isort", PYTHON),
    ("flake8", "flake8", PYTHON),
    ("pylint", "pylint", PYTHON),
    ("bandit", "bandit -r", PYTHON),
    ("pydocstyle", "pydocstyle", PYTHON),
    ("mypy", "mypy", PYTHON),
    ("pyright", "pyright", PYTHON),
    ("codespell", "codespell", ANY),
    ("typos", "typos --force-exclude", ANY),
    ("prettier", "prettier --ignore-unknown", ANY),
    ("eslint", "eslint", SCRIPTS),
    ("biome-check biome-ci", "biome check", ANY),
    ("shellcheck", "shellcheck", "sh bash"),
    ("shfmt", "shfmt", "sh bash"),
    ("yamllint", "yamllint", "yml yaml"),
    ("markdownlint markdownlint-fix", "markdownlint", "md"),
    ("clang-format", "clang-format", "c cc cpp cxx h hpp"),
    ("rubocop", "rubocop --force-exclusion", "rb"),
    ("go-fmt gofmt", "gofmt", "go"),
    ("actionlint", "actionlint", ""),
    ("golangci-lint golangci-lint-full", "golangci-lint run", ""),
    ("go-vet", "go vet ./...", ""),
    ("fmt", "cargo fmt", ""),
    ("clippy", "cargo clippy", ""),
];

pub(super) fn follow(scope: &Scope, words: &[String]) -> Option<Vec<Step>> {
    let positions = operands(words, &["--hook-stage", "--color", "--from-ref", "--to-ref", "-c", "--config"]);
    if words[*positions.get(1)?] != "run" {
        return None;
    }
    let wanted = positions.get(2).map(|at| words[*at].as_str());
    let root = scope.in_dir(scope.checkout);
    let config = match files::yaml(&root.dir.join(FILE)) {
        Ok(config) => config,
        Err(reason) => return Some(vec![root.unchecked(FILE, &reason)]),
    };
    let skipped = scope.values.get("SKIP").cloned().unwrap_or_default();
    let project_files = LazyCell::new(|| list_files(&root.dir));
    let mut steps = Vec::new();
    for hook in items(&config["repos"]).iter().flat_map(|repo| items(&repo["hooks"])) {
        let id = hook["id"].as_str().unwrap_or_default();
        let stages = strings(&hook["stages"]);
        let is_in_stage = stages.is_empty()
            || stages
                .iter()
                .any(|stage| ["commit", "pre-commit"].contains(&stage.as_str()) || words.contains(stage));
        if !is_in_stage
            || wanted.is_some_and(|wanted| wanted != id)
            || skipped.split(',').any(|skip| skip == id)
        {
            continue;
        }
        match command(&config, hook, || &project_files) {
            Ok(line) => steps.extend(root.follow(&line)),
            Err(reason) => steps.push(root.unchecked(&format!("pre-commit run {id}"), reason)),
        }
    }
    Some(root.named("", false, steps))
}

fn command<'a>(
    config: &Value,
    hook: &Value,
    project_files: impl Fn() -> &'a Vec<String>,
) -> Result<String, &'static str> {
    let id = hook["id"].as_str().unwrap_or_default();
    let known = HOOKS.iter().find(|(ids, ..)| ids.split(' ').any(|known| known == id));
    let entry = hook["entry"].as_str().or(known.map(|(_, command, _)| *command));
    let entry = entry.ok_or("only pre-commit can run it, by installing it")?.trim();
    if matches!(hook["language"].as_str(), Some("pygrep" | "fail" | "docker" | "docker_image")) {
        return Err("only pre-commit can run it");
    }
    let mut words = vec![entry.to_owned()];
    words.extend(strings(&hook["args"]).iter().map(|arg| quote(arg)));
    if id == "mypy" && hook["args"].is_null() && hook["entry"].is_null() {
        words.push("--ignore-missing-imports --scripts-are-modules".to_owned());
    }
    let by_entry =
        || HOOKS.iter().find(|(ids, ..)| entry.split(' ').any(|word| ids.split(' ').next() == Some(word)));
    let extensions = by_entry().or(known).map_or("", |(.., extensions)| *extensions);
    if hook["pass_filenames"] != false && !extensions.is_empty() {
        let takes_folders = !["shellcheck", "clang-format"].iter().any(|name| entry.contains(name));
        let paths = paths(config, hook, extensions, takes_folders, project_files())?;
        if paths.is_empty() {
            return Ok(String::new());
        }
        words.extend(paths.iter().map(|path| quote(path)));
    }
    Ok(words.join(" "))
}

fn list_files(root: &Path) -> Vec<String> {
    let walk = ignore::WalkBuilder::new(root)
        .hidden(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let found = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    found.take(200_000).map(|entry| files::relative(root, entry.path())).collect()
}

/// The files that the hook is given. A folder stands for its files if it has no other of their kind, so
/// that new files are checked too.
fn paths(
    config: &Value,
    hook: &Value,
    extensions: &str,
    takes_folders: bool,
    project_files: &[String],
) -> Result<BTreeSet<String>, &'static str> {
    let patterns = |key: &str| -> Result<Vec<Regex>, &'static str> {
        let texts = [&config[key], &hook[key]].into_iter().filter_map(Value::as_str);
        texts.map(|text| Regex::new(text).map_err(|_| "its filter of files can't be read")).collect()
    };
    let (included, excluded) = (patterns("files")?, patterns("exclude")?);
    let types = [strings(&hook["types"]), strings(&hook["types_or"])].concat();
    let is_of_kind = |path: &&String| {
        let extension = path.rsplit('.').next().unwrap_or_default();
        extensions == ANY || extensions.split(' ').any(|kind| kind == extension)
    };
    let is_given = |path: &&String| {
        (extensions != ANY || has_type(path, &types))
            && included.iter().all(|pattern| pattern.is_match(path))
            && !excluded.iter().any(|pattern| pattern.is_match(path))
    };
    let (given, others): (Vec<&String>, Vec<&String>) =
        project_files.iter().filter(is_of_kind).partition(is_given);
    if takes_folders && others.is_empty() && !given.is_empty() {
        return Ok(BTreeSet::from([".".to_owned()]));
    }
    let mixed: BTreeSet<&str> = others.iter().flat_map(|path| folders_of(path)).collect();
    let widest = |path: &&String| {
        let folder = folders_of(path).find(|folder| takes_folders && !mixed.contains(folder));
        let widest = folder.unwrap_or(path);
        if widest.starts_with('-') { format!("./{widest}") } else { widest.to_owned() }
    };
    let paths: BTreeSet<String> = given.iter().map(widest).collect();
    if paths.len() > MAX_PATHS { Err("its files are too many to name in a command") } else { Ok(paths) }
}

fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

fn has_type(path: &str, types: &[String]) -> bool {
    let kind = match path.rsplit('.').next().unwrap_or_default() {
        "py" => "python",
        "js" | "mjs" | "cjs" => "javascript",
        "md" => "markdown",
        "yml" => "yaml",
        extension => extension,
    };
    types.is_empty() || types.iter().any(|listed| [kind, "text", "file"].contains(&listed.as_str()))
}
