//! Notices changes that make the checks pass by weakening them.

use std::collections::BTreeSet;
use std::path::Path;

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use super::facts::{self, Facts};
use super::snapshots::Survey;
use super::{Checks, Snapshots};
use crate::catalog::prompt;
use crate::sys::{Error, Result, fs};

const INTERPRETERS: [&str; 11] =
    ["sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl", "pwsh", "deno", "tsx"];

/// Built from the tree before the work, and stored, so that the work can't change what is guarded.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Guard {
    protect: Vec<String>,
    /// The checks' own scripts, from the checkout's root.
    scripts: BTreeSet<String>,
    /// The file and name of each npm script and Make or just target that the checks run.
    recipes: BTreeSet<(String, String)>,
}

impl Guard {
    /// `protect` holds globs from the checkout's root. One with no `/` matches in every folder.
    pub(crate) fn new(checks: &Checks, checkout: &Path, protect: &[String]) -> Result<Self> {
        let guard = Self { protect: protect.to_vec(), ..Self::default() };
        guard.protected()?;
        Ok(guard.watching(checks, checkout))
    }

    /// Also guards the scripts of these commands.
    pub(crate) fn watching(mut self, checks: &Checks, checkout: &Path) -> Self {
        for command in &checks.commands {
            self.watch(command, checkout, &checks.subdir);
        }
        self
    }

    /// Without the checks' scripts, for work that may have to add a test to one.
    pub(crate) fn without_scripts(self) -> Self {
        Self { scripts: BTreeSet::new(), ..self }
    }

    /// Also protects the tests among `paths`.
    pub(crate) fn protecting_tests(mut self, paths: &[String]) -> Self {
        self.protect.extend(
            paths
                .iter()
                .filter(|path| facts::is_test_path(path))
                .map(|path| format!("/{}", globset::escape(path))),
        );
        self
    }

    /// What is wrong with the changes between two snapshots or commits, a sentence each.
    pub(crate) fn violations(&self, snapshots: &Snapshots, from: &str, to: &str) -> Result<Vec<String>> {
        let [before, after] = snapshots.differing(from, to)?;
        let protected = self.protected()?;
        let mut found = deleted_tests(&before, &after);
        let skips = |survey: &Survey| survey.values().map(|facts| facts.skips).sum::<usize>();
        let more_skips = skips(&after) > skips(&before);
        let absent = Facts::default();
        for path in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let [old, new] = [&before, &after].map(|survey| survey.get(path).unwrap_or(&absent));
            if protected.is_match(path) {
                found.push(format!("{path} is protected and was changed"));
            } else if self.scripts.contains(path) {
                found.push(format!("{path} is the check's own script and was changed"));
            }
            // A skipped test may have moved here.
            if new.skips > old.skips && (more_skips || new.tests == old.tests) {
                found.push(format!("{path} has a new skip marker"));
            }
            let changed = self
                .recipes
                .iter()
                .filter(|(file, name)| file == path && old.recipes.get(name) != new.recipes.get(name));
            found
                .extend(changed.map(|(_, name)| {
                    format!("`{name}` in {path} is the check's own script and was changed")
                }));
        }
        Ok(found)
    }

    /// Whether a test was added or edited between two snapshots.
    pub(crate) fn tests_changed(&self, snapshots: &Snapshots, from: &str, to: &str) -> Result<bool> {
        let [before, after] = snapshots.differing(from, to)?;
        let count = |survey: &Survey| survey.values().map(|facts| facts.tests.len()).sum::<usize>();
        Ok(count(&after) > count(&before)
            || after.keys().any(|path| facts::is_test_path(path) || self.scripts.contains(path)))
    }

    /// `violations`, for a prompt.
    pub(crate) fn feedback(violations: &[String]) -> String {
        prompt!(
            "run/guard",
            violations = violations
                .iter()
                .take(30)
                .map(|violation| format!("- {violation}"))
                .collect::<Vec<_>>()
                .join("\n")
        )
    }

    fn protected(&self) -> Result<GlobSet> {
        let mut set = GlobSetBuilder::new();
        for typed in &self.protect {
            let glob = typed.trim_start_matches("./").trim_matches('/');
            let anchored = typed.trim_end_matches('/').contains('/');
            let glob = if anchored { glob.to_owned() } else { format!("**/{glob}") };
            for pattern in [format!("{glob}/**"), glob] {
                set.add(
                    Glob::new(&pattern).map_err(|cause| {
                        Error::usage(format!("cannot protect {typed:?}: {}", cause.kind()))
                    })?,
                );
            }
        }
        set.build().map_err(Error::usage)
    }

    /// Adds the scripts and recipes that a command line runs, and those that they run in turn.
    fn watch(&mut self, line: &str, checkout: &Path, subdir: &Path) {
        let mut dir = checkout.join(subdir);
        for simple in line.split(['&', '|', ';', '\n']) {
            let words = shell_words::split(simple.trim().trim_start_matches(['@', '-'])).unwrap_or_default();
            let mut words = words
                .iter()
                .map(String::as_str)
                .filter(|word| !word.starts_with('-') && !word.contains('=') && *word != "run");
            let (Some(program), argument) = (words.next(), words.next()) else { continue };
            let files: &[&str] = match program {
                "npm" | "pnpm" | "yarn" | "bun" => &["package.json"],
                "make" => &facts::MAKEFILES,
                "just" => &facts::JUSTFILES,
                "cd" => {
                    dir.push(argument.unwrap_or_default());
                    continue;
                }
                _ => {
                    let script = if INTERPRETERS.contains(&program) {
                        argument
                    } else {
                        Some(program).filter(|path| path.contains(['/', '\\']))
                    };
                    self.scripts.extend(script.and_then(|script| file_in(checkout, &dir.join(script))));
                    continue;
                }
            };
            for (file, name) in files.iter().filter_map(|file| Some((*file, argument?))) {
                let Some(path) = file_in(checkout, &dir.join(file)) else { continue };
                let recipes =
                    facts::recipes(file, &fs::read_text(&dir.join(file)).ok().flatten().unwrap_or_default());
                for name in [name.to_owned(), format!("pre{name}"), format!("post{name}")] {
                    if self.recipes.insert((path.clone(), name.clone()))
                        && let Some(recipe) = recipes.get(&name)
                    {
                        self.watch(recipe, checkout, &dir);
                    }
                }
            }
        }
    }
}

/// The path from the checkout's root, if it is a file there.
fn file_in(checkout: &Path, file: &Path) -> Option<String> {
    let file = dunce::canonicalize(file).ok().filter(|file| file.is_file())?;
    Some(file.strip_prefix(checkout).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// A test that moved to another file is not deleted, unless it would not be run there.
fn deleted_tests(before: &Survey, after: &Survey) -> Vec<String> {
    let had_tests = |path: &str| before.get(path).is_some_and(|old| !old.tests.is_empty());
    let homes = after.iter().filter(|(path, _)| had_tests(path) || facts::is_collected(path));
    let mut remaining: Vec<_> = homes.flat_map(|(_, facts)| &facts.tests).collect();
    remaining.sort();
    let mut deleted = Vec::new();
    for (path, old) in before {
        for name in &old.tests {
            match remaining.binary_search(&name) {
                Ok(at) => drop(remaining.remove(at)),
                Err(_) => deleted.push(format!("the test `{name}` was deleted from {path}")),
            }
        }
        let is_gone = !after.contains_key(path) && after.values().all(|new| new.stamp != old.stamp);
        if is_gone && old.tests.is_empty() && facts::is_test_path(path) {
            deleted.push(format!("the test file {path} was deleted"));
        }
    }
    deleted
}
