//! Sorts what the work changed into code and tests, and puts the original tests back around the new code.

mod examples;
mod helpers;
mod inline;
mod manifests;
mod roles;
mod rust_items;
mod setup_files;

use std::collections::{BTreeSet, HashMap};

use roles::Role;

use super::guard::Guard;
use super::results::Results;
use crate::sys::Result;
use crate::workspace::Snapshots;
use crate::workspace::outline::{self, Outline};

#[derive(Default)]
pub(super) struct Changes {
    /// Each changed source file that is no test: its path, and its code before and after, without inline tests.
    pub(super) code: Vec<(String, String, String)>,
    /// The files in which tests, their data or the runner's settings changed.
    pub(super) test_files: Vec<String>,
    pub(super) touches_settings: bool,
    /// The files that lost an example which was run as a test, with no place to put it back.
    pub(super) lost_examples: Vec<String>,
    /// The inline tests that went with their file.
    pub(super) deleted_inline: BTreeSet<String>,
    /// How much less often each word stands in the tests than before.
    lost_words: HashMap<String, isize>,
    restored: Vec<String>,
    rewritten: Vec<(String, String)>,
}

impl Changes {
    pub(super) fn between(
        snapshots: &Snapshots,
        [from, to]: [&str; 2],
        paths: &[String],
        guard: &Guard,
        before: &Results,
    ) -> Result<Self> {
        let mut changes = Self::default();
        let roles = roles::of(snapshots, [from, to], paths, guard, before)?;
        let is_read = |(path, role): &(&String, Role)| {
            *role != Role::Other && (*role != Role::Test || outline::is_source(path))
        };
        let wanted: Vec<_> =
            paths.iter().zip(roles.iter().copied()).filter(is_read).map(|(path, _)| path.clone()).collect();
        let [old, new] = [snapshots.read(from, &wanted)?, snapshots.read(to, &wanted)?];
        let texts: HashMap<_, _> = wanted
            .iter()
            .zip(old.iter().zip(&new))
            .map(|(path, (old, new))| (path, (old.as_str(), new.as_str())))
            .collect();
        let renamed = snapshots.renames(from, to)?;

        for (path, role) in paths.iter().zip(roles) {
            let (old, new) = texts.get(path).copied().unwrap_or_default();
            let role = match (role, &snapshots.git) {
                (Role::Code, Some(git))
                    if !new.is_empty() && helpers::were_edited(git, from, path, [old, new], before)? =>
                {
                    Role::Test
                }
                _ => role,
            };
            let original = match role {
                Role::Test | Role::Settings => None,
                Role::Manifest => match manifests::with_old_runner(path, old, new, guard) {
                    Some(original) if original == new => continue,
                    original => original,
                },
                Role::Code => {
                    let old =
                        renamed.get(path).and_then(|source| texts.get(source)).map_or(old, |(old, _)| old);
                    let is_moved = renamed.values().any(|source| source == path);
                    let has_doctests = before.tests.keys().any(|test| test.starts_with(path.as_str()));
                    let all_new =
                        texts.values().map(|(_, new)| *new).filter(|_| has_doctests).collect::<Vec<_>>();
                    changes.read_code(path, old, new, is_moved, &all_new);
                    continue;
                }
                Role::Other => continue,
            };
            changes.touches_settings |= role != Role::Test;
            if role == Role::Test {
                changes.count_words(old, new);
            }
            changes.test_files.push(path.clone());
            match original {
                Some(text) => changes.rewritten.push((path.clone(), text)),
                None => changes.restored.push(path.clone()),
            }
        }
        Ok(changes)
    }

    /// Where the file's examples are run, `all_new` are the new texts of all changed files, to which one may have moved.
    fn read_code(&mut self, path: &str, old: &str, new: &str, is_moved: bool, all_new: &[&str]) {
        let [(old_code, old_tests), (new_code, new_tests)] = [old, new].map(|text| inline::split(path, text));
        let mut original = new_code.clone();
        if !all_new.is_empty() {
            original = examples::put_back(path, &old_code, &new_code);
            let kept: Vec<_> =
                all_new.iter().chain([&original.as_str()]).flat_map(|text| examples::all(text)).collect();
            if examples::all(old).iter().any(|example| !kept.contains(example)) {
                self.lost_examples.push(path.to_owned());
            }
        }
        if (original != new_code || old_tests.split_whitespace().ne(new_tests.split_whitespace()))
            && !is_moved
        {
            self.count_words(&old_tests, &new_tests);
            self.test_files.push(path.to_owned());
            if new.is_empty() {
                self.deleted_inline.extend(Outline::read(path, String::new(), old.as_bytes()).tests);
            } else {
                self.rewritten.push((path.to_owned(), inline::combine(path, &original, old)));
            }
        }
        self.code.push((path.to_owned(), old_code, new_code));
    }

    fn count_words(&mut self, old: &str, new: &str) {
        for (text, step) in [(old, 1), (new, -1)] {
            for word in words(text) {
                *self.lost_words.entry(word.to_owned()).or_default() += step;
            }
        }
    }

    /// Whether the tests still say all that they did, but for the `names` that have gone.
    pub(super) fn only_rename(&self, names: &[String]) -> bool {
        let in_names: BTreeSet<_> = names.iter().flat_map(|name| words(name)).collect();
        self.lost_words.iter().all(|(word, lost)| *lost <= 0 || in_names.contains(word.as_str()))
    }

    /// The new code with the original tests. `None` where that is the work itself.
    pub(super) fn originals(&self, snapshots: &Snapshots, [from, to]: [&str; 2]) -> Result<Option<String>> {
        if self.restored.is_empty() && self.rewritten.is_empty() {
            return Ok(None);
        }
        snapshots.compose(to, from, &self.restored, &self.rewritten).map(Some)
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub(super) use roles::is_test;
