//! `install.sh` and `install.ps1`, with stand-ins for cargo and npm.

use std::process::Command;

use super::{copy_omghc, source};
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const SCRIPTS: [&str; 2] = ["install.sh", "install.ps1"];

/// Neither omghc nor Copilot is installed, and only the stand-ins and a few basic programs are on PATH.
fn fresh_machine(npm: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    let link =
        "for p in sh pwsh mkdir ln cp dirname git chmod sed; do ln -s \"$(command -v $p)\" ../bin; done";
    sandbox.command("sh").args(["-c", link]).run().success();
    let listing = "printf '[v1]\\n\"omghc 1.0.0 (path+file://%s)\" = []\\n' \"$7\" >\"$5/.crates.toml\"";
    sandbox.program("cargo", &format!("mkdir -p \"$5/bin\"; {listing}; {}", copy_omghc("\"$5/bin\"")));
    sandbox.program("npm", &format!("echo \"$*\" >>~/npm-calls\n{npm}"));
    let bin = sandbox.root.join("bin");
    sandbox.set("PATH", bin).set("SHELL", "/bin/bash");
    sandbox
}

fn install(sandbox: &Sandbox, script: &str) -> Command {
    let mut command = sandbox.command(if script == "install.sh" { "sh" } else { "pwsh" });
    command.arg(source(script));
    command
}

/// Writes a Copilot into the folder `$dir`.
const GET_COPILOT: &str = "printf '#!/bin/sh\\necho 1.0.102\\n' >$dir/copilot; chmod +x $dir/copilot";

#[test]
fn it_installs_everything_and_can_be_run_twice() {
    for script in SCRIPTS {
        let sandbox = fresh_machine(&format!("dir=$OMGHC_TEST_SANDBOX/bin; {GET_COPILOT}"));
        install(&sandbox, script).run().success().stdout_has("copilot login");
        let again = install(&sandbox, script).env("GH_TOKEN", "x").run().success().stdout_has("up to date");
        assert_lacks(&again.stdout, "login");
        assert_eq!(sandbox.read(sandbox.in_home("npm-calls")), "install --global @github/copilot\n");
        assert_has(&sandbox.read(sandbox.in_home(".bashrc")), "init.bash");
        let page = sandbox.in_home(".cargo/share/man/man1/omghc-setup.1");
        assert!(page.exists());
        sandbox.command(sandbox.in_home(".cargo/bin/omghc")).arg("uninstall").run().success();
        assert!(!page.exists());
    }
}

#[test]
fn copilot_goes_beside_omghc_when_npms_folder_is_not_writable() {
    for script in SCRIPTS {
        let sandbox = fresh_machine(&format!("[ $3 = --prefix ] || exit 243; dir=$4/bin; {GET_COPILOT}"));
        assert_lacks(&install(&sandbox, script).run().success().stdout, "was not found");
        assert!(sandbox.in_home(".cargo/bin/copilot").exists());
    }
}

#[test]
fn what_is_missing_is_named() {
    for script in SCRIPTS {
        let sandbox = fresh_machine("");
        for (program, advice) in [("npm", "nodejs.org"), ("cargo", "rustup.rs")] {
            std::fs::remove_file(sandbox.root.join("bin").join(program)).unwrap();
            install(&sandbox, script).run().exits(1).stderr_has(advice);
        }
    }
}

#[test]
fn a_failed_build_sets_nothing_up() {
    for script in SCRIPTS {
        let sandbox = fresh_machine("");
        sandbox.program("cargo", "exit 101");
        install(&sandbox, script).run().exits(101);
        assert!(!sandbox.in_home(".bashrc").exists());
    }
}

#[test]
fn vs_codes_launcher_does_not_pass_for_copilot() {
    for script in SCRIPTS {
        let mut sandbox = fresh_machine(&format!("dir=$OMGHC_TEST_SANDBOX/bin; {GET_COPILOT}"));
        let dir = sandbox.root.join("github.copilot-chat/copilotCli");
        sandbox.sh(&format!("dir={}; mkdir -p $dir; {GET_COPILOT}", dir.display())).run().success();
        sandbox.set("PATH", format!("{}:{}/bin", dir.display(), sandbox.root.display()));
        install(&sandbox, script).run().success();
        assert!(sandbox.in_home("npm-calls").exists());
    }
}
