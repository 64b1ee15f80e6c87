//! The shell commands that are known to change nothing.

use crate::ops;
use crate::sys::shell::{Dialect, Lexer, Simple, UNKNOWN};

/// No argument makes these write or start another program.
const HARMLESS: &str = "[ basename cat cd cmp column comm cut df diff dirname du echo egrep false fgrep fold grep \
    head id jq ls md5sum nl od paste printf ps pwd readlink realpath rev seq sha256sum sleep stat tac tail test tr \
    true type uname wc which whoami dir format-list format-table get-childitem get-command get-content get-item \
    get-location measure-object out-string resolve-path select-object select-string set-location sort-object \
    test-path write-output";
const GIT_READERS: &str = "blame cat-file check-ignore describe diff diff-tree for-each-ref grep log ls-files \
    ls-tree merge-base name-rev rev-list rev-parse shortlog show show-ref status version";
const GIT_LISTING_FLAGS: &str = "-a -r -v -vv -l --all --list --remotes --show-current --verbose";
const KEYWORDS: &str = "if then elif else fi while until do done ! { }";

/// The first command in `line` that might change something. `directs` lets it start background agents.
pub(super) fn first_doubt(line: &str, dialect: Dialect, directs: bool) -> Option<String> {
    let doubtful =
        Lexer::split(line, dialect, "~").into_iter().find(|command| !reads(command, dialect, directs))?;
    let outputs = doubtful.outputs.iter().map(|file| format!("> {file}"));
    Some(doubtful.words.into_iter().chain(outputs).collect::<Vec<_>>().join(" ").replace(UNKNOWN, "…"))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn reads(command: &Simple, dialect: Dialect, directs: bool) -> bool {
    if command.outputs.iter().any(|file| file != "/dev/null") {
        return false;
    }
    let words: Vec<_> =
        command.words.iter().map(String::as_str).skip_while(|word| is_in(KEYWORDS, word)).collect();
    let Some((program, args)) = words.split_first() else { return true };
    let program = if dialect == Dialect::PowerShell { program.to_lowercase() } else { (*program).to_owned() };
    if is_in(HARMLESS, &program) || program == "for" {
        return true;
    }
    let lacks = |starts: &[&str]| !args.iter().any(|arg| starts.iter().any(|start| arg.starts_with(start)));
    let lacks_letter = |letter| {
        !args.iter().any(|arg| arg.starts_with('-') && !arg.starts_with("--") && arg.contains(letter))
    };
    // A value that is not known yet could be any flag.
    let is_known = !args
        .iter()
        .any(|arg| arg.starts_with([UNKNOWN, '$', '{']) || (arg.starts_with('-') && arg.contains(UNKNOWN)));
    is_known
        && match (program.as_str(), args) {
            ("find", _) => lacks(&["-delete", "-exec", "-ok", "-fprint", "-fls"]),
            ("rg", _) => lacks(&["--pre=", "--hostname-bin"]) && !args.contains(&"--pre"),
            ("sort" | "tree", _) => lacks_letter('o') && lacks_letter('R') && lacks(&["--o", "--compress"]),
            ("file", _) => lacks_letter('C') && lacks(&["--compile"]),
            ("date", _) => args.iter().all(|arg| arg.starts_with('+') || *arg == "-u"),
            ("uniq", _) => args.iter().filter(|arg| !arg.starts_with('-') || **arg == "-").count() < 2,
            ("sed", ["-n", script, files @ ..]) => {
                script.chars().all(|c| c.is_ascii_digit() || ",;$pq".contains(c))
                    && !files.iter().any(|file| file.starts_with('-'))
            }
            ("git", _) => {
                lacks(&["--output", "--open-files", "--ext-diff"]) && lacks_letter('O') && git_reads(args)
            }
            ("omghc", ["status" | "list" | "usage" | "mode", ..]) | ("command", ["-v", _]) => true,
            ("omghc", ["task", ..]) if directs => true,
            (_, ["--version"]) => is_in("cargo go java node npm omghc python python3 ruby rustc", &program),
            ("omghc", _) => ops::is_reading_command(args),
            _ => false,
        }
}

fn git_reads(args: &[&str]) -> bool {
    match args {
        ["--no-pager" | "-P", rest @ ..] | ["-C", _, rest @ ..] => git_reads(rest),
        ["branch" | "tag" | "remote", flags @ ..] => flags.iter().all(|flag| is_in(GIT_LISTING_FLAGS, flag)),
        ["stash" | "worktree", "list", ..] | ["config", "--get" | "--list" | "-l", ..] | ["--version"] => {
            true
        }
        [verb, ..] => is_in(GIT_READERS, verb),
        [] => false,
    }
}
