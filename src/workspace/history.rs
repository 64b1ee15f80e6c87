//! Git's log, show, diff and blame for an agent that may only read.

use crate::sys::{Env, Error, Git, Project, Result, process, text};

pub(crate) const VERBS: [&str; 4] = ["log", "show", "diff", "blame"];
const MAX_OUTPUT_BYTES: usize = 14_000;
/// The others include some that write a file, read one outside the repository or start a program.
const LONG_OPTIONS: &str = "abbrev abbrev-commit after all all-match ancestry-path author before branches cached committer \
 date date-order decorate diff-filter find-copies find-renames first-parent follow format full-history function-context graph grep \
 ignore-all-space ignore-space-change invert-grep max-count merge-base merges name-only name-status no-color no-merges no-patch \
 no-renames not numstat oneline parents patch pickaxe-regex porcelain pretty raw regexp-ignore-case reverse shortstat since skip \
 staged stat summary tags topo-order unified until word-diff";

pub(crate) fn read(env: &Env, verb: &str, args: &[String]) -> Result<String> {
    if !VERBS.contains(&verb) {
        return Err(Error::usage(format!("the command must be one of {}", VERBS.join(", "))));
    }
    if let Some(refused) = args.iter().find(|arg| !is_harmless(verb, arg)) {
        return Err(Error::usage(format!(
            "{refused:?} is refused: this tool only reads, and only the repository"
        ))
        .with_hint(
            "give revisions, relative paths and common options, with a short option's value attached",
        ));
    }
    let git = Git::new(env, &Project::find(env.cwd()).checkout).with_settings(&[
        ("core.fsmonitor", "false"),
        ("diff.autoRefreshIndex", "false"),
        ("log.showSignature", "false"),
        ("color.ui", "never"),
    ]);
    let mut command = git.command(&["--no-pager", verb, "--no-textconv"]);
    command
        .args((verb != "blame").then_some("--no-ext-diff"))
        .args((verb == "log").then_some("--max-count=500"))
        .args(args);
    let output = process::output(command, &[])?;
    if !output.status.success() {
        return Err(Error::usage(String::from_utf8_lossy(&output.stderr).trim()));
    }
    let said = String::from_utf8_lossy(&output.stdout);
    let cut = if said.len() > MAX_OUTPUT_BYTES {
        "\n[the rest is left out: ask for fewer commits, paths or lines]"
    } else {
        ""
    };
    Ok(format!("{}{cut}", text::head(&said, MAX_OUTPUT_BYTES)))
}

fn is_harmless(verb: &str, arg: &str) -> bool {
    if let Some(long) = arg.strip_prefix("--") {
        return long.is_empty() || LONG_OPTIONS.split(' ').any(|name| long.split('=').next() == Some(name));
    }
    let Some(short) = arg.strip_prefix('-') else {
        // With a path outside the repository, `git diff` compares any two files.
        let path = std::path::Path::new(arg);
        return !path.has_root() && !path.is_absolute() && !arg.split(['/', '\\']).any(|part| part == "..");
    };
    // To blame, `-S` names a file.
    let takes_text = if verb == "blame" { "L" } else { "LSG" };
    short.starts_with(|c| takes_text.contains(c))
        || short.chars().all(|c| c.is_ascii_digit() || "bciklmnpsuwzCEFMU".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_reads_the_repository_is_let_through() {
        for arg in [
            "-p",
            "-5",
            "-n3",
            "-Sneedle",
            "-L1,9:a.rs",
            "--since=yesterday",
            "--",
            "HEAD~2..HEAD",
            "src/a.rs",
        ] {
            assert!(is_harmless("log", arg), "{arg}");
        }
        for arg in [
            "--output=x",
            "--outp=x",
            "--ext-diff",
            "--textconv",
            "--no-index",
            "--contents=x",
            "-Ox",
            "-pOx",
            "/etc/hosts",
            "a/../../b",
        ] {
            assert!(!is_harmless("diff", arg), "{arg}");
        }
        assert!(!is_harmless("blame", "-Sfile"));
    }
}
