//! Sorts what the work changed into code and tests, and mixes the old side of one with the new side of the other.

mod examples;
mod helpers;
mod inline;
mod manifests;
mod roles;
mod rust_items;
mod setup_files;
mod test_paths;

use std::collections::{BTreeSet, HashMap, HashSet};

pub(super) use helpers::mentioning;
use roles::Role;
pub(super) use setup_files::is_runner_settings;
pub(super) use test_paths::is_test;

use super::guard::Guard;
use crate::ecosystems::cmake::{self, lists};
use crate::ecosystems::results::Results;
use crate::sys::{Result, TreeId};
use crate::workspace::Snapshots;
use crate::workspace::outline::{self, Outline};

/// New tests may need what these add, and the old code builds with them too.
const DEPENDENCY_LISTS: [&str; 2] = ["go.mod", "go.sum"];

/// The code or the tests in one changed file. A side on which the file does not exist is empty.
#[derive(Default)]
pub(super) struct SourceFile {
    pub(super) path: String,
    pub(super) old: String,
    pub(super) new: String,
    pub(super) is_new: bool,
    /// For tests that share their file with code: that file before the work.
    pub(super) whole_old: Option<String>,
}

/// How one tree gets the tests of another.
#[derive(Default)]
struct Overlay {
    /// These are taken as they are.
    taken: Vec<String>,
    /// These get a text that has parts of both.
    mixed: Vec<(String, String)>,
}

#[derive(Default)]
pub(super) struct Changes {
    /// Each changed source file that is no test, without its inline tests.
    pub(super) code: Vec<SourceFile>,
    /// Each changed test or helper that is source code, and the inline tests that changed.
    pub(super) test_sources: Vec<SourceFile>,
    /// The files in which tests, their data or the runner's settings changed.
    pub(super) test_files: Vec<String>,
    pub(super) touches_settings: bool,
    pub(super) touches_test_data: bool,
    /// The files that lost an example which was run as a test, with no place to put it back.
    pub(super) lost_examples: Vec<String>,
    /// The inline tests that went with their file.
    pub(super) deleted_inline: BTreeSet<String>,
    old_tests: Overlay,
    new_tests: Overlay,
}

/// A changed file that is code, whole.
struct CodeFile<'a> {
    path: &'a str,
    old: &'a str,
    new: &'a str,
    /// The path that it had, if it moved here.
    moved_from: Option<&'a str>,
    has_moved_away: bool,
    runs_examples: bool,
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
        let moved_away: HashSet<_> = renamed.values().collect();
        let new_examples =
            std::cell::LazyCell::new(|| new.iter().flat_map(|text| examples::all(text)).collect());

        let mut lookups = 0..helpers::MAX_NAMES_LOOKED_UP;

        for (path, role) in paths.iter().zip(roles) {
            let (old, new) = texts.get(path).copied().unwrap_or_default();
            let mut is_helper = |git| helpers::were_edited(git, from, path, [old, new], before, &mut lookups);
            match role {
                Role::Code
                    if !new.is_empty() && snapshots.git.as_ref().map_or(Ok(false), &mut is_helper)? =>
                {
                    changes.add_test(path, old, new, true);
                }
                Role::Code => {
                    let moved_from = renamed.get(path);
                    let file = CodeFile {
                        path,
                        old: moved_from.and_then(|source| texts.get(source)).map_or(old, |(old, _)| old),
                        new,
                        moved_from: moved_from.map(String::as_str),
                        has_moved_away: moved_away.contains(path),
                        runs_examples: before.starting_with(path).next().is_some(),
                    };
                    changes.add_code(&file, || &*new_examples);
                }
                Role::Test => changes.add_test(path, old, new, !renamed.contains_key(path)),
                Role::Settings => changes.add_settings(path),
                Role::Manifest if path.ends_with(lists::NAME) => changes.add_cmake_lists(path, old, new),
                Role::Manifest => changes.add_manifest(path, old, new, guard),
                Role::Other if DEPENDENCY_LISTS.iter().any(|name| path.ends_with(name)) => {
                    changes.new_tests.taken.push(path.clone());
                }
                Role::Other => {}
            }
        }
        changes.declare_new_modules(&texts);
        changes.keep_listed_tests(paths);
        Ok(changes)
    }

    fn add_test(&mut self, path: &str, old: &str, new: &str, may_be_new: bool) {
        self.test_files.push(path.to_owned());
        self.old_tests.taken.push(path.to_owned());
        self.new_tests.taken.push(path.to_owned());
        if outline::is_source(path) {
            let is_new = may_be_new && old.is_empty();
            let (path, old, new) = (path.to_owned(), old.to_owned(), new.to_owned());
            self.test_sources.push(SourceFile { path, old, new, is_new, whole_old: None });
        } else {
            self.touches_test_data = true;
        }
    }

    fn add_settings(&mut self, path: &str) {
        self.touches_settings = true;
        self.test_files.push(path.to_owned());
        self.old_tests.taken.push(path.to_owned());
        self.new_tests.taken.push(path.to_owned());
    }

    fn add_manifest(&mut self, path: &str, old: &str, new: &str, guard: &Guard) {
        let Some(with_old_runner) = manifests::with_old_runner(path, old, new, guard) else {
            return self.add_settings(path);
        };
        if with_old_runner != new {
            self.touches_settings = true;
            self.test_files.push(path.to_owned());
            self.old_tests.mixed.push((path.to_owned(), with_old_runner));
        }
        let with_new_runner = manifests::with_old_runner(path, new, old, guard);
        if let Some(text) = with_new_runner.filter(|text| text != old && !new.is_empty()) {
            self.new_tests.mixed.push((path.to_owned(), text));
        }
    }

    fn add_cmake_lists(&mut self, path: &str, old: &str, new: &str) {
        let Some(with_old_tests) = lists::with_old_tests(old, new, is_test) else {
            return self.add_settings(path);
        };
        if with_old_tests != new {
            self.touches_settings = true;
            self.test_files.push(path.to_owned());
            self.old_tests.mixed.push((path.to_owned(), with_old_tests));
        }
        if is_test(path) {
            self.new_tests.taken.push(path.to_owned());
        } else if !new.is_empty() {
            self.new_tests.mixed.push((path.to_owned(), lists::with_old_sources(old, new, is_test)));
        }
    }

    /// `CMake` fails on a missing file, so the new test files stay where the new lists do.
    fn keep_listed_tests(&mut self, paths: &[String]) {
        if paths.iter().any(|path| path.ends_with(lists::NAME) && !self.old_tests.taken.contains(path)) {
            let added = self.test_sources.iter().filter(|file| file.is_new && cmake::is_source(&file.path));
            let added: HashSet<_> = added.map(|file| &file.path).collect();
            self.old_tests.taken.retain(|path| !added.contains(path));
        }
    }

    /// `new_examples` are those in all changed files, since one may have moved.
    fn add_code<'e>(&mut self, file: &CodeFile, new_examples: impl FnOnce() -> &'e HashSet<String>) {
        let &CodeFile { path, old, new, .. } = file;
        let [(old_code, old_tests), (new_code, new_tests)] = [old, new].map(|text| inline::split(path, text));
        let (mut new_with_old_examples, mut old_with_new_examples) = (new.to_owned(), old.to_owned());
        if file.runs_examples {
            new_with_old_examples = examples::put_back(path, old, new);
            old_with_new_examples = examples::put_back(path, new, old);
            let (kept, elsewhere) = (examples::all(&new_with_old_examples), new_examples());
            if examples::all(old)
                .iter()
                .any(|example| !kept.contains(example) && !elsewhere.contains(example))
            {
                self.lost_examples.push(path.to_owned());
            }
        }
        let tests_differ = old_tests.split_whitespace().ne(new_tests.split_whitespace());
        if (tests_differ || new_with_old_examples != new) && !file.has_moved_away {
            self.test_files.push(path.to_owned());
            if new.is_empty() {
                self.deleted_inline.extend(Outline::read(path, String::new(), old.as_bytes()).tests);
            } else {
                self.old_tests
                    .mixed
                    .push((path.to_owned(), inline::combine(path, &new_with_old_examples, old)));
            }
            self.test_sources.push(SourceFile {
                path: path.to_owned(),
                old: old_tests,
                new: new_tests,
                is_new: old.is_empty(),
                whole_old: Some(old.to_owned()),
            });
        }
        if (tests_differ || old_with_new_examples != old) && !new.is_empty() {
            let old_path = file.moved_from.unwrap_or(path).to_owned();
            self.new_tests.mixed.push((old_path, inline::combine(path, &old_with_new_examples, new)));
        }
        let is_new = old.is_empty();
        self.code.push(SourceFile {
            path: path.to_owned(),
            old: old_code,
            new: new_code,
            is_new,
            whole_old: None,
        });
    }

    /// Rust builds the tests in a new file only where the file's module is declared.
    fn declare_new_modules(&mut self, texts: &HashMap<&String, (&str, &str)>) {
        let with_new_tests = self.test_sources.iter().filter(|file| file.is_new && file.whole_old.is_some());
        let modules = with_new_tests.filter_map(|file| file.path.strip_suffix(".rs"));
        let declarations: HashSet<_> = modules
            .filter_map(|path| Some(format!("mod {};", path.trim_end_matches("/mod").rsplit('/').next()?)))
            .collect();
        if declarations.is_empty() {
            return;
        }
        for parent in &self.code {
            let declared = parent.new.lines().filter_map(|line| Some(&line[line.find("mod ")?..]));
            for declaration in
                declared.filter(|line| declarations.contains(*line) && !parent.old.contains(line))
            {
                let mixed = &mut self.new_tests.mixed;
                let at = mixed.iter().position(|(path, _)| *path == parent.path).unwrap_or_else(|| {
                    mixed.push((parent.path.clone(), texts[&parent.path].0.to_owned()));
                    mixed.len() - 1
                });
                mixed[at].1.extend(["\n", declaration, "\n"]);
            }
        }
    }

    /// Whether the tests still say all that they did, but for the `names` that have gone.
    pub(super) fn only_rename(&self, names: &[String]) -> bool {
        let mut lost = HashMap::<&str, isize>::new();
        for file in &self.test_sources {
            words(&file.old).for_each(|word| *lost.entry(word).or_default() += 1);
            words(&file.new).for_each(|word| *lost.entry(word).or_default() -= 1);
        }
        let in_names: HashSet<_> = names.iter().flat_map(|name| words(name)).collect();
        lost.iter().all(|(word, times)| *times <= 0 || in_names.contains(word))
    }

    /// Whether every line of the original tests is still there, and their data and settings are the same.
    pub(super) fn only_add_lines(&self) -> bool {
        let keeps_its_lines = |file: &SourceFile| {
            let mut new = file.new.lines();
            file.old.lines().all(|old| new.any(|new| new == old))
        };
        !self.touches_settings && !self.touches_test_data && self.test_sources.iter().all(keeps_its_lines)
    }

    /// Whether a check's output names a changed test file, or a test in one.
    pub(super) fn are_named_in(&self, output: &str) -> bool {
        let is_named = |file: &SourceFile| {
            let name = file.path.rsplit('/').next().unwrap_or(&file.path);
            let stem = name.split('.').next().unwrap_or(name);
            let tests = Outline::read(&file.path, String::new(), file.new.as_bytes()).tests;
            output.contains(stem) || tests.iter().any(|test| output.contains(test))
        };
        self.test_sources.iter().any(is_named)
    }

    /// The new code with the original tests. `None` where that is the work itself.
    pub(super) fn originals(&self, snapshots: &Snapshots, [from, to]: [&str; 2]) -> Result<Option<TreeId>> {
        if self.test_files.is_empty() || self.old_tests.taken.is_empty() && self.old_tests.mixed.is_empty() {
            return Ok(None);
        }
        snapshots.compose(to, from, &self.old_tests.taken, &self.old_tests.mixed).map(Some)
    }

    /// The old code with the new tests. `None` where no test is added or changed.
    pub(super) fn new_tests_on_old_code(
        &self,
        snapshots: &Snapshots,
        [from, to]: [&str; 2],
    ) -> Result<Option<TreeId>> {
        let has_new_examples = self.new_tests.mixed.iter().any(|(path, _)| outline::is_source(path));
        let has_new_tests = self.test_sources.iter().any(|file| !file.new.is_empty());
        if !has_new_tests && !has_new_examples && !self.touches_test_data {
            return Ok(None);
        }
        snapshots.compose(from, to, &self.new_tests.taken, &self.new_tests.mixed).map(Some)
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
