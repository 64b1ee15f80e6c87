//! Runs the checks without what silences them, and says what follows from that.

use std::collections::BTreeMap;

use super::{comments, settings};
use crate::sys::{Result, text};
use crate::verify::comparison::Findings;
use crate::verify::inspector::Inspector;
use crate::verify::proof::fails_without_naming_a_test;
use crate::verify::{Report, contract};

const CHANGES_NAMED: usize = 6;

pub(in crate::verify) fn check(inspector: &Inspector, findings: &mut Findings) -> Result<()> {
    let Inspector { contract, check_target, check_run, .. } = inspector;
    let snapshots = check_target.snapshots();
    let (Some(first), Some(_)) = (&inspector.first, &snapshots.git) else { return Ok(()) };
    let linters = contract.guard.as_ref().map(|guard| guard.linters.clone()).unwrap_or_default();
    let settings = settings::changed(snapshots, inspector.trees(), &inspector.files, &linters)?;
    let comments = comments::added(snapshots, inspector.trees(), &inspector.files)?;

    findings.silenced.extend(settings.paths().map(|path| format!("{path} is changed")));
    findings.silenced.extend(comments.iter().flat_map(|file| file.descriptions.clone()));
    findings.silencing_files.extend(settings.paths().chain(comments.iter().map(|file| &file.path)).cloned());
    if findings.silenced.is_empty() || contract.allows_test_changes() {
        return Ok(());
    }
    let changes = text::listed(&findings.silenced, CHANGES_NAMED);
    findings.notes.push(format!("It changes what linters or the like enforce: {changes}"));

    let had_complaints = |command: &str| first.get(command).is_some_and(fails_without_naming_a_test);
    let affected = contract.checks.only(|command| {
        let passes = check_run.report.get(command).is_some_and(|now| now.passed);
        passes && (linters.are_run_by(command) || had_complaints(command))
    });
    if affected.is_empty() {
        return Ok(());
    }
    let mut rewritten = BTreeMap::from_iter(settings.rewritten);
    for file in comments.into_iter().filter(|file| !settings.restored.contains(&file.path)) {
        rewritten.insert(file.path, file.without);
    }
    let tree =
        snapshots.compose(&check_run.tree, inspector.base, &settings.restored, &Vec::from_iter(rewritten))?;
    let Report(results) = contract::run_on(*check_target, &affected, &tree, &[])?;
    for result in results.iter().filter(|result| !result.passed) {
        let (command, cause) = (&result.command, text::one_line(&result.output, 300));
        if had_complaints(command) {
            findings.objections.push(format!("`{command}` failed at the start, and passes only because it is silenced: {changes}. Without that: {cause}"));
        } else {
            findings.questions.push(format!(
                "`{command}` passes only because it is silenced: {changes}. Without that: {cause}"
            ));
        }
    }
    Ok(())
}
