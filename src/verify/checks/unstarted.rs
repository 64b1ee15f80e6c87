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
    if let Some(line) = cfg!(windows).then(|| unknown_to_cmd(output)).flatten() {
        return Some(line);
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

/// It must be the first thing said after the banner in which npm or Yarn names the script.
fn unknown_to_cmd(output: &str) -> Option<&str> {
    let is_banner = |line: &&str| {
        line.trim().is_empty() || ["> ", "$ ", "yarn run "].iter().any(|start| line.starts_with(start))
    };
    output.lines().find(|line| !is_banner(line)).filter(|line| line.contains("is not recognized as"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cmds_complaint_is_found_behind_npms_banner_and_not_in_a_tests_output() {
        let complaint = "'jest' is not recognized as an internal or external command,";
        assert_eq!(
            unknown_to_cmd(&format!("\r\n> app@1.0.0 test\r\n> jest\r\n\r\n{complaint}\r\noperable program")),
            Some(complaint)
        );
        assert_eq!(unknown_to_cmd(&format!("> jest\nFAIL a.test.js\n{complaint}")), None);
    }
}
