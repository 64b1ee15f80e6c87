//! What a changed file is to the checks.

use super::setup_files;
use super::test_paths::is_test;
use crate::ecosystems::results::Results;
use crate::ecosystems::table;
use crate::sys::{Git, Result};
use crate::verify::guard::Guard;
use crate::workspace::{Snapshots, outline};

const MANIFESTS: [&str; 7] = [
    "package.json",
    "deno.json",
    "deno.jsonc",
    "pyproject.toml",
    "Cargo.toml",
    "composer.json",
    "CMakeLists.txt",
];
const RUNNERS: [&str; 9] =
    ["jest", "vitest", "vite", "mocha", "ava", "karma", "playwright", "cypress", "eslint"];
/// Hidden, but nothing that runs tests reads them.
const UNREAD: [&str; 8] =
    [".git", ".omghc", ".vscode", ".idea", ".changeset", ".readthedocs", ".pre-commit", ".devcontainer"];
/// Code that omghc can't read. It is never a test's data, even where only tests name it.
const OTHER_SOURCE_KINDS: [&str; 27] = [
    "c", "h", "cc", "cxx", "hh", "hpp", "m", "mm", "scala", "groovy", "clj", "ex", "exs", "erl", "hs", "ml",
    "dart", "lua", "pl", "pm", "r", "jl", "zig", "nim", "vb", "vue", "svelte",
];
const MAX_FILES_LOOKED_UP: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Code,
    /// A test, or its data or helper.
    Test,
    Settings,
    /// Settings of the runner beside things that the code needs.
    Manifest,
    Other,
}

pub(super) fn of(
    snapshots: &Snapshots,
    [from, to]: [&str; 2],
    paths: &[String],
    guard: &Guard,
    before: &Results,
) -> Result<Vec<Role>> {
    let mut lookups = 0..MAX_FILES_LOOKED_UP;
    let role = |path: &String| {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_hidden = path
            .split('/')
            .any(|part| part.starts_with('.') && !UNREAD.iter().any(|unread| part.starts_with(unread)));
        let configures_runner =
            name.split_once('.').is_some_and(|(tool, rest)| RUNNERS.contains(&tool) && rest.contains('.'));
        Ok(if path.starts_with(".omghc/") {
            Role::Other
        } else if MANIFESTS.contains(&name)
            || table::build_file(name).is_some() && !is_test(path)
            || guard.own.recipes.iter().any(|(file, _)| file == path)
        {
            Role::Manifest
        } else if is_hidden && (!guard.own.name(path) || before.is_read)
            || configures_runner
            || table::is_runner_settings(name)
            || guard.own.scripts.contains(path) && !is_test(path)
        {
            Role::Settings
        } else if is_test(path) {
            Role::Test
        } else if outline::is_source(path) {
            Role::Code
        } else if before.starting_with(path).next().is_some() {
            Role::Test
        } else if is_other_source(path) {
            Role::Other
        } else if let Some(git) = &snapshots.git {
            // Where there are too many to look up, running the original ones is the safe side.
            let is_test_data = lookups.next().map_or(Ok(true), |_| is_test_data(git, from, path, before))?;
            if is_test_data { Role::Test } else { Role::Other }
        } else {
            Role::Other
        })
    };
    let mut roles = paths.iter().map(role).collect::<Result<Vec<_>>>()?;

    let may_be_helper = |(path, role): &(&String, &Role)| {
        **role == Role::Code || **role == Role::Other && !path.starts_with(".omghc/")
    };
    let candidates: Vec<_> =
        paths.iter().zip(&roles).filter(may_be_helper).map(|(path, _)| path.as_str()).collect();
    let helpers = setup_files::among(snapshots, [from, to], &candidates, &guard.own)?;
    for (path, role) in paths.iter().zip(&mut roles) {
        if helpers.contains(path) {
            *role = Role::Test;
        }
    }
    Ok(roles)
}

fn is_other_source(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, kind)| OTHER_SOURCE_KINDS.contains(&kind.to_lowercase().as_str()))
}

fn is_test_data(git: &Git, tree: &str, path: &str, before: &Results) -> Result<bool> {
    // An exit code can't tell a test's missing data from the missing file that the task is to write.
    if !before.is_read && git.run(&["cat-file", "-e", &format!("{tree}:{path}")]).is_err() {
        return Ok(false);
    }
    is_read_only_by_tests(git, tree, path)
}

/// Whether tests name the file, or else its folder, and no other code does.
fn is_read_only_by_tests(git: &Git, tree: &str, path: &str) -> Result<bool> {
    for name in path.rsplit('/').take(2) {
        let mut readers = super::helpers::mentioning(git, tree, name)?;
        readers.retain(|file| outline::is_source(file) || is_other_source(file));
        if !readers.is_empty() {
            let in_code = |file: &String| {
                git.run(&["cat-file", "blob", &format!("{tree}:{file}")])
                    .is_ok_and(|text| super::inline::split(file, &text).0.contains(name))
            };
            return Ok(!readers.iter().filter(|file| !is_test(file)).take(20).any(in_code));
        }
    }
    Ok(false)
}
