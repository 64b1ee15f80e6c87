//! Where a project usually has its checks, for when its CI names none.

use serde_json::Value;

use super::make::Makefile;
use super::step::{Job, Scope};
use super::{files, packages, pre_commit, tox};
use crate::ecosystems::recipes::{self, JUSTFILES, MAKEFILES};
use crate::ecosystems::{Folder, table};

/// A name for a checking form comes before the name that may fix.
const NAMES: &str = "format:check format-check fmt:check fmt-check check-format check:format prettier:check lint \
    typecheck type-check check-types check:types test:types types typing mypy style vet phpstan analyse cs check \
    format fmt build";

pub(super) fn named_by_project(scope: &Scope) -> Vec<Job> {
    let mut jobs = Vec::new();
    let mut add = |file: &str, start: &str, has: &dyn Fn(&str) -> bool| {
        let file = files::relative(scope.checkout, &scope.dir.join(file));
        for name in NAMES.split_whitespace().filter(|name| has(name)) {
            jobs.push(Job::new(&file, name, scope.follow(&format!("{start} {name}"))));
        }
    };
    let manager = format!("{} run", packages::manager_of(scope));
    for (file, key, start) in [
        ("package.json", "scripts", manager.as_str()),
        ("composer.json", "scripts", "composer run"),
        ("deno.json", "tasks", "deno task"),
        ("deno.jsonc", "tasks", "deno task"),
    ] {
        let manifest = files::json(&scope.dir.join(file));
        add(file, start, &|name| manifest[key].get(name).is_some());
    }
    if let Some(file) = files::first_present(&scope.dir, &MAKEFILES) {
        let makefile = Makefile::read(&scope.dir, file);
        add(file, "make", &|name| makefile.has(name));
    }
    if let Some(file) = files::first_present(&scope.dir, &JUSTFILES) {
        let recipes = recipes::read(file, &files::text(&scope.dir.join(file)));
        add(file, "just", &|name| recipes.contains_key(name));
    }
    if let Some(file) = files::first_present(&scope.dir, &["tox.ini", "tox.toml", "pyproject.toml"]) {
        let environments = tox::environments(&scope.dir);
        add(file, "tox -e", &|name| environments.iter().any(|has| has == name));
    }
    if scope.checkout.join(pre_commit::FILE).is_file() {
        jobs.push(Job::new(pre_commit::FILE, "", scope.follow("pre-commit run")));
    }
    jobs
}

pub(super) fn tools_with_settings(scope: &Scope) -> Vec<Job> {
    let folder = Folder::read(scope.env, &scope.dir);
    let job = |usual: &str, settings: &[&str]| {
        let file = settings.iter().find_map(|settings| settings_file(&folder, settings))?;
        Some(Job::new(&files::relative(scope.checkout, &scope.dir.join(file)), "", scope.follow(usual)))
    };
    table::tools().filter_map(|tool| job(tool.usual?, tool.settings)).collect()
}

fn settings_file(folder: &Folder, settings: &str) -> Option<String> {
    let Some((file, pointer)) = settings.split_once('#') else {
        return folder.names.iter().find(|name| files::matches(settings, name)).cloned();
    };
    let path = folder.dir.join(file);
    let has_part = |document: Value| document.pointer(pointer).is_some();
    let is_there = match file.rsplit('.').next() {
        Some("json") => has_part(files::json(&path)),
        Some("toml") => has_part(files::toml(&path)),
        _ => files::text(&path).contains(&format!("[{}]", pointer.trim_start_matches('/'))),
    };
    is_there.then(|| file.to_owned())
}
