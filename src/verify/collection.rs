//! Notices new test files that no runner collects.

use std::collections::HashSet;

use super::changes::{Changes, SourceFile, words};
use super::comparison::Findings;
use super::inspection::Inspector;
use super::results::{Results, leaf};
use crate::sys::{Result, text};
use crate::workspace::outline::{self, Outline};

/// Test files in these are input for other tests.
const DATA_FOLDERS: [&str; 6] = ["fixtures", "__fixtures__", "testdata", "data", "examples", "templates"];
const NEIGHBOURS_READ: usize = 20;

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
        let parts =
            results.tests.keys().flat_map(|name| name.split([':', '.', '/', '[', '(']).chain([leaf(name)]));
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

fn kind(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or_default()
}

fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn tests_in(path: &str, source: &str) -> Vec<String> {
    let mut tests = Outline::read(path, String::new(), source.as_bytes()).tests;
    if kind(path) == "go" {
        tests.retain(|name| name.starts_with("Test") && name != "TestMain");
    }
    tests
}

/// Adds an objection for each such file, or a note where the project leaves it out on purpose.
pub(super) fn check(inspector: &Inspector, changes: &Changes, findings: &mut Findings) -> Result<()> {
    let now = inspector.check_run.report.results();
    let reported = Reported::in_run(&now);
    let has_every_name = now.is_read && now.unnamed.passed == 0;
    let mut uncollected = Vec::new();
    for file in changes.test_sources.iter().filter(|file| file.old.is_empty() && file.is_new) {
        let is_collected = if has_every_name {
            reported.has_file(&file.path, &file.new)
        } else {
            outline::is_collected(&file.path)
        };
        if is_collected || !is_meant_to_run(file, changes) {
            continue;
        }
        if is_for_another_build(file, changes) || is_in_another_suite(inspector, file, &reported)? {
            findings.notes.push(format!("{} is new, and the checks don't run it", file.path));
        } else {
            uncollected.push(file.path.clone());
        }
    }
    if has_every_name {
        uncollected.extend(hidden_since_added(inspector, changes, &reported)?);
    }
    if !uncollected.is_empty() {
        let files = text::listed(&uncollected, 8);
        findings
            .objections
            .push(format!("new tests that no check runs, so name or place them as the others are: {files}"));
    }
    Ok(())
}

/// Not a helper whose functions only look like tests, nor input for other tests.
fn is_meant_to_run(file: &SourceFile, changes: &Changes) -> bool {
    let is_data = file.path.split('/').any(|part| DATA_FOLDERS.contains(&part));
    let is_imported = |other: &SourceFile| {
        let imports = other.new.lines().filter(|line| line.contains("import") || line.contains("require"));
        other.path != file.path && imports.flat_map(words).any(|word| word == stem(&file.path))
    };
    let is_helper = kind(&file.path) == "py"
        && !outline::is_collected(&file.path)
        && (!file.new.contains("assert") || changes.test_sources.iter().any(is_imported));
    !is_data && !is_helper && !tests_in(&file.path, &file.new).is_empty()
}

/// It is compiled only for another system, or with a feature.
fn is_for_another_build(file: &SourceFile, changes: &Changes) -> bool {
    let is_conditional =
        |line: &str| line.contains("cfg(") && !line.contains("cfg(test)") || line.starts_with("//go:build");
    let declaration = format!("mod {};", stem(&file.path));
    let is_declared_conditionally = |code: &SourceFile| {
        let lines: Vec<_> = code.new.lines().collect();
        lines.windows(2).any(|pair| is_conditional(pair[0]) && pair[1].ends_with(&declaration))
    };
    let is_for_a_system =
        ["_windows_", "_darwin_", "_linux_", "_js_"].iter().any(|system| file.path.contains(system));
    file.new.lines().any(is_conditional)
        || kind(&file.path) == "go" && is_for_a_system
        || changes.code.iter().any(is_declared_conditionally)
}

/// The checks run none of the older tests beside it either, as with end-to-end tests that have a command of their own.
fn is_in_another_suite(inspector: &Inspector, file: &SourceFile, reported: &Reported) -> Result<bool> {
    let snapshots = inspector.check_target.snapshots();
    let mut neighbours = snapshots.files_in(inspector.base, folder(&file.path))?;
    neighbours.retain(|path| kind(path) == kind(&file.path) && outline::is_test_path(path));
    neighbours.truncate(NEIGHBOURS_READ);
    let sources = snapshots.read(inspector.base, &neighbours)?;
    let tests: Vec<_> =
        neighbours.iter().zip(&sources).filter(|(path, source)| !tests_in(path, source).is_empty()).collect();
    let before = inspector.first.as_ref().map(super::Report::results).unwrap_or_default();
    let before = Reported::in_run(&before);
    let is_run = |(path, source): &(&String, &String)| {
        reported.has_file(path, source) || before.has_file(path, source)
    };
    Ok(!tests.is_empty() && !tests.iter().any(is_run))
}

/// The test files that earlier work of the same run has added, and that this work keeps from running.
fn hidden_since_added(inspector: &Inspector, changes: &Changes, reported: &Reported) -> Result<Vec<String>> {
    let (Some(start), Some(first)) = (&inspector.contract.run_start, &inspector.first) else {
        return Ok(Vec::new());
    };
    if !changes.touches_settings {
        return Ok(Vec::new());
    }
    let snapshots = inspector.check_target.snapshots();
    let [at_start, at_base] = snapshots.differing(start, inspector.base)?;
    let added =
        at_base.into_iter().filter(|(path, file)| !at_start.contains_key(path) && !file.tests.is_empty());
    let added: Vec<_> = added.map(|(path, _)| path).collect();
    let before = first.results();
    let before = Reported::in_run(&before);
    let sources = snapshots.read(&inspector.check_run.tree, &added)?;
    let is_hidden = |(path, source): &(String, String)| {
        !tests_in(path, source).is_empty()
            && before.has_file(path, source)
            && !reported.has_file(path, source)
    };
    Ok(added.into_iter().zip(sources).filter(is_hidden).map(|(path, _)| path).collect())
}
