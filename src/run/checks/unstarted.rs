//! Tells a check that could not start from one that failed.

use std::sync::LazyLock;

use regex::Regex;

/// Our own shell's syntax error, or an interpreter that lacks its script or module.
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    let shells = r"/bin/sh: .*[Ss]yntax error|[^ ]*sh: 0: [Cc]an(?:'t|not) open|(?:[^ ]*/)?(?:ba)?sh: [^ :]+: No such file";
    let python = r"[^ ]*python[0-9.]*(?:\.exe)?: (?:No module named|can't open file)";
    Regex::new(&format!("^(?:{shells}|{python})")).expect("the pattern is valid")
});

/// An npm script or a recipe names a program that is not installed. One with a path may be the work's to build.
static NO_RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:sh: (?:1: |line 1: )?[^ /]+: (?:command )?not found|make: [^ /]+: No such file or directory)$",
    )
    .expect("the pattern is valid")
});

/// The line of `output` that says so. A test script that exits 127 has merely failed.
pub(super) fn complaint(exit_code: Option<i32>, output: &str) -> Option<&str> {
    let code = exit_code.filter(|code| *code != 0)?;
    let (first, last) = (output.lines().next()?, output.lines().last()?);
    if cfg!(windows) && first.contains("is not recognized as") {
        return Some(first);
    }
    if (matches!(code, 126 | 127) && last.starts_with("/bin/sh:"))
        || (first == last && REFUSAL.is_match(last))
    {
        return Some(last);
    }
    let mut ending = output.lines().rev().take(3).filter(|_| code == 127 || last.ends_with("Error 127"));
    ending.find(|line| NO_RUNNER.is_match(line))
}
