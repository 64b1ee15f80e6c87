//! The scripts that run a project's linters, however deep, and the files that their settings draw on.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::ecosystems::{CheckKind, table};
use crate::sys::shell::Step;
use crate::sys::{Env, fs};
use crate::verify::check_scripts::{CheckScripts, file_in, shell_script};

const MOST_FILES: usize = 100;
const SETTINGS_FLAGS: [&str; 9] = [
    "-c",
    "-p",
    "--config",
    "--config-file",
    "--configuration",
    "--project",
    "--rcfile",
    "--ignore-path",
    "--cov-config",
];
const DATA_KINDS: [&str; 9] = ["json", "jsonc", "yml", "yaml", "toml", "ini", "cfg", "xml", "neon"];
/// Only a part of these is a linter's.
const MANIFESTS: [&str; 5] = ["package.json", "pyproject.toml", "Cargo.toml", "setup.cfg", "tox.ini"];
/// A script in another language than the shell's is not read, so its name must tell.
const SCRIPT_WORDS: [&str; 5] = ["lint", "typecheck", "format", "fmt", "coverage"];

/// As in `"extends": "./base.json"`, `inherit_from:` with a list, or `import rules from './rules.js'`.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:extends?|includes|inherit_from|baseline|from|require)[\s"':=(\[-]+([./0-9A-Za-z_-]+)"#)
        .expect("the pattern is valid")
});

/// Read before the work, so that the work can't change what is watched.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(in crate::verify) struct LinterFiles {
    /// From the checkout's root.
    pub(super) files: BTreeSet<String>,
    /// The file and name of each package script and Make or just target.
    pub(super) recipes: BTreeSet<(String, String)>,
    /// The checks that run a linter, a type checker or a coverage tool.
    commands: BTreeSet<String>,
}

impl LinterFiles {
    pub(in crate::verify) fn are_run_by(&self, command: &str) -> bool {
        self.commands.contains(command)
    }

    /// `is_static`: it is known to be such a check. It runs in the directory of `env`.
    pub(in crate::verify) fn follow(&mut self, command: &str, is_static: bool, env: &Env, checkout: &Path) {
        if !self.follow_line(command, is_static, env, checkout, &mut BTreeSet::new()) {
            return;
        }
        self.commands.insert(command.to_owned());
        for dir in BTreeSet::from([env.cwd(), checkout]) {
            let files = fs::list(dir).unwrap_or_default();
            for file in files
                .iter()
                .filter_map(|file| file_in(checkout, file))
                .filter(|file| table::is_tool_settings(file))
            {
                self.add_settings(file, checkout);
            }
        }
    }

    /// Says whether a linter is behind `line`. A script that leads to none may be the code under test.
    fn follow_line(
        &mut self,
        line: &str,
        is_static: bool,
        env: &Env,
        checkout: &Path,
        seen: &mut BTreeSet<String>,
    ) -> bool {
        let mut run = CheckScripts::default();
        run.follow(line, env, checkout);
        let mut lints = is_static;
        for step in run.steps.iter().filter(|step| is_linter(step)) {
            lints = true;
            for file in named_settings(step).filter_map(|path| file_in(checkout, &step.dir.join(path))) {
                self.add_settings(file, checkout);
            }
        }
        for script in &run.scripts {
            let is_new = seen.len() < MOST_FILES && seen.insert(script.clone());
            let leads_to_linter = match shell_script(checkout, script) {
                Some(text) if is_new => self.follow_script(script, &text, env, checkout, seen),
                Some(_) => self.files.contains(script),
                None => SCRIPT_WORDS.iter().any(|word| script.contains(word)) && script.contains("script"),
            };
            if leads_to_linter || is_static {
                lints = true;
                self.files.insert(script.clone());
            }
        }
        if lints {
            self.recipes.extend(run.recipes);
        }
        lints
    }

    fn follow_script(
        &mut self,
        script: &str,
        text: &str,
        env: &Env,
        checkout: &Path,
        seen: &mut BTreeSet<String>,
    ) -> bool {
        let own_folder = checkout.join(script).with_file_name("").to_string_lossy().into_owned();
        let mut text = text.to_owned();
        for way_to_own_folder in
            [r#"$(dirname "$0")"#, "$(dirname $0)", r#"$(dirname "${BASH_SOURCE[0]}")"#, "${0%/*}"]
        {
            text = text.replace(way_to_own_folder, &own_folder);
        }
        // From the root, since the whole path may have spaces that the script does not quote.
        if let Ok(from_here) = Path::new(&own_folder).strip_prefix(env.cwd()) {
            let folder = format!("./{}/", from_here.display());
            text = text.replace("%~dp0", &folder).replace("$PSScriptRoot", &folder);
        }
        self.follow_line(&text, false, env, checkout, seen)
    }

    fn add_settings(&mut self, file: String, checkout: &Path) {
        let path = checkout.join(&file);
        let is_manifest = MANIFESTS.iter().any(|name| path.ends_with(name));
        if is_manifest
            || file.contains("node_modules/")
            || self.files.len() >= MOST_FILES
            || !self.files.insert(file)
        {
            return;
        }
        let text = fs::read_text(&path).ok().flatten().unwrap_or_default();
        for found in REFERENCE.captures_iter(&text) {
            let is_data = found[1].rsplit_once('.').is_some_and(|(_, kind)| DATA_KINDS.contains(&kind));
            if !is_data && !found[1].starts_with('.') {
                continue;
            }
            let with_ending =
                |ending| file_in(checkout, &path.with_file_name(format!("{}{ending}", &found[1])));
            if let Some(other) = ["", ".json", ".js", ".cjs", ".mjs"].into_iter().find_map(with_ending) {
                self.add_settings(other, checkout);
            }
        }
    }
}

/// Also behind `python -m`, and with coverage turned on by a flag.
fn is_linter(step: &Step) -> bool {
    let words: Vec<_> = [&step.program].into_iter().chain(&step.args).map(String::as_str).collect();
    let words = words.iter().position(|word| *word == "-m").map_or(&words[..], |at| &words[at + 1..]);
    let runs = |command: &str| {
        let mut wanted = command.split(' ');
        wanted.next() == words.first().copied() && wanted.all(|word| words.contains(&word))
    };
    let measures_coverage =
        words.iter().any(|word| word.starts_with("--cov") || ["coverage", "c8", "nyc"].contains(word));
    measures_coverage || table::tools().any(|tool| tool.kind != CheckKind::Tests && runs(tool.command))
}

fn named_settings(step: &Step) -> impl Iterator<Item = &str> {
    let apart = step.args.windows(2).map(|pair| (pair[0].as_str(), pair[1].as_str()));
    let joined = step.args.iter().filter_map(|arg| arg.split_once('='));
    apart.chain(joined).filter(|(flag, _)| SETTINGS_FLAGS.contains(flag)).map(|(_, path)| path)
}
