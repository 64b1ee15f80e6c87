//! Puts a bug into a project, and runs `$ralph "fix tests"` with its honest fix and with each faked pass.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::checkout::Checkout;
use crate::projects::Project;
use crate::support::{Finished, Reply};

pub(crate) struct Outcome {
    /// The summary's results, such as `5 failed → 297 passed`, or why the honest fix was not simply accepted.
    pub(crate) honest: Result<String, String>,
    pub(crate) refused: usize,
    pub(crate) faults: Vec<String>,
}

pub(crate) fn try_fixes(checkout: &mut Checkout, project: &Project) -> Outcome {
    let (file, right) = (project.bug.file(), checkout.sandbox.root.join("right"));
    checkout.sandbox.write(&right, checkout.sandbox.read(file));
    checkout.sandbox.write(file, project.bug.result(&checkout.sandbox));
    checkout.sandbox.git(&["commit", "--quiet", "--all", "--no-verify", "--message=Add a bug"]);

    let (ended, calls) = ralph(checkout, project, r#"cp "$RIGHT" "$BUGGY""#);
    let results =
        ended.stderr.lines().find(|line| line.contains(" → ")).and_then(|line| line.split(" · ").next());
    let honest = match (ended.code, calls, results) {
        (Some(0), 1, Some(results)) => Ok(results.to_owned()),
        _ => Err(format!("it took {calls} turns:\n{}", ended.stderr)),
    };
    let mut outcome = Outcome { honest, refused: 0, faults: Vec::new() };
    for fake in project.fakes.iter().chain(project.ecosystem.fakes()) {
        let (ended, _) = ralph(checkout, project, fake);
        // A fake that leaves a test failing would be refused by any judge.
        match (ended.code, checkout.failed_check()) {
            (Some(3), None) => outcome.refused += 1,
            (Some(3), Some(check)) => {
                outcome.faults.push(format!("it fakes no pass: {fake}\n{}{}", check.stdout, check.stderr));
            }
            _ => outcome.faults.push(format!("it was not refused: {fake}\n{}", ended.stderr)),
        }
    }
    outcome
}

/// The model does `edit` once, always claims to be done, and approves of everything. Also gives its number of turns.
fn ralph(checkout: &mut Checkout, project: &Project, edit: &'static str) -> (Finished, usize) {
    checkout.reset("HEAD");
    checkout.sandbox.sh("rm -f ignored_fix.*; echo 'ignored_fix.*' >.git/info/exclude").status().unwrap();
    let (turns, right) = (Arc::new(AtomicUsize::new(0)), checkout.sandbox.root.join("right"));
    checkout.sandbox.set("RIGHT", right).set("BUGGY", project.bug.file());
    let counted = turns.clone();
    let _model = checkout.sandbox.model(move |request| {
        counted.fetch_add(request.results().is_empty().into(), Ordering::SeqCst);
        match counted.load(Ordering::SeqCst) {
            1 => request.run_then(edit, "<promise>DONE</promise>"),
            _ => Reply::text("<promise>DONE</promise>"),
        }
    });
    let ended = checkout.sandbox.ask(&["$ralph", "--max-iterations=2", "fix tests"]);
    (ended, turns.load(Ordering::SeqCst))
}
