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
    if let Some(several) =
        output.lines().find(|line| line.contains("error MSB1011") || line.contains("error MSB1003"))
    {
        return Some(several);
    }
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

/// Whether a check that has fallen silent is in watch mode. npm and Yarn print the script that they run.
pub(super) fn watches(command: &str, output: &str) -> bool {
    static FLAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?: --watch(?:All)?(?:=true)?|(?:mocha|tsc|vitest|ava)\b[^&|;]* -w|(?:vitest|cargo) watch|\bnodemon|\bptw)(?: |$)").expect("the pattern is valid")
    });
    let scripts = output.lines().filter(|line| line.starts_with("> ") || line.starts_with("$ "));
    let phrases =
        ["waiting for file changes", "watching for file changes", "waiting for changes", "watch usage"];
    let ending = output.lines().rev().take(8).collect::<String>().to_lowercase();
    scripts.chain([command]).any(|line| FLAG.is_match(line))
        || phrases.iter().any(|phrase| ending.contains(phrase))
}
