//! Joins the reports of a build's modules with what the build tool printed.

use super::results::{Results, Run, Status, Tally, Test};

/// A module that could not be built. The tests of any module may be missing because of it.
pub(super) fn not_built(module: &str, errors: &str) -> (String, Test) {
    (format!("build of {module}"), Test { suite: Some(String::new()), ..Test::failed(errors) })
}

/// The printed tests and totals count where there is no report, or where the reports lack every failure.
pub(super) fn add(mut reported: Results, printed: Vec<Run>, results: &mut Results) {
    let has_reports = reported.is_read;
    for run in printed {
        let (unbuilt, tests): (Vec<_>, Vec<_>) =
            run.tests.into_iter().partition(|(_, test)| test.suite.is_some());
        if !has_reports {
            if !tests.is_empty() || run.totals != Some(Tally::default()) {
                reported.add_run(tests, run.totals);
            }
        } else if reported.failing().next().is_none() {
            let failures = tests.into_iter().filter(|(_, test)| test.status == Status::Failed);
            let totals = run.totals.map(|totals| Tally { failed: totals.failed, ..Tally::default() });
            reported.add_run(failures, totals);
        }
        reported.is_cut_short |= run.totals.is_none();
        // A command that ran no test may be a mere build, which has no results when it passes either.
        if reported.is_read {
            for (name, test) in unbuilt {
                reported.add(&name, test);
            }
        }
    }
    results.merge(&reported);
}
