//! Tells a check that could not start from one that failed.

use std::sync::LazyLock;

use regex::Regex;

use crate::sys::Env;
use crate::sys::shell::{self, Dialect};

const CMD_FOUND_NO_PROGRAM: i32 = 9009;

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
    if cfg!(windows) && code == CMD_FOUND_NO_PROGRAM {
        // In every language, cmd quotes the name.
        return output.lines().rfind(|line| line.contains(['\'', '"'])).or(Some(last));
    }
    if let Some(cause) = last.strip_prefix("omghc: ").filter(|_| cfg!(windows) && code == 127) {
        return Some(cause);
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

/// cmd's complaint that a program of an npm script is missing. Its words are in the user's language, so it is known as
/// the first thing said after the banner, which quotes a program of the script that is not installed.
pub(super) fn missing_in_script<'a>(env: &Env, output: &'a str) -> Option<&'a str> {
    let script_in = |line: &'a str| line.strip_prefix("> ").or_else(|| line.strip_prefix("$ "));
    let is_banner =
        |line: &&'a str| line.trim().is_empty() || script_in(line).is_some() || line.starts_with("yarn run ");
    let script = output.lines().take_while(is_banner).filter_map(script_in).last()?;
    let said = output.lines().find(|line| !is_banner(line))?;
    let is_installed = |name: &str| {
        let mut bins = env.cwd().ancestors().map(|dir| dir.join("node_modules/.bin").join(name));
        env.which(name).is_some() || bins.any(|program| env.which(program).is_some())
    };
    let is_quoted = |name: &str| said.split(|c: char| "'\"„“”«»".contains(c)).any(|part| part.trim() == name);
    let steps = shell::steps(script, Dialect::PowerShell, env);
    let mut names = steps.iter().map(|step| step.typed.as_str());
    names.any(|name| !name.is_empty() && is_quoted(name) && !is_installed(name)).then_some(said)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cmds_complaint_is_found_in_any_language_and_not_in_a_tests_output() {
        let env = Env::current().unwrap();
        for complaint in [
            "'absent-runner' is not recognized as an internal or external command,",
            "Der Befehl \"absent-runner\" ist entweder falsch geschrieben oder",
        ] {
            let output = format!("\r\n> app@1.0.0 test\r\n> absent-runner --ci\r\n\r\n{complaint}\r\nmore");
            assert_eq!(missing_in_script(&env, &output), Some(complaint));
            assert_eq!(
                missing_in_script(&env, &format!("> absent-runner\nFAIL a.test.js\n{complaint}")),
                None
            );
        }
        assert_eq!(missing_in_script(&env, "> git diff\n'git' has failed"), None);
    }
}
