//! The reports that `pytest_plugin.py` writes, one for each run of pytest.

use std::path::Path;

use serde::Deserialize;

use crate::ecosystems::results::{Run, Status, Tally, Test};
use crate::sys::{Result, fs};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Event {
    Result { name: String, status: Status, message: String },
    Finished,
}

/// Makes `dir` a folder for `PYTHONPATH` in which pytest finds the plugin.
pub(super) fn install_plugin(dir: &Path) -> Result<()> {
    let metadata = dir.join("omghc_report-1.dist-info");
    fs::write(&dir.join("omghc_report.py"), include_str!("pytest_plugin.py"))?;
    fs::write(&metadata.join("METADATA"), "Metadata-Version: 2.1\nName: omghc-report\nVersion: 1\n")?;
    fs::write(&metadata.join("entry_points.txt"), "[pytest11]\nomghc_report = omghc_report\n")
}

impl Run {
    /// `root` is left out of names and messages.
    pub(super) fn read(report: &str, root: &str) -> Self {
        let mut run = Self::default();
        for event in report.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            match event {
                Event::Result { name, status, message } => {
                    run.record(&name.replace(root, ""), status, &message.replace(root, ""));
                }
                Event::Finished => run.totals = Some(Tally::default()),
            }
        }
        run
    }

    /// A test has a result for each phase and subtest. The first failure counts.
    pub(super) fn record(&mut self, name: &str, status: Status, message: &str) {
        let test = self.tests.entry(name.to_owned()).or_insert(Test::new(status));
        if status == Status::Failed && test.message.is_empty() {
            *test = Test::failed(message);
        }
        if status != Status::Passed && !name.contains("::") {
            test.suite = Some(name.to_owned());
        }
    }
}

/// Each run once: from its report where it wrote one, or else from what it printed.
pub(super) fn prefer_reports(mut printed: Vec<Run>, reported: Vec<Run>) -> Vec<Run> {
    let mut runs = Vec::new();
    for report in reported {
        let shares_a_test =
            |run: &Run| !run.has_no_report && run.tests.keys().any(|name| report.tests.contains_key(name));
        let names_none = |run: &Run| !run.has_no_report && run.tests.is_empty();
        let same = printed.iter().position(shares_a_test).or_else(|| printed.iter().position(names_none));
        if let Some(at) = same {
            printed.remove(at);
        }
        runs.push(report);
    }
    runs.extend(printed);
    runs
}
