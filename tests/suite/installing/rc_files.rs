use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::snapshot;
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const PROFILE: &str = ".config/powershell/Microsoft.PowerShell_profile.ps1";

#[test]
fn each_shell_in_use_gets_one_block_and_uninstall_leaves_the_home_as_it_was() {
    let mut sandbox = Sandbox::without_real_copilot();
    sandbox.set("SHELL", "/opt/elsewhere/bin/fish");
    sandbox.write(sandbox.in_home(".bashrc"), "no line end");
    let before = snapshot(&sandbox.home);
    let backup =
        sandbox.run(&["setup", "--shell", "--json"]).success().json()["changes"][1]["backup"].clone();
    assert_eq!(sandbox.read(backup.as_str().unwrap()), "no line end");
    sandbox.run(&["setup", "--shell"]).success().stdout_has("up to date");
    for rc in [".bashrc", ".config/fish/config.fish"] {
        assert_eq!(sandbox.read(sandbox.in_home(rc)).matches(">>> omghc").count(), 1);
    }
    assert!(!sandbox.in_home(".zshrc").exists());
    sandbox.run(&["uninstall"]).success();
    assert_eq!(snapshot(&sandbox.home), before);
}

#[test]
fn the_block_starts_no_process() {
    let sandbox = Sandbox::new();
    for (shell, rc) in [("bash", ".bashrc"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")] {
        sandbox.run(&["setup", "--shell", shell]).success();
        // With nothing on PATH, starting any program is an error, and omghc is found all the same.
        let empty = if shell == "fish" { "set PATH /none" } else { "PATH=/none" };
        let ran =
            sandbox.command(shell).args(["-c", &format!("{empty}; source ~/{rc}; omghc version")]).run();
        assert_eq!(ran.success().stderr, "");
    }
}

#[test]
fn later_edits_survive_an_uninstall() {
    let sandbox = Sandbox::new();
    let rc = sandbox.in_home(".bashrc");
    sandbox.write(&rc, "first\n");
    sandbox.run(&["setup", "--shell", "bash"]).success();
    sandbox.write(&rc, sandbox.read(&rc) + "last\n");
    sandbox.run(&["uninstall", "--shell", "bash"]).success();
    assert_eq!(sandbox.read(&rc), "first\nlast\n");
}

#[test]
fn a_linked_file_stays_a_link_and_keeps_its_mode() {
    let sandbox = Sandbox::new();
    sandbox.write("dotfiles/bashrc", "mine\n");
    fs::set_permissions(sandbox.path("dotfiles/bashrc"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink(sandbox.path("dotfiles/bashrc"), sandbox.in_home(".bashrc")).unwrap();
    sandbox.run(&["setup", "--shell", "bash"]).success();
    assert_has(&sandbox.read("dotfiles/bashrc"), "\"$HOME/.local/state/omghc/shell/init.bash\"");
    sandbox.run(&["uninstall"]).success();
    assert!(sandbox.in_home(".bashrc").is_symlink());
    assert_eq!(sandbox.read("dotfiles/bashrc"), "mine\n");
    assert_eq!(sandbox.path("dotfiles/bashrc").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn zdotdir_is_followed_even_when_it_is_not_exported() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.in_home(".zshenv"), "echo hello; ZDOTDIR=~/zsh\n");
    sandbox.run(&["setup", "--shell", "zsh"]).success();
    assert_has(&sandbox.read(sandbox.in_home("zsh/.zshrc")), "init.zsh");
    fs::remove_file(sandbox.in_home(".zshenv")).unwrap();
    sandbox.run(&["uninstall"]).success();
    assert!(snapshot(&sandbox.home).is_empty());
}

#[test]
fn a_utf16_profile_keeps_its_encoding_and_still_loads() {
    let sandbox = Sandbox::new();
    let saved: Vec<_> = "\u{feff}'café'\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write(sandbox.in_home(PROFILE), &saved);
    sandbox.run(&["setup", "--shell", "PowerShell"]).success();
    sandbox
        .command("pwsh")
        .args(["-c", "$alias:__"])
        .run()
        .success()
        .stdout_has("café")
        .stdout_has("ask.ps1");
    sandbox.run(&["uninstall"]).success();
    assert_eq!(fs::read(sandbox.in_home(PROFILE)).unwrap(), saved);
}

#[test]
fn a_crlf_file_gets_crlf() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.in_home(PROFILE), "\u{feff}# mine\r\n");
    sandbox.run(&["setup", "--shell", "pwsh"]).success();
    let profile = sandbox.read(sandbox.in_home(PROFILE));
    assert!(profile.starts_with("\u{feff}# mine\r\n\r\n# >>>"));
    assert_lacks(&profile.replace("\r\n", ""), "\n");
}

#[test]
fn a_file_that_cannot_take_the_block_is_left_alone_with_the_reason() {
    let sandbox = Sandbox::new();
    let rc = sandbox.in_home(".bashrc");
    for (saved, mode, reason) in [
        ("# >>> omghc >>>\nmine\n", 0o644, "has no `# <<< omghc <<<`"),
        ("a\0b\0", 0o644, "save it as UTF-8"),
        ("mine\n", 0o444, "read-only"),
    ] {
        sandbox.write(&rc, saved);
        fs::set_permissions(&rc, fs::Permissions::from_mode(mode)).unwrap();
        sandbox.run(&["setup", "--shell", "bash"]).exits(1).stderr_has(reason).stderr_has("add this line");
        assert_eq!(sandbox.read(&rc), saved);
    }
}

#[test]
fn a_path_with_shell_syntax_stays_a_path() {
    let mut sandbox = Sandbox::new();
    let state = sandbox.root.join("it's \"$(touch ran)\" `x` 世界");
    sandbox.set("OMGHC_HOME", state);
    for (shell, look) in [
        ("bash", "alias __"),
        ("zsh", "alias __"),
        ("fish", "functions __"),
        ("pwsh", "Get-Content $alias:__"),
    ] {
        sandbox.run(&["setup", "--shell", shell]).success();
        let load = if look.starts_with("alias") { format!(". ~/.{shell}rc; ") } else { String::new() };
        sandbox.command(shell).args(["-c", &(load + look)]).run().success().stdout_has("omghc");
    }
    assert!(!sandbox.path("ran").exists());
}
