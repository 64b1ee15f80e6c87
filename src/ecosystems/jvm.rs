//! The XML reports that Maven and Gradle write in each module.

use std::path::{Path, PathBuf};

use super::invocation::Invocation;
use super::report_files::{ReportFiles, read_text};
use super::results::{Results, Status, junit};
use crate::sys::{Result, fs};

/// The names under which runners report a class that failed outside its tests.
const WHOLE_CLASS: [&str; 4] = ["", "initializationError", "classMethod", "executionError"];
/// A report in one of these is a test's data, or another checkout's.
const OTHERS_FOLDERS: [&str; 3] = ["test-classes", "resources", ".omghc"];

/// Notes that the check may run `tool`, which prints nothing when it is told to be quiet.
pub(super) fn expect(check: &Invocation, tool: &str, build_files: &[&str]) -> Result<()> {
    if check.line.contains(tool) || check.is_within(build_files) {
        fs::write(&marker(check.temp_dir, tool), "")?;
    }
    Ok(())
}

/// Other checks are spared the search for reports.
pub(super) fn is_expected(files: &ReportFiles, tool: &str) -> bool {
    marker(files.temp_dir, tool).exists()
}

fn marker(temp_dir: &Path, tool: &str) -> PathBuf {
    temp_dir.join(format!("{tool}.expected"))
}

/// The folder of a report's module, from the root. `folder` is the one for reports in the module's build folder.
pub(super) fn module_of(files: &ReportFiles, report: &Path, folder: &str) -> Option<String> {
    let path = report.strip_prefix(files.checkout).ok()?;
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let above = &parts[..parts.iter().rposition(|part| part.ends_with(folder))?];
    let is_own = !above.iter().any(|part| OTHERS_FOLDERS.contains(&part.as_ref()));
    is_own.then(|| above[..above.len().saturating_sub(1)].join("/"))
}

/// Names start with their module, since two modules may have the same class.
pub(super) fn read(files: &ReportFiles, reports: &[PathBuf], folder: &str) -> Result<Results> {
    let mut all = Results::default();
    for report in reports {
        let Some(module) = module_of(files, report, folder) else { continue };
        let mut own = Results::default();
        junit::read(&read_text(report)?, &mut own);
        for (name, mut test) in std::mem::take(&mut own.tests) {
            let (class, method) = name.split_once("::").unwrap_or((&name, ""));
            if test.status != Status::Passed && (WHOLE_CLASS.contains(&method) || method == class) {
                test.suite = Some(class.to_owned());
            }
            own.add(name.trim_end_matches("()"), test);
        }
        if !module.is_empty() {
            own.put_under(&module);
        }
        all.merge(&own);
    }
    Ok(all)
}
