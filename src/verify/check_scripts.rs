//! Finds the scripts and recipes that a check's command line runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::ecosystems;
use crate::sys::shell::{self, Dialect, Step};
use crate::sys::{Env, fs};

const INTERPRETERS: [&str; 14] = [
    "sh",
    "bash",
    "dash",
    "zsh",
    "source",
    ".",
    "python",
    "node",
    "ruby",
    "perl",
    "pwsh",
    "powershell",
    "deno",
    "tsx",
];
/// They run the rest of their line.
const LAUNCHERS: [&str; 6] = ["uv", "poetry", "pipenv", "npx", "bundle", "cross-env"];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct CheckScripts {
    /// From the checkout's root.
    pub(super) scripts: BTreeSet<String>,
    /// The file and name of each npm script and Make or just target.
    pub(super) recipes: BTreeSet<(String, String)>,
    /// Each check's folder from the checkout's root, and its command line.
    #[serde(default)]
    pub(super) commands: BTreeSet<(String, String)>,
    /// All that following has come across.
    #[serde(skip)]
    pub(super) steps: Vec<Step>,
}

impl CheckScripts {
    /// Whether a check's own command line has the file's name in it.
    pub(super) fn name(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        self.commands.iter().any(|(_, command)| command.contains(name))
    }

    /// Adds what `line` runs from the directory of `env`, and what its recipes run in turn.
    pub(super) fn follow(&mut self, line: &str, env: &Env, checkout: &Path) {
        for step in shell::steps(line, Dialect::NATIVE, env) {
            self.steps.push(step.clone());
            let in_checkout = |path: &str| file_in(checkout, &step.dir.join(path));
            if step.typed.contains(['/', '\\']) {
                self.scripts.extend(in_checkout(&step.typed));
            }
            if cfg!(windows) {
                self.scripts.extend(local_programs(&env.clone().with_dir(&step.dir), &step.typed, checkout));
            }
            let unversioned = step.program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            if let Some(tasks) = Tasks::of(&step) {
                self.follow_tasks(&tasks, env, checkout);
            } else if LAUNCHERS.contains(&step.program.as_str()) {
                let own = |word: &&String| word.starts_with('-') || ["run", "exec"].contains(&word.as_str());
                let rest: Vec<_> = step.args.iter().skip_while(own).map(|word| shell::quote(word)).collect();
                self.follow(&rest.join(" "), &env.clone().with_dir(&step.dir), checkout);
            } else if [unversioned, &step.program].iter().any(|name| INTERPRETERS.contains(name)) {
                // What follows `python -m pytest` are tests, which may grow.
                let mut before_module = step.args.iter().take_while(|arg| *arg != "-m");
                self.scripts.extend(before_module.find_map(|arg| in_checkout(arg)));
            }
        }
    }

    fn follow_tasks(&mut self, tasks: &Tasks, env: &Env, checkout: &Path) {
        let mut files = tasks.files.iter().map(|file| (*file, tasks.dir.join(file)));
        let Some((name, path)) = files.find_map(|(name, file)| Some((name, file_in(checkout, &file)?)))
        else {
            return;
        };
        let text = fs::read_text(&checkout.join(&path)).ok().flatten().unwrap_or_default();
        let (recipes, env) = (ecosystems::recipes::read(name, &text), env.clone().with_dir(&tasks.dir));
        let is_npm = name == "package.json" || ecosystems::recipes::DENO_FILES.contains(&name);
        let mut wanted = tasks.names.clone();
        wanted.extend(first_target(&recipes, &text).filter(|_| tasks.names.is_empty() && !is_npm));
        while let Some(target) = wanted.pop() {
            let is_new = self.recipes.insert((path.clone(), target.clone()));
            let Some(recipe) = recipes.get(&target).filter(|_| is_new) else { continue };
            if is_npm {
                self.follow(recipe, &env, checkout);
                continue;
            }
            let recipe = recipe.replace("\\\n", " ").replace("$(MAKE)", "make");
            let (head, commands) = recipe.split_once([';', '\n']).unwrap_or((&recipe, ""));
            let needed = head.split_once(':').unwrap_or_default().1.split_whitespace();
            let checks = |name: &&str| recipes.get(*name).is_some_and(|recipe| !builds(name, recipe));
            wanted.extend(needed.filter(checks).map(str::to_owned));
            for command in commands.lines() {
                self.follow(command.trim_start().trim_start_matches(['@', '-', '+']), &env, checkout);
            }
        }
    }
}

/// The files that Windows could start for a name. A new one with another ending would take the old one's place.
fn local_programs(env: &Env, typed: &str, checkout: &Path) -> Vec<String> {
    let candidates = shell::local_programs(env, typed);
    let mut files: Vec<_> = candidates.iter().filter_map(|file| file_in(checkout, file)).collect();
    if !files.is_empty() {
        let inside = candidates.iter().filter_map(|file| file.strip_prefix(checkout).ok()?.to_str());
        files.extend(inside.map(|path| path.replace('\\', "/")));
    }
    files
}

/// What a task runner is asked to run.
struct Tasks {
    dir: PathBuf,
    files: &'static [&'static str],
    names: Vec<String>,
}

impl Tasks {
    fn of(step: &Step) -> Option<Self> {
        let files: &[&str] = match step.program.as_str() {
            "npm" | "pnpm" | "yarn" | "bun" => &["package.json"],
            "deno" if step.args.first().is_some_and(|arg| arg == "task") => &ecosystems::recipes::DENO_FILES,
            "make" | "gmake" => &ecosystems::recipes::MAKEFILES,
            "just" => &ecosystems::recipes::JUSTFILES,
            _ => return None,
        };
        let (mut dir, mut names) = (step.dir.clone(), Vec::new());
        let mut args = step
            .args
            .iter()
            .map(String::as_str)
            .take_while(|arg| *arg != "--")
            .skip(usize::from(step.program == "deno"));
        while let Some(arg) = args.next() {
            let (flag, value) = arg.split_once('=').map_or((arg, None), |(flag, value)| (flag, Some(value)));
            if ["-C", "--directory", "--prefix", "--dir", "--cwd"].contains(&flag) {
                dir.push(value.or_else(|| args.next())?);
            } else if value.is_none()
                && !arg.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                && !(files.len() == 1 && ["run", "run-script"].contains(&arg))
            {
                names.push(arg.to_owned());
            }
        }
        if let (["package.json"], Some(script)) = (files, names.first()) {
            names = ["", "pre", "post"].map(|when| format!("{when}{script}")).to_vec();
        }
        Some(Self { dir, files, names })
    }
}

/// The one that a bare `make` or `just` runs.
fn first_target(recipes: &BTreeMap<String, String>, text: &str) -> Option<String> {
    let plain = recipes.iter().filter(|(name, _)| !name.starts_with('.') && !name.contains('%'));
    let place = |recipe: &str| text.lines().position(|line| Some(line) == recipe.lines().next());
    plain.min_by_key(|(_, recipe)| place(recipe)).map(|(name, _)| name.clone())
}

/// A rule that builds the program has to change when the program gains a file.
fn builds(name: &str, recipe: &str) -> bool {
    ["all", "build"].contains(&name) || recipe.contains("$@") || recipe.contains(" -o ")
}

/// The path from the checkout's root, if it is a file there.
pub(super) fn file_in(checkout: &Path, file: &Path) -> Option<String> {
    let file = dunce::canonicalize(file).ok().filter(|file| file.is_file())?;
    Some(file.strip_prefix(checkout).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// The commands of a shell script. `None` for any other file.
pub(super) fn shell_script(checkout: &Path, script: &str) -> Option<String> {
    let text = fs::read_text(&checkout.join(script)).ok()??;
    let first_line = text.lines().next().unwrap_or_default();
    let ending = Path::new(script).extension().unwrap_or_default();
    let endings: &[&str] = if cfg!(windows) { &["sh", "bash", "cmd", "bat", "ps1"] } else { &["sh", "bash"] };
    let has_shell_name = endings.iter().any(|known| ending.eq_ignore_ascii_case(known));
    (has_shell_name || first_line.starts_with("#!") && first_line.contains("sh")).then_some(text)
}
