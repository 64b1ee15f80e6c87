//! The scripts of `package.json`, `composer.json` and `deno.json`, in one package or in a workspace.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::{self, entries, strings};
use super::script::{flag_value, flag_values, operands, program, unquote};
use super::step::{Scope, Step};
use crate::sys::fs;

const DIR_FLAGS: [&str; 5] = ["--prefix", "-C", "--dir", "--cwd", "--working-dir"];
const FILTER_FLAGS: [&str; 4] = ["--filter", "-F", "--workspace", "--scope"];
/// A package manager runs these itself, even if a script has the same name.
const OWN_COMMANDS: &str =
    "install i ci add remove update publish pack audit version config dedupe prune init link";

pub(super) fn follow(scope: &Scope, words: &[String]) -> Option<Vec<Step>> {
    let name = program(&words[0]);
    match name.as_str() {
        "npm" | "pnpm" | "yarn" | "bun" => manager(scope, &name, words),
        "node" if words.get(1)? == "--run" => script(scope, "npm", &unquote(words.get(2)?), &[]),
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => {
            let patterns = operands(words, &[]).into_iter().skip(1).map(|at| unquote(&words[at]));
            Some(patterns.flat_map(|pattern| matching_scripts(scope, &pattern)).collect())
        }
        "concurrently" => {
            let commands = operands(words, &["-n", "--names", "-c", "--prefix-colors"]).into_iter().skip(1);
            let follow = |command: String| match command.split_once(':') {
                Some(("npm" | "pnpm" | "yarn" | "bun", pattern)) => matching_scripts(scope, pattern),
                _ => scope.follow(&command),
            };
            Some(commands.map(|at| unquote(&words[at])).flat_map(follow).collect())
        }
        "turbo" | "nx" | "lerna" => task_runner(scope, words),
        "composer" => composer(scope, words),
        "deno" if words.get(1)? == "task" => deno_task(scope, words),
        _ => None,
    }
}

/// The package manager whose lock file is nearest.
pub(super) fn manager_of(scope: &Scope) -> &'static str {
    let locks =
        [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
    let mut dirs = scope.dir.ancestors().take_while(|dir| dir.starts_with(scope.checkout));
    let found = dirs.find_map(|dir| locks.iter().find(|(lock, _)| dir.join(lock).is_file()));
    found.map_or("npm", |(_, manager)| manager)
}

fn manager(scope: &Scope, name: &str, words: &[String]) -> Option<Vec<Step>> {
    let mut filter_flags = FILTER_FLAGS.to_vec();
    filter_flags.extend((name == "npm").then_some("-w"));
    let with_value = [&DIR_FLAGS[..], &filter_flags, &["--workspace-concurrency", "--loglevel"]].concat();
    let positions = operands(words, &with_value);
    let operand = |index: usize| positions.get(index).map(|at| unquote(&words[*at]));
    let (mut index, mut named_package) = (1, None);
    if name == "yarn" && operand(1)? == "workspace" {
        (index, named_package) = (3, operand(2));
    }
    let is_for_each = operand(1)? == "workspaces";
    while ["run", "run-script", "workspaces", "foreach"].contains(&operand(index)?.as_str()) {
        index += 1;
    }
    let task = operand(index).map(|task| if task == "t" { "test".to_owned() } else { task })?;
    if index == 1 && OWN_COMMANDS.split(' ').any(|own| own == task) {
        return None;
    }
    let after = &words[positions[index] + 1..];
    let dashes = after.iter().position(|word| word == "--");
    let args = match (name, dashes) {
        (_, Some(dashes)) => &after[dashes + 1..],
        ("npm", None) => &[],
        _ => after,
    };
    let own_words = &words[..words.len() - args.len()];
    let inner = scope.in_dir(flag_value(own_words, &DIR_FLAGS).unwrap_or_default());
    let filters: Vec<String> =
        flag_values(own_words, &filter_flags).into_iter().chain(named_package).collect();
    let is_recursive =
        own_words.iter().any(|word| ["-r", "--recursive", "--workspaces", "-ws"].contains(&word.as_str()));
    if is_recursive || is_for_each || !filters.is_empty() {
        let packages = workspace(&inner, &filters);
        let in_package = |dir: &PathBuf| match task.as_str() {
            "exec" => Some(inner.in_dir(dir).follow(&args.join(" "))),
            _ => script(&inner.in_dir(dir), name, &task, args),
        };
        let steps: Vec<Step> = packages.iter().filter_map(in_package).flatten().collect();
        // The other forms can select packages that were not read.
        let can_run = filters.is_empty() && !is_for_each && scope.env.which(name).is_some();
        return (!steps.is_empty()).then(|| scope.named(&words.join(" "), can_run, steps));
    }
    script(&inner, name, &task, args).or_else(|| {
        let is_installed_program = name != "npm" && !["test", "build", "exec"].contains(&task.as_str());
        is_installed_program.then(|| inner.follow(&words[positions[index]..].join(" ")))
    })
}

fn script(scope: &Scope, manager: &str, name: &str, args: &[String]) -> Option<Vec<Step>> {
    let manifest = files::json(&scope.dir.join("package.json"));
    let text = |name: &str| manifest["scripts"][name].as_str().unwrap_or_default().to_owned();
    manifest["scripts"].get(name)?;
    let dashes = if manager == "npm" && !args.is_empty() { " --" } else { "" };
    let line = format!("{manager} run {}{dashes} {}", super::script::quote(name), args.join(" "));
    let parts = [
        text(&format!("pre{name}")),
        format!("{} {}", text(name), args.join(" ")),
        text(&format!("post{name}")),
    ];
    let steps = scope
        .enter(&format!("script {name}"), |scope| parts.iter().flat_map(|part| scope.follow(part)).collect());
    Some(scope.named(line.trim_end(), scope.env.which(manager).is_some(), steps))
}

fn matching_scripts(scope: &Scope, task: &str) -> Vec<Step> {
    let words: Vec<String> =
        task.split_whitespace().filter(|word| *word != "--").map(str::to_owned).collect();
    let Some((pattern, args)) = words.split_first() else { return Vec::new() };
    let manifest = files::json(&scope.dir.join("package.json"));
    let glob = pattern.replace("**", "*");
    let names = entries(&manifest["scripts"]).filter(|(name, _)| files::matches(&glob, name));
    let steps: Vec<Step> =
        names.filter_map(|(name, _)| script(scope, manager_of(scope), name, args)).flatten().collect();
    if steps.is_empty() { vec![scope.unchecked(task, "no script has that name")] } else { steps }
}

/// A task runner also starts the tasks that a task depends on, so each package's script is taken alone.
fn task_runner(scope: &Scope, words: &[String]) -> Option<Vec<Step>> {
    let positions = operands(words, &FILTER_FLAGS).into_iter().skip(1);
    let mut tasks: Vec<String> = positions.map(|at| unquote(&words[at])).collect();
    tasks.extend(flag_values(words, &["--target", "--targets"]));
    let packages = workspace(scope, &flag_values(words, &FILTER_FLAGS));
    let mut steps = Vec::new();
    let mut seen = std::collections::BTreeSet::new();
    for task in tasks.iter().flat_map(|tasks| tasks.split(',')).filter(|task| seen.insert(*task)) {
        let scripts =
            packages.iter().filter_map(|dir| script(&scope.in_dir(dir), manager_of(scope), task, &[]));
        let found: Vec<Step> = scripts.flatten().collect();
        if found.is_empty() && !["run", "run-many", "affected"].contains(&task) {
            steps.push(
                scope.unchecked(&format!("{} {task}", words[0]), "no package has a script of that name"),
            );
        }
        steps.extend(found);
    }
    (!steps.is_empty()).then(|| scope.named("", false, steps))
}

fn workspace(scope: &Scope, filters: &[String]) -> Vec<PathBuf> {
    let manifest = files::json(&scope.dir.join("package.json"));
    let pnpm = files::yaml(&scope.dir.join("pnpm-workspace.yaml")).unwrap_or_default();
    let lists = [&manifest["workspaces"], &manifest["workspaces"]["packages"], &pnpm["packages"]];
    let patterns: Vec<String> = lists.into_iter().flat_map(strings).collect();
    let mut dirs: Vec<PathBuf> = patterns.iter().flat_map(|pattern| folders(&scope.dir, pattern)).collect();
    dirs.sort();
    dirs.dedup();
    dirs.retain(|dir| {
        let path = files::relative(&scope.dir, dir);
        let package = files::json(&dir.join("package.json"));
        let name = package["name"].as_str().unwrap_or_default();
        let fits = |filter: &str| {
            let filter = filter.trim_end_matches("...").trim_start_matches("./");
            [path.as_str(), name, name.rsplit('/').next().unwrap_or(name)]
                .iter()
                .any(|it| files::matches(filter, it))
        };
        let mut wanted = filters.iter().filter(|filter| !filter.starts_with('!')).peekable();
        !package.is_null()
            && !patterns.iter().chain(filters).filter_map(|filter| filter.strip_prefix('!')).any(fits)
            && (wanted.peek().is_none() || wanted.any(|filter| fits(filter)))
    });
    dirs
}

fn folders(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let children = |dir: &PathBuf, part: &str| -> Vec<PathBuf> {
        let fits = |path: &PathBuf| {
            let name = files::relative(dir, path);
            path.is_dir() && name != "node_modules" && !name.starts_with('.') && files::matches(part, &name)
        };
        fs::list(dir).unwrap_or_default().into_iter().filter(fits).collect()
    };
    let parts = pattern.split('/').filter(|part| !["", "."].contains(part));
    parts.fold(vec![root.to_owned()], |mut dirs, part| {
        if part != "**" {
            return dirs.iter().flat_map(|dir| children(dir, part)).collect();
        }
        let mut level = dirs.clone();
        for _ in 0..3 {
            level = level.iter().flat_map(|dir| children(dir, "*")).collect();
            dirs.extend(level.clone());
        }
        dirs
    })
}

fn composer(scope: &Scope, words: &[String]) -> Option<Vec<Step>> {
    let mut positions = operands(words, &[]).into_iter().skip(1);
    let position = positions.find(|at| !["run", "run-script"].contains(&words[*at].as_str()))?;
    let name = unquote(&words[position]);
    let manifest = files::json(&scope.dir.join("composer.json"));
    let commands =
        manifest["scripts"].get(&name).filter(|_| !OWN_COMMANDS.split(' ').any(|own| own == name))?;
    let args: Vec<&str> = words.iter().skip_while(|word| *word != "--").skip(1).map(String::as_str).collect();
    let follow = |command: &String| {
        let line = match command.strip_prefix('@') {
            Some(rest) if rest.starts_with("php ") || rest.starts_with("composer ") => rest.to_owned(),
            Some(rest) if rest.starts_with("putenv ") => return Vec::new(),
            Some(rest) => format!("composer {}", rest.replacen(' ', " -- ", 1)),
            None => command.clone(),
        };
        scope.follow(&format!("{line} {}", args.join(" ")))
    };
    let steps = strings(commands).iter().flat_map(follow).collect();
    Some(scope.named(&words.join(" "), scope.env.which("composer").is_some(), steps))
}

fn deno_task(scope: &Scope, words: &[String]) -> Option<Vec<Step>> {
    let manifest =
        files::json(&scope.dir.join(files::first_present(&scope.dir, &["deno.json", "deno.jsonc"])?));
    let task: &Value = manifest["tasks"].get(unquote(words.get(2)?))?;
    let mut lines: Vec<String> =
        strings(&task["dependencies"]).iter().map(|name| format!("deno task {name}")).collect();
    lines.extend(
        task.as_str().or(task["command"].as_str()).map(|line| format!("{line} {}", words[3..].join(" "))),
    );
    Some(scope.named(&words.join(" "), true, lines.iter().flat_map(|line| scope.follow(line)).collect()))
}
