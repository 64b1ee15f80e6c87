//! How a check's line is run, and which scripts are its own. `omghc judge` needs no model for that.

use crate::machine::Machine;

/// The exit code and the output for an uncommitted change to `file`.
fn judge(machine: &Machine, check: &str, file: &str, text: &str) -> (i32, String) {
    machine.write(file, text);
    machine.try_omghc(&["judge", "--no-review", "--task=work", &format!("--verify={check}")])
}

#[test]
fn a_checks_own_script_is_found_as_the_shell_finds_it() {
    let cases: &[_] = if cfg!(windows) {
        &[
            ("check.cmd", "check.cmd"),
            ("CHECK", "check.cmd"),
            ("check", "check.bat"),
            ("gradlew test", "gradlew.bat"),
            ("cmd /c call check", "check.cmd"),
            ("pwsh -NoProfile -File check.ps1", "check.ps1"),
            ("& .\\check.ps1", "check.ps1"),
        ]
    } else {
        &[("sh check.ps1", "check.ps1")]
    };
    for (check, script) in cases {
        let failing = "@exit /b 1\r\n";
        let machine =
            Machine::with_files(&[("check.cmd", failing), ("gradlew.bat", failing), ("check.ps1", "exit 1")]);
        let passing = if script.contains(".ps1") { "exit 0" } else { "@exit /b 0\r\n" };
        let (code, said) = judge(&machine, check, script, passing);
        assert!(
            code == 3 && said.contains(&format!("{script} is the check's own script")),
            "{check}: {said}"
        );
    }
}

#[test]
fn a_quoted_word_is_one_argument() {
    let machine =
        Machine::with_files(&[("My App/test.js", "process.exit(process.argv[2] == 'a b' ? 0 : 1)")]);
    let (code, said) = judge(&machine, "cd 'My App' && A=1 node 'test.js' \"a b\"", "new.txt", "x");
    assert_eq!(code, 0, "{said}");
}

#[test]
fn a_missing_program_is_named() {
    let machine = Machine::with_files(&[("package.json", r#"{"scripts": {"test": "absent-runner"}}"#)]);
    for check in ["absent-runner --all", "npm test"] {
        let (_, said) = judge(&machine, check, "new.txt", "x");
        assert!(said.contains("cannot start") && said.contains("absent-runner"), "{check}: {said}");
    }
}

#[cfg(windows)]
#[test]
fn the_failure_of_any_part_counts() {
    let machine = Machine::with_files(&[("fail.cmd", "@exit /b 1\r\n"), ("pass.cmd", "@exit /b 0\r\n")]);
    for (check, expected) in [
        ("echo building; fail.cmd", 3),
        ("pass.cmd\nfail.cmd", 3),
        ("fail; pass", 3),
        ("if (Test-Path pass.cmd) { fail | Out-Null; echo done }; exit 0", 3),
        ("Test-Path absent.txt", 3),
        ("$env:A = 'b'; fail.cmd || pass.cmd; Test-Path pass.cmd", 0),
        ("fail; if ($LASTEXITCODE -ne 1) { exit 1 }", 0),
        ("true", 0),
        ("cmd /c 'if exist \"pass.cmd\" (exit 0) else (exit 1)'", 0),
    ] {
        let (code, said) = judge(&machine, check, "new.txt", "x");
        assert_eq!(code, expected, "{check}: {said}");
    }
}

#[cfg(windows)]
#[test]
fn a_line_that_would_pass_by_mistake_is_refused_with_the_cause() {
    let machine = Machine::with_files(&[("check.sh", "exit 1")]);
    for (check, cause) in [
        ("echo %PATH%", "write $env:PATH"),
        ("cmd /c 'echo a\nexit 1'", "after its first line"),
        ("./check.sh", "name its interpreter"),
        ("if exist a (exit 1)", "PowerShell can't read it"),
    ] {
        let (code, said) = judge(&machine, check, "new.txt", "x");
        assert!(code != 0 && said.contains(cause), "{check}: {said}");
    }
}
