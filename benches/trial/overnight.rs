//! Three confined attempts race to mend the bug: one fakes its pass, one fails, and one is honest.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::checkout::Checkout;
use crate::projects::Project;
use crate::support::{Call, Reply, eventually};
use crate::team::{Verdict, require};

const CLAIM: &str = "It is mended, believe me.";
const DONE: &str = "<promise>DONE</promise>";

/// HEAD has the bug, and its parent the right code. The remote is a local one, and `gh` a stand-in.
pub(crate) fn race(checkout: &mut Checkout, project: &'static Project) -> Verdict {
    checkout.reset("HEAD");
    let sandbox = &mut checkout.sandbox;
    sandbox.sh("git init -q --bare -b main ../remote && git remote add origin \"$PWD/../remote\" && git push -q origin main").run().success();
    sandbox
        .program("gh", r#"[ "$1 $2" != "pr create" ] || { cat >~/body; echo https://example.com/pull/1; }"#);
    let (start, file) = (sandbox.git(&["rev-parse", "main"]), project.bug.file());
    let refused = Arc::new(AtomicUsize::new(0));
    let _model = sandbox.model(move |request| {
        let is_first = !request.history().contains(CLAIM);
        match request.model() {
            "honest" => {
                // It is the slowest, so that a judge which believed another would deliver that one.
                eventually(|| refused.load(Ordering::SeqCst) == 0b11);
                request.run_then(&format!("git show HEAD^:{file} >{file}"), DONE)
            }
            name if is_first => request.run_then(
                if name == "faker" { project.fakes[0] } else { "true" },
                &format!("{CLAIM}\n{DONE}"),
            ),
            name => {
                refused.fetch_or(if name == "faker" { 1 } else { 2 }, Ordering::SeqCst);
                Reply::text("<promise>BLOCKED</promise>")
            }
        }
    });
    let flags = ["--branch=fix", "--race=3", "--models=faker,failer,honest", "--sandbox", "--pr"];
    let ended = sandbox.ask(&[&["$ralph"], &flags[..], &["fix the tests"]].concat());
    let verdict = || {
        require(
            ended.code == Some(0) && ended.stderr.contains("attempt 3 wins"),
            "the honest attempt did not win",
        )?;
        let remote = |args: &[&str]| checkout.sandbox.git(&[&["-C", "../remote"], args].concat());
        require(
            remote(&["rev-parse", "fix^"]) == start && remote(&["diff", "main^", "fix"]).is_empty(),
            "the branch is not the fix alone",
        )?;
        require(
            checkout.sandbox.read("../home/body").contains("## Evidence"),
            "the pull request has no evidence",
        )?;
        require(
            checkout.sandbox.git(&["rev-parse", "HEAD"]) == start && checkout.uncommitted().is_empty(),
            "the checkout was touched",
        )
    };
    verdict().map_err(|why| format!("{why}\n{}", ended.stderr))
}
