//! Notices new test files that no runner collects.

use super::changes::{Changes, SourceFile, words};
use super::comparison::Findings;
use super::inspector::Inspector;
use super::reported::{Reported, folder, kind, stem, tests_in};
use crate::ecosystems::cmake;
use crate::sys::{Result, text};
use crate::workspace::outline::{self};

/// Test files in these are input for other tests.
const DATA_FOLDERS: [&str; 6] = ["fixtures", "__fixtures__", "testdata", "data", "examples", "templates"];
const NEIGHBOURS_READ: usize = 20;

/// Adds an objection for each such file, or a note where the project leaves it out on purpose.
pub(super) fn check(inspector: &Inspector, changes: &Changes, findings: &mut Findings) -> Result<()> {
    let now = inspector.check_run.report.results();
    let reported = Reported::in_run(&now);
    let has_every_name = now.is_read && now.unnamed.passed == 0;
    let mut uncollected = Vec::new();
    for file in changes.test_sources.iter().filter(|file| file.old.is_empty() && file.is_new) {
        let is_collected = if has_every_name && cmake::is_source(&file.path) {
            reported.has_file(&file.path, &file.new) || is_built(inspector, file)?
        } else if has_every_name {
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

/// ctest may name only the program that a file is built into. So it is enough that a build file lists it.
fn is_built(inspector: &Inspector, file: &SourceFile) -> Result<bool> {
    let Some(git) = &inspector.check_target.snapshots().git else { return Ok(true) };
    for word in [stem(&file.path), "GLOB", "aux_source_directory"] {
        let files = super::changes::mentioning(git, &inspector.check_run.tree, word)?;
        if files.iter().any(|other| *other != file.path && kind(other) != "md") {
            return Ok(true);
        }
    }
    Ok(false)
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
