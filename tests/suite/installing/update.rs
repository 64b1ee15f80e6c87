use std::path::Path;

use crate::support::{Call, Finished, Sandbox, assert_has};

fn update(sandbox: &Sandbox, root: &Path, args: &[&str]) -> Finished {
    sandbox.command(root.join("bin/omghc")).arg("update").args(args).run()
}

/// Its project is the git source.
fn source() -> Sandbox {
    let sandbox = Sandbox::without_real_copilot();
    sandbox.program("cargo", "echo \"$*\" >~/cargo-args");
    sandbox
}

fn publish(sandbox: &Sandbox) -> String {
    sandbox.git(&["commit", "--quiet", "--allow-empty", "--message=More"]);
    sandbox.git(&["rev-parse", "HEAD"])
}

#[test]
fn a_git_installation_is_checked_reinstalled_and_refreshed() {
    let sandbox = source();
    let url = format!("file://{}", sandbox.project.display());
    let root = sandbox.cargo_installed(&format!("git+{url}?branch=main#{}", publish(&sandbox)));
    update(&sandbox, &root, &[]).success().stdout_has("up to date");
    let latest = publish(&sandbox);
    assert_eq!(update(&sandbox, &root, &["--check-only", "--json"]).success().json()["latest"], latest);
    assert!(!sandbox.in_home("cargo-args").exists());

    let [snippet, page] =
        [sandbox.in_home(".local/state/omghc/shell/init.zsh"), root.join("share/man/man1/omghc.1")];
    sandbox.write(&snippet, "old");
    sandbox.write(&page, "old");
    update(&sandbox, &root, &[]).success();
    let args = format!("--root {} --git={url} --branch=main omghc", root.display());
    assert_has(&sandbox.read(sandbox.in_home("cargo-args")), &args);
    assert_has(&sandbox.read(snippet), "alias __");
    assert_has(&sandbox.read(page), ".TH");
}

#[test]
fn a_checkout_is_fast_forwarded_but_never_merged() {
    let sandbox = source();
    sandbox.git(&["clone", "--quiet", ".", "../my clone"]);
    let root = sandbox.cargo_installed(&format!("path+file://{}/my%20clone", sandbox.root.display()));
    let latest = publish(&sandbox);
    update(&sandbox, &root, &[]).success();
    assert_eq!(sandbox.git(&["-C", "../my clone", "rev-parse", "HEAD"]), latest);
    assert_has(&sandbox.read(sandbox.in_home("cargo-args")), "/my clone");

    publish(&sandbox);
    sandbox.git(&["-C", "../my clone", "commit", "--quiet", "--allow-empty", "--message=Mine"]);
    update(&sandbox, &root, &[]).exits(1).stderr_has("up to date yourself");
}

#[test]
fn a_failed_build_a_lost_source_and_no_source_are_each_reported() {
    let sandbox = source();
    sandbox.run(&["update"]).exits(1).stderr_has("setup --refresh");
    let root = sandbox.cargo_installed(&format!("git+file://{}#0000", sandbox.project.display()));
    sandbox.program("cargo", "exit 101");
    update(&sandbox, &root, &[]).exits(1).stderr_has("`cargo install` failed");
    std::fs::remove_dir_all(sandbox.path(".git")).unwrap();
    update(&sandbox, &root, &["--check-only"]).exits(1).stderr_has("git ls-remote failed");
}
