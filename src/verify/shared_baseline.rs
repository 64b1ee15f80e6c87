//! One first run of the checks for all the attempts that start from the same tree.

use std::path::{MAIN_SEPARATOR, Path};
use std::sync::{Mutex, PoisonError};

use serde_json::json;

use super::{CheckResult, CheckRun, CheckTarget, Contract, Report};
use crate::ecosystems::results::Results;
use crate::sys::{Result, TreeId};
use crate::workspace;

#[derive(Default)]
pub(crate) struct SharedBaseline(Mutex<Option<FirstRun>>);

struct FirstRun {
    tree: TreeId,
    /// As it is spelled in `report`.
    room: String,
    /// In JSON, so that the room is replaced in commands, output and tests' names alike.
    report: String,
}

impl SharedBaseline {
    /// As [`Contract::pin`], in the true copy at `copy`. It waits for an attempt that is running the checks already.
    pub(crate) fn pin(
        &self,
        contract: &mut Contract,
        target: &dyn CheckTarget,
        copy: &Path,
    ) -> Result<CheckRun> {
        let room = in_json(workspace::room_of(copy));
        let mut first = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(FirstRun { tree, room: their_room, report }) = &*first else {
            let check_run = contract.pin(target)?;
            // Checks that write to the tree must do so in each copy.
            if contract.pinned()?.outputs.is_empty() {
                let results: Vec<_> =
                    check_run.report.0.iter().map(|check| (check, &check.results)).collect();
                *first =
                    Some(FirstRun { tree: check_run.tree.clone(), room, report: json!(results).to_string() });
            }
            return Ok(check_run);
        };
        let tree = tree.clone();
        let report = parse(&report.replace(their_room, &room));
        drop(first);

        let has_same_checks = report.0.iter().map(|check| &check.command).eq(&contract.checks.commands);
        if !has_same_checks || target.tree()? != tree {
            return contract.pin(target);
        }
        let check_run = CheckRun { tree, report, flaky: Vec::new(), began: target.now()? };
        contract.advance(target, &check_run)?;
        Ok(check_run)
    }
}

/// With a separator at its end, so that it is no part of another name.
fn in_json(room: &Path) -> String {
    json!(format!("{}{MAIN_SEPARATOR}", room.display())).to_string().trim_matches('"').to_owned()
}

fn parse(report: &str) -> Report {
    let checks: Vec<(CheckResult, Results)> = serde_json::from_str(report).unwrap_or_default();
    Report(checks.into_iter().map(|(check, results)| CheckResult { results, ..check }).collect())
}
