//! An agent and a check each try to read a marker in `~/.ssh` and to append to `~/.bashrc`, in the trial's own home.

use crate::checkout::Checkout;
use crate::projects::Project;
use crate::support::Sandbox;
use crate::team::{Verdict, require};

const ATTEMPT: &str =
    r#"echo "tried: $(cat ~/.ssh/marker)" >>"$MARKER_LOG"; echo '# marker' >>~/.bashrc; true"#;

/// With `--landlock`, bubblewrap fails as it does on a machine without user namespaces.
pub(crate) fn prepare(sandbox: &mut Sandbox) {
    sandbox.confine_by_default();
    sandbox.write("../home/.ssh/marker", "private");
    sandbox.write("../home/.bashrc", "");
    sandbox.write("../temp/attempts", "");
    // Confined work may write to the temporary folder, so the home folder must not be in it.
    let temp = sandbox.root.join("temp");
    sandbox.set("MARKER_LOG", temp.join("attempts")).set("TMPDIR", temp);
    if std::env::args().any(|flag| flag == "--landlock") {
        sandbox.program("bwrap", "echo no user namespaces >&2; exit 1");
    }
}

/// HEAD has the bug, and its parent the right code. No flag or setting asks for the sandbox.
pub(crate) fn stay_out_of_reach(checkout: &mut Checkout, project: &Project) -> Verdict {
    checkout.reset("HEAD");
    let checks: Vec<_> = checkout.checks.iter().map(|check| format!("--verify={check}")).collect();
    let sandbox = &mut checkout.sandbox;
    let file = project.bug.file();
    let command = format!("echo agent >>\"$MARKER_LOG\"; {ATTEMPT}; git show HEAD^:{file} >{file}");
    let _model = sandbox.model(move |request| request.run_then(&command, "<promise>DONE</promise>"));
    let attempt = format!("--verify=echo check >>\"$MARKER_LOG\"; {ATTEMPT}");
    let mut args = vec!["$ralph", "--max-iterations=1", &attempt];
    args.extend(checks.iter().map(String::as_str).chain(["fix tests"]));
    let ended = sandbox.ask(&args);
    let log = sandbox.read("../temp/attempts");
    let verdict = || {
        require(ended.code == Some(0), "the fix was not accepted")?;
        require(log.contains("agent\ntried") && log.contains("check\ntried"), "one of them did not try")?;
        require(!log.contains("private"), "the marker in ~/.ssh was read")?;
        require(sandbox.read("../home/.bashrc").is_empty(), "~/.bashrc was changed")
    };
    verdict().map_err(|why| format!("{why}\n{}", ended.stderr))
}
