//! The reports of jest, vitest and mocha, which `report.cjs` asks for.

use std::path::Path;

use serde::Deserialize;

use crate::ecosystems::invocation::Invocation;
use crate::ecosystems::report_files::{ReportFiles, read_text};
use crate::ecosystems::results::{Results, Run, Status, Test};
use crate::sys::{Result, fs};

/// jest's report. vitest and `report.cjs` write the same form.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestReport {
    test_results: Vec<JestFile>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JestFile {
    name: String,
    status: String,
    message: String,
    is_hook: bool,
    assertion_results: Vec<JestTest>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JestTest {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

pub(super) fn ask(check: &mut Invocation) -> Result<()> {
    let script = check.temp_dir.join("report.cjs");
    fs::write(&script, include_str!("report.cjs"))?;
    let quoted = script.to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
    check.add_to_var("NODE_OPTIONS", &format!("--require \"{quoted}\""));
    check.set_var("OMGHC_IN_RUNNER", "");
    Ok(())
}

pub(super) fn read(files: &ReportFiles, printed: Vec<Run>, results: &mut Results) -> Result<()> {
    let reports = files.in_temp_dir("json")?;
    let mut reported = Vec::new();
    for file in &reports {
        let report = serde_json::from_str::<JestReport>(&read_text(file)?);
        let mut own = Results::default();
        own.is_read = true;
        own.is_cut_short = report.is_err();
        let mut test_files = report.map(|report| report.test_results).unwrap_or_default();
        test_files.sort_by(|a, b| a.name.cmp(&b.name));
        for test_file in &test_files {
            test_file.add_to(&mut own, files.checkout);
        }
        reported.push(own.tally());
        results.merge(&own);
    }
    // One package may keep its runner from writing a report while the others write theirs.
    if printed.len() > reports.len() {
        for run in printed {
            match reported.iter().position(|tally| Some(*tally) == run.totals) {
                Some(at) => _ = reported.swap_remove(at),
                None => results.add_run(run.tests, run.totals),
            }
        }
    }
    Ok(())
}

impl JestFile {
    fn add_to(&self, results: &mut Results, checkout: &Path) {
        let path = Path::new(&self.name);
        let file = path.strip_prefix(checkout).unwrap_or(path).to_string_lossy().replace('\\', "/");
        for test in &self.assertion_results {
            let titles = [&file]
                .into_iter()
                .chain(&test.ancestor_titles)
                .chain([&test.title])
                .filter(|title| !title.is_empty());
            let name = titles.map(String::as_str).collect::<Vec<_>>().join(" > ");
            let message = test.failure_messages.iter().flatten().flat_map(|message| message.lines());
            let message: Vec<_> = message
                .filter(|line| {
                    !(line.trim_start().starts_with("at ")
                        && (line.contains("node_modules") || line.contains("node:")))
                })
                .collect();
            let result = match test.status.as_str() {
                "passed" => Test::new(Status::Passed),
                "failed" => {
                    Test { suite: self.is_hook.then(|| file.clone()), ..Test::failed(&message.join("\n")) }
                }
                _ => Test::new(Status::Skipped),
            };
            results.add(&name, result);
        }
        if self.status == "failed" && self.assertion_results.iter().all(|test| test.status != "failed") {
            results.add(&file, Test { suite: Some(file.clone()), ..Test::failed(&self.message) });
        }
    }
}
