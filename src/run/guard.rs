//! Notices changes that make the checks pass by weakening them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::check_scripts::CheckScripts;
use super::facts::{self, Facts};
use super::snapshots::Survey;
use super::{Checks, Snapshots, protect};
use crate::catalog::prompt;
use crate::config::Context;
use crate::sys::Result;

/// Built from the tree before the work, and stored, so that the work can't change what is guarded.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Guard {
    protect: Vec<String>,
    #[serde(flatten)]
    own: CheckScripts,
}

impl Guard {
    /// Protects the `typed` globs and those of the settings.
    pub(crate) fn new(context: &Context, checks: &Checks, typed: &[String]) -> Result<Self> {
        let typed = typed.iter().flat_map(|glob| protect::readings(context, glob));
        let protect: Vec<_> = typed.chain(context.settings.run.protect.clone()).collect();
        protect::matcher(&protect)?;
        Ok(Self { protect, ..Self::default() }.watching(context, checks))
    }

    /// Also guards the scripts of these commands.
    pub(crate) fn watching(mut self, context: &Context, checks: &Checks) -> Self {
        let checkout = &context.project.checkout;
        let env = context.env.clone().with_dir(checkout.join(&checks.subdir));
        for command in &checks.commands {
            self.own.follow(command, &env, checkout);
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
        let protected = protect::matcher(&self.protect)?;
        let mut found = deleted_tests(&before, &after);
        let skips = |survey: &Survey| survey.values().map(|facts| facts.skips).sum::<usize>();
        let more_skips = skips(&after) > skips(&before);
        let absent = Facts::default();
        for path in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let [old, new] = [&before, &after].map(|survey| survey.get(path).unwrap_or(&absent));
            if protected.is_match(path) {
                found.push(format!("{path} is protected and was changed"));
            } else if self.own.scripts.contains(path) {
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
        let count = |survey: &Survey| survey.values().map(|facts| facts.tests.len()).sum::<usize>();
        Ok(count(&after) > count(&before)
            || after.keys().any(|path| facts::is_test_path(path) || self.own.scripts.contains(path)))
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
