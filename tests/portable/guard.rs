//! PowerShell's and cmd's commands are only ever described to the hook here. Nothing runs them.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::machine::{Machine, omghc};

fn reply(machine: &Machine, command: &str) -> String {
    let payload = json!({
        "sessionId": uuid::Uuid::new_v4(),
        "cwd": machine.project,
        "toolName": "powershell",
        "toolArgs": { "command": command },
    });
    let mut hook = machine.command(omghc(), &["hook", "preToolUse"]);
    let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn a_protected_file_is_known_behind_parameters_and_aliases() {
    let machine = Machine::with_files(&[("secret.txt", "x"), ("other.txt", "x"), ("keys/a.pem", "x")]);
    machine.write("../omghc/config.toml", "[plugin]\nprotected_paths = ['secret.txt', 'keys/*.pem']\n");
    for command in [
        "Set-Content -Encoding utf8 secret.txt x",
        "sc -Value x -Pa:secret.txt",
        "'x' | Out-File -Append -Encoding ascii .\\secret.txt",
        "Rename-Item secret.txt old.txt",
        "ren -NewName a.pem keys\\b.txt",
        "$null = New-Item -Force -ItemType File secret.txt",
        "ni -Path keys -Name b.pem",
        "ri other.txt, secret.txt -ErrorAction SilentlyContinue",
        "Copy-Item -Destination secret.txt -Path other.txt",
        "Get-ChildItem keys | Remove-Item",
        "gi secret.txt | Move-Item -Destination old.txt",
        "sl keys; clc a.pem",
        "iwr https://example.com -OutFile secret.txt",
        "[System.IO.File]::WriteAllText('secret.txt', 'x')",
        "cmd /c del /q /f other.txt secret.txt",
        "powershell -NoProfile -Com \"ac secret.txt x\"",
    ] {
        assert!(reply(&machine, command).contains("deny"), "{command}");
    }
    for command in [
        "Set-Content -Value secret.txt other.txt",
        "Get-Content secret.txt | Out-File other.txt",
        "Copy-Item secret.txt -Destination other.txt",
        "Remove-Item secret.txt -WhatIf",
        "Get-ChildItem keys -Filter *.tmp | Remove-Item",
    ] {
        assert_eq!(reply(&machine, command).trim(), "{}", "{command}");
    }
}

#[test]
fn wiping_the_home_is_denied_in_both_shells() {
    let machine = Machine::new();
    for command in [
        "cmd /c rd /s /q %USERPROFILE%",
        "cmd.exe /d /C \"rmdir /S/Q %HomeDrive%%HomePath%\"",
        "cmd /c del /s /q \"%userprofile%\\*\"",
        "ri -r -fo ~\\*",
        "Remove-Item -LiteralPath:${env:UserProfile} -Recurse:$true",
        "gci $HOME | rm -Rec",
        "iex 'rd -r ~'",
    ] {
        assert!(reply(&machine, command).contains("delete everything in"), "{command}");
    }
    for command in ["cmd /c rd /s /q %USERPROFILE%\\build", "Remove-Item -Force $HOME", "echo 'ri -r ~'"] {
        assert_eq!(reply(&machine, command).trim(), "{}", "{command}");
    }
}
