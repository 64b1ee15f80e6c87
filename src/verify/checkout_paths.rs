//! Finds a committed script or setting that leads the checks out of a copy, to the code in the user's checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::changes::is_runner_settings;
use super::check_scripts::{CheckScripts, shell_script};
use super::checks::Checks;
use crate::config::Context;
use crate::ecosystems;
use crate::sys::{Env, Result, fs};
use crate::workspace::{PathFinder, TrueCopy};

/// Beside a test runner's own settings, these say where the code is.
const BUILD_SETTINGS: [&str; 6] =
    ["Cargo.toml", ".cargo/config.toml", "go.mod", "go.work", "tsconfig.json", "CMakeLists.txt"];
/// Where settings are looked for, from the root and from the checks' folder.
const SETTINGS_FOLDERS: [&str; 4] = ["", ".cargo", "test", "tests"];
const COMMENT_STARTS: [&str; 6] = ["#", "//", "/*", "* ", ";", "<!--"];

pub(crate) struct CheckoutPath {
    /// From the project's root.
    pub(crate) file: String,
    pub(crate) line: String,
}

/// Reads the files in `copy`, where all but the committed ones have had the checkout's path replaced.
pub(crate) fn find_checkout_path(
    context: &Context,
    copy: &TrueCopy,
    checks: &Checks,
) -> Result<Option<CheckoutPath>> {
    let checks_dir = copy.dir.join(&checks.subdir);
    let env = copy.env(&context.env)?.with_dir(&checks_dir);
    let mut run = CheckScripts::default();
    for command in &checks.commands {
        run.follow(&copy.redirect(command)?, &env, &copy.dir);
    }
    follow_shell_scripts(&mut run, &env, &copy.dir);

    let mut files = run.scripts.clone();
    files.extend(run.recipes.iter().map(|(file, _)| file.clone()));
    files.extend(settings_in(&copy.dir, &copy.dir, &run));
    files.extend(settings_in(&checks_dir, &copy.dir, &run));

    let checkout = PathFinder::new(&context.env, &context.project.checkout);
    Ok(files.into_iter().find_map(|file| {
        let line = line_that_names(&checkout, &file, &read(&copy.dir, &file), &run)?;
        Some(CheckoutPath { file, line })
    }))
}

/// A file that can't be read as text names nothing.
fn read(root: &Path, file: &str) -> String {
    fs::read_text(&root.join(file)).ok().flatten().unwrap_or_default()
}

/// Adds what the shell scripts run in turn.
fn follow_shell_scripts(run: &mut CheckScripts, env: &Env, root: &Path) {
    let mut followed = BTreeSet::new();
    while let Some(script) = run.scripts.difference(&followed).next().cloned() {
        for line in code_lines(&shell_script(root, &script).unwrap_or_default()) {
            run.follow(line, env, root);
        }
        followed.insert(script);
    }
}

fn settings_in(dir: &Path, root: &Path, run: &CheckScripts) -> Vec<String> {
    let from_root =
        |file: &Path| Some(file.strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"));
    let is_build_settings = |file: &str| BUILD_SETTINGS.iter().any(|name| Path::new(file).ends_with(name));
    SETTINGS_FOLDERS
        .iter()
        .flat_map(|folder| fs::list(&dir.join(folder)).unwrap_or_default())
        .filter_map(|file| from_root(&file))
        .filter(|file| is_runner_settings(file, run) || is_build_settings(file))
        .collect()
}

/// Neither a comment counts, nor a recipe that the checks don't run.
fn line_that_names(checkout: &PathFinder, file: &str, text: &str, run: &CheckScripts) -> Option<String> {
    let name = file.rsplit('/').next().unwrap_or(file);
    let mut recipes = ecosystems::recipes::read(name, text);
    if name != "package.json" {
        // As in `PYTHONPATH = a:b`, which only looks like a rule.
        recipes.retain(|_, recipe| !recipe.split(':').next().unwrap_or_default().contains('='));
    }
    let mut excused = Vec::new();
    for (recipe_name, recipe) in &recipes {
        let Some(line) = code_lines(recipe).find(|line| checkout.is_in(line)) else { continue };
        if is_run(recipe_name, file, &recipes, run) {
            return Some(line.to_owned());
        }
        excused.extend(code_lines(recipe).filter(|line| checkout.is_in(line)));
    }
    let is_excused = |line: &str| {
        let as_json = |command: &str| serde_json::json!(command).to_string();
        excused.iter().any(|command| line == *command || line.contains(&as_json(command)))
    };
    code_lines(text).find(|line| checkout.is_in(line) && !is_excused(line)).map(str::to_owned)
}

/// Also a recipe that one of those names, such as the build that it depends on.
fn is_run(name: &str, file: &str, recipes: &BTreeMap<String, String>, run: &CheckScripts) -> bool {
    let names_it = |other: &String| {
        recipes.get(other).is_some_and(|recipe| recipe.split_whitespace().any(|word| word == name))
    };
    run.recipes.iter().any(|(in_file, other)| in_file == file && (other == name || names_it(other)))
}

/// Without comments and indentation.
fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_comment =
        |line: &&str| !line.starts_with("#!") && COMMENT_STARTS.iter().any(|start| line.starts_with(start));
    text.lines().map(str::trim).filter(move |line| !is_comment(line)).map(|line| {
        let end = [" # ", " // "].iter().filter_map(|start| line.find(start)).min();
        &line[..end.unwrap_or(line.len())]
    })
}
