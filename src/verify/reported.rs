//! Which files' tests a run of the checks has reported.

use std::collections::HashSet;

use crate::ecosystems::results::{Results, leaf};
use crate::workspace::outline::{self, Outline};

/// The files and words in the names of a run's tests.
pub(super) struct Reported<'a> {
    files: HashSet<&'a str>,
    kinds_of_file: HashSet<&'a str>,
    parts: HashSet<&'a str>,
    /// Those of runners that name no file.
    bare_titles: HashSet<&'a str>,
    names: &'a Results,
}

impl<'a> Reported<'a> {
    pub(super) fn in_run(results: &'a Results) -> Self {
        let files: HashSet<_> = results.tests.keys().filter_map(|name| file_of(name)).collect();
        let without_file = results.tests.keys().filter(|name| file_of(name).is_none());
        let parts = results
            .tests
            .keys()
            .flat_map(|name| name.split([':', '.', '/', '[', '(', '$', '+']).chain([leaf(name)]));
        // A class may follow its module.
        let parts = parts.map(|part| part.rsplit(" > ").next().unwrap_or(part));
        Self {
            kinds_of_file: files.iter().map(|file| kind(file)).collect(),
            files,
            parts: parts.collect(),
            bare_titles: without_file.filter_map(|name| name.rsplit(" > ").next()).collect(),
            names: results,
        }
    }

    /// Whether the runner names files with this one's ending.
    pub(super) fn has_kind_of(&self, path: &str) -> bool {
        self.kinds_of_file.contains(kind(path))
    }

    /// Whether a test of this file is among them.
    pub(super) fn has_file(&self, path: &str, source: &str) -> bool {
        // A runner names files from its own working directory.
        let mut endings = path.match_indices('/').map(|(at, _)| &path[at + 1..]).chain([path]);
        if endings.any(|ending| self.files.contains(ending)) {
            return true;
        }
        let titles = tests_in(path, source);
        if self.has_kind_of(path) {
            // Another package may have another runner.
            return titles.iter().any(|title| self.bare_titles.contains(title.as_str()));
        }
        // A title may be a template.
        let fixed_start =
            |title: &'_ String| title.split(['$', '%', '\\']).next().unwrap_or_default().to_owned();
        let is_in_a_name = |title: &String| {
            let start = fixed_start(title);
            self.names.tests.keys().any(|name| name.contains(&start))
        };
        self.parts.contains(stem(path)) && kind(path) != "rs"
            || titles.iter().any(|title| self.parts.contains(title.as_str()))
            || titles.iter().filter(|title| title.contains([' ', '$', '%'])).take(20).any(is_in_a_name)
    }
}

/// The file that a test's name starts with, or that follows the name of a monorepo's task.
fn file_of(name: &str) -> Option<&str> {
    let start = name.split("::").next().unwrap_or(name);
    let mut parts = start.split(" > ").map(|part| part.trim_start_matches("./"));
    let first = parts.next().filter(|part| outline::is_source(part));
    first.or_else(|| {
        parts
            .next()
            .filter(|part| outline::is_source(part) && outline::is_test_path(part) && !part.contains(' '))
    })
}

pub(super) fn kind(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or_default()
}

pub(super) fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}

pub(super) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn tests_in(path: &str, source: &str) -> Vec<String> {
    let mut tests = Outline::read(path, String::new(), source.as_bytes()).tests;
    if kind(path) == "go" {
        tests.retain(|name| name.starts_with("Test") && name != "TestMain");
    }
    tests
}
