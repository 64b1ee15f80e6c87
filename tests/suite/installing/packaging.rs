use super::source;
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

#[test]
fn each_command_has_a_manual_page() {
    let sandbox = Sandbox::new();
    sandbox.run(&["man", "new/man1"]).success();
    assert_has(&sandbox.read("new/man1/omghc.1"), "omghc\\-doctor(1)");
    assert_has(&sandbox.read("new/man1/omghc-setup.1"), "dry\\-run");
    assert_lacks(&sandbox.read("new/man1/omghc-setup.1"), "legacy");
    assert!(
        sandbox.path("new").join(sandbox.read("new/man1/__.1").trim().strip_prefix(".so ").unwrap()).exists()
    );
}

#[test]
fn the_release_workflow_passes_actionlint() {
    Sandbox::new().command("actionlint").arg(source(".github/workflows/release.yml")).run().success();
}
