//! What the sandbox adds to a check and to a call, under each mechanism of Linux.

use std::time::Duration;

use crate::figure::Figure;
use crate::measure::{median, medians};
use crate::support::{Call, Sandbox};

const CHECKS: usize = 21;
const CALLS: usize = 13;
const PROGRAMS: usize = 3_000;
const READ_MARKER: &str = "grep -qs private ~/.ssh/marker && echo open || echo hidden";

pub(crate) fn figures() -> Vec<Figure> {
    let mut figures = Vec::new();
    for mechanism in ["bubblewrap", "Landlock"] {
        let [confined, free] = [true, false].map(|is_confined| check(mechanism, is_confined));
        let work = format!("A check under {mechanism}, with 3,000 linked programs on `PATH`");
        figures.push(Figure::added(&work, confined, ("unconfined", free), 300.0));
        figures.push(call(mechanism));
    }
    figures
}

fn machine(mechanism: &str, is_confined: bool) -> Sandbox {
    let mut sandbox = Sandbox::repository(&[]);
    sandbox.write("../home/.ssh/marker", "private");
    sandbox.write("../temp/starts", "");
    let temp = sandbox.root.join("temp");
    sandbox.set("TMPDIR", temp);
    sandbox.confine_by_default().settings(&format!("sandbox = {is_confined}"));
    if mechanism == "Landlock" {
        sandbox.program("bwrap", "exit 1");
    }
    sandbox.run(&["doctor"]).stdout_has(if is_confined { mechanism } else { "Sandbox" });
    sandbox
}

fn marker_is(is_confined: bool) -> &'static str {
    if is_confined { "hidden" } else { "open" }
}

/// From the start of one check to the start of the next, by the checks' own clock.
fn check(mechanism: &str, is_confined: bool) -> Duration {
    let mut sandbox = machine(mechanism, is_confined);
    let install = format!(
        "set -e; cd; mkdir -p .local/bin tools/bin tools/lib
        for n in $(seq {PROGRAMS}); do echo '#!/bin/sh' >tools/bin/tool$n; done
        chmod +x tools/bin/*; ln -s ~/tools/bin/* .local/bin"
    );
    sandbox.sh(&install).run().success();
    let mut path = sandbox.vars["PATH"].clone();
    path.push(format!(":{}/.local/bin", sandbox.home.display()));
    sandbox.set("PATH", path);
    sandbox.stand_in("answer '<promise>DONE</promise>'");

    let expected = marker_is(is_confined);
    let checks = (1..=CHECKS).map(|n| {
        format!("--verify=date +%s%N >>$TMPDIR/starts && tool{n} && test $({READ_MARKER}) = {expected}")
    });
    sandbox.omghc(&["ralph", "--max-iterations=1", "do it"]).args(checks).run().success();
    let starts: Vec<u64> = sandbox.read("../temp/starts").lines().map(|line| line.parse().unwrap()).collect();
    assert!(starts.len() >= CHECKS, "checks are missing");
    median(starts.windows(2).map(|pair| Duration::from_nanos(pair[1] - pair[0])).collect())
}

/// The real Copilot CLI runs one command.
fn call(mechanism: &str) -> Figure {
    let [confined, free] = [true, false].map(|is_confined| {
        let mut sandbox = machine(mechanism, is_confined);
        sandbox.model(|request| request.run_then(READ_MARKER, &request.results().concat()));
        move |_| sandbox.time("__", &["look for the marker"]).printing(marker_is(is_confined))
    });
    let [confined, free] = medians(CALLS, [&confined, &free]);
    let work = format!("A `__` call with one command under {mechanism}");
    Figure::ratio(&work, confined, ("unconfined", free), 1.1)
}
