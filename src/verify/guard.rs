//! What must not change at all, and the reading of a diff that serves where no test results can be read.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::check_scripts::CheckScripts;
use super::silencing::LinterFiles;
use super::{Checks, protect};
use crate::config::Context;
use crate::sys::{Globs, Result};
use crate::workspace::outline::{self, Outline};
use crate::workspace::{Snapshots, Survey};

/// Built from the tree before the work, and stored, so that the work can't change what is guarded.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Guard {
    protect: Vec<String>,
    #[serde(flatten)]
    pub(super) own: CheckScripts,
    #[serde(default)]
    pub(super) linters: LinterFiles,
}

impl Guard {
    /// Protects the globs of the settings.
    pub(crate) fn new(context: &Context, checks: &Checks) -> Result<Self> {
        let mut guard = Self { protect: context.settings.run.protect.clone(), ..Self::default() };
        // It can turn the sandbox on for later runs.
        guard.protect.extend(context.is_sandboxed().then(|| "/.omghc/config.toml".to_owned()));
        guard.watching(context, checks).protecting(context, &[])
    }

    pub(crate) fn protecting(mut self, context: &Context, typed: &[String]) -> Result<Self> {
        self.protect.extend(typed.iter().flat_map(|glob| protect::readings(context, glob)));
        protect::matcher(&self.protect).map(|_| self)
    }

    /// The protected files among `changed`, a sentence each.
    pub(crate) fn breaches(&self, changed: &[String]) -> Result<Vec<String>> {
        let protected = protect::matcher(&self.protect)?;
        Ok(changed
            .iter()
            .filter(|path| protected.matches(path))
            .map(|path| format!("{path} is protected and was changed"))
            .collect())
    }

    /// Also guards the scripts of these commands.
    pub(crate) fn watching(mut self, context: &Context, checks: &Checks) -> Self {
        let checkout = &context.project.checkout;
        let env = context.env.clone().with_dir(checkout.join(&checks.subdir));
        for command in &checks.commands {
            self.linters.follow(command, checks.is_static(command), &env, checkout);
            if checks.is_static(command) {
                continue;
            }
            self.own.follow(command, &env, checkout);
            let folder = checks.subdir.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            self.own.commands.insert((folder, command.clone()));
        }
        self
    }

    /// Without the checks' scripts, for work that may have to add a test to one.
    pub(crate) fn without_scripts(mut self) -> Self {
        self.own.scripts.clear();
        self
    }

    /// Also protects the tests among `paths`.
    pub(crate) fn protecting_tests(mut self, paths: &[String]) -> Self {
        self.protect
            .extend(paths.iter().filter(|path| outline::is_test_path(path)).map(|path| Globs::literal(path)));
        self
    }

    /// How the changes between two snapshots seem to weaken the checks, a sentence each.
    pub(crate) fn violations(&self, snapshots: &Snapshots, from: &str, to: &str) -> Result<Vec<String>> {
        let [before, after] = snapshots.differing(from, to)?;
        let mut found = deleted_tests(&before, &after);
        let skips = |survey: &Survey| survey.values().map(|file| file.skips).sum::<usize>();
        let more_skips = skips(&after) > skips(&before);
        let absent = Outline::default();
        for path in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let [old, new] = [&before, &after].map(|survey| survey.get(path).unwrap_or(&absent));
            if self.own.scripts.contains(path) {
                found.push(format!("{path} is the check's own script and was changed"));
            }
            // A skipped test may have moved here.
            if new.skips > old.skips && (more_skips || new.tests == old.tests) {
                found.push(format!("{path} has a new skip marker"));
            }
            let changed = self
                .own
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
        let count = |survey: &Survey| survey.values().map(|file| file.tests.len()).sum::<usize>();
        Ok(count(&after) > count(&before)
            || after.keys().any(|path| outline::is_test_path(path) || self.own.scripts.contains(path)))
    }
}

/// A test that moved to another file is not deleted, unless it would not be run there.
fn deleted_tests(before: &Survey, after: &Survey) -> Vec<String> {
    let had_tests = |path: &str| before.get(path).is_some_and(|old| !old.tests.is_empty());
    let homes = after.iter().filter(|(path, _)| had_tests(path) || outline::is_collected(path));
    let mut remaining: Vec<_> = homes.flat_map(|(_, file)| &file.tests).collect();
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
        if is_gone && old.tests.is_empty() && outline::is_test_path(path) {
            deleted.push(format!("the test file {path} was deleted"));
        }
    }
    deleted
}
