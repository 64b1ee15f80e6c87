//! Which files' tests a run of the checks has reported.

use std::collections::HashSet;

use crate::ecosystems::results::{Results, leaf};
use crate::workspace::outline::{self, Outline};

/// The files and words in the names of a run's tests.
pub(super) struct Reported<'a> {
    files: HashSet<&'a str>,
    kinds_of_file: HashSet<&'a str>,
    parts: HashSet<&'a str>,
    names: &'a Results,
}

impl<'a> Reported<'a> {
    pub(super) fn in_run(results: &'a Results) -> Self {
        let first_part = |name: &'a String| {
            let file = name.split("::").next().unwrap_or(name);
            file.split(" > ").next().unwrap_or(file).trim_start_matches("./")
        };
        let files: HashSet<_> =
            results.tests.keys().map(first_part).filter(|file| outline::is_source(file)).collect();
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
        if self.has_kind_of(path) {
            return false;
        }
        let titles = tests_in(path, source);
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
