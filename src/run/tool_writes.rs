//! Which files a tool call can have written, as far as its arguments tell.

use crate::sys::shell::{self, Dialect, Step, UNKNOWN};
use crate::sys::{Env, Globs};
use crate::workspace::dependencies;

/// They write no file, but through a redirection. Some are the shell's own words.
const READERS: [&str; 44] = [
    "", ":", "[", "[[", "}", "cat", "cd", "cut", "date", "diff", "done", "echo", "esac", "exit", "export",
    "false", "fi", "file", "for", "grep", "head", "jq", "kill", "ls", "nl", "printf", "ps", "pwd", "read",
    "rg", "seq", "set", "sleep", "sort", "stat", "tail", "test", "tr", "tree", "true", "uniq", "wait", "wc",
    "which",
];
/// They write only the files and folders in their arguments.
const WRITERS: [&str; 10] = ["chmod", "cp", "ln", "mkdir", "mv", "rm", "sed", "tee", "touch", "truncate"];
/// The readers that take their time.
const WAITERS: [&str; 4] = ["read", "sleep", "tail", "wait"];
/// Git's commands that leave the working tree alone.
const GIT_READERS: [&str; 11] =
    ["add", "blame", "branch", "commit", "diff", "grep", "log", "ls-files", "rev-parse", "show", "status"];
/// As a program, or as what it is to run: `pytest`, `npm run test`, `python -m unittest`.
const TEST_RUNNERS: [&str; 9] =
    ["test", "pytest", "unittest", "jest", "vitest", "mocha", "nextest", "rspec", "phpunit"];
/// Parts of the flags with which a runner rewrites its expected results.
const UPDATING_WORDS: [&str; 4] = ["update", "bless", "accept", "regen"];

pub(super) struct ToolWrites {
    arguments: String,
    /// Empty unless it ran a shell command.
    steps: Vec<Step>,
}

impl ToolWrites {
    /// `arguments` are the call's, as JSON.
    pub(super) fn of(arguments: &str, env: &Env) -> Self {
        let json: serde_json::Value = serde_json::from_str(arguments).unwrap_or_default();
        let steps = json["command"].as_str().map(|line| shell::steps(line, Dialect::NATIVE, env));
        Self { arguments: arguments.to_owned(), steps: steps.unwrap_or_default() }
    }

    pub(super) fn names(&self, path: &str) -> bool {
        self.arguments.contains(path.rsplit('/').next().unwrap_or(path))
    }

    /// Whether it is the likely author of a change to `path` while it ran. A script explains nothing: it may write
    /// any file, and so may a person while it runs.
    pub(super) fn explains(&self, path: &str) -> bool {
        if self.names(path) || self.steps.iter().any(|step| aims_at(step, path)) {
            return true;
        }
        self.may_write(path) && (dependencies::is_lock_file(path) || self.steps.iter().all(is_brief))
    }

    pub(super) fn may_write(&self, path: &str) -> bool {
        self.steps.iter().any(|step| may_write(step, path))
    }
}

fn is_brief(step: &Step) -> bool {
    let program = step.program.as_str();
    let is_known = READERS.contains(&program) || WRITERS.contains(&program) || step.git().is_some();
    is_known && !WAITERS.contains(&program)
}

/// Whether it writes to a glob for `path`, or to a folder above it.
fn aims_at(step: &Step, path: &str) -> bool {
    let is_writer = WRITERS.contains(&step.program.as_str());
    step.outputs.iter().any(|output| matches(output, path))
        || is_writer && step.operands().iter().any(|operand| matches(operand, path))
}

fn may_write(step: &Step, path: &str) -> bool {
    let program = step.program.as_str();
    if step.outputs.iter().any(|output| reaches(output, path)) {
        return true;
    }
    if WRITERS.contains(&program) {
        // `xargs` supplies operands that the command line lacks. The first of `sed` is its script.
        let operands = step.operands();
        let has_no_file = operands.len() <= usize::from(program == "sed") && step.has_letter("i");
        return has_no_file || operands.iter().any(|operand| reaches(operand, path));
    }
    if READERS.contains(&program) || step.git().is_some_and(|git| GIT_READERS.contains(&git.program.as_str()))
    {
        return false;
    }
    // Tests write no source. Any other program may be a generator or a formatter.
    !only_runs_tests(step) || dependencies::is_lock_file(path)
}

/// Whether a word may stand for `path` or for a folder above it.
fn reaches(word: &str, path: &str) -> bool {
    word.contains([UNKNOWN, '{']) || [".", ".."].contains(&last_part(word)) || matches(word, path)
}

fn matches(word: &str, path: &str) -> bool {
    Globs::new(&[last_part(word)]).is_ok_and(|glob| glob.matches(path))
}

fn last_part(word: &str) -> &str {
    word.trim_end_matches('/').rsplit('/').next().unwrap_or(word)
}

fn only_runs_tests(step: &Step) -> bool {
    let mut words = [step.program.as_str()].into_iter().chain(step.operands().into_iter().take(2));
    let updates = |arg: &String| arg == "-u" || UPDATING_WORDS.iter().any(|word| arg.contains(word));
    words.any(|word| TEST_RUNNERS.contains(&word)) && !step.args.iter().any(updates)
}

#[cfg(test)]
mod tests {
    use super::ToolWrites;
    use crate::sys::Env;

    #[test]
    fn a_command_explains_what_it_names_and_a_script_nothing() {
        let env = Env::current().unwrap();
        for (command, path, explains) in [
            ("echo 1 >src/a.js", "src/a.js", true),
            ("sed -i s/a/b/ src/*.js", "src/a.js", true),
            ("cp -r template src", "src/a.js", true),
            ("grep -l old -r . | xargs sed -i s/old/new/", "src/a.js", true),
            ("python3 generate.py", "src/a.js", false),
            ("cp -r template .; sh build.sh", "draft.md", false),
            ("git checkout .", "src/a.js", true),
            ("cargo fmt && cargo test", "src/a.rs", false),
            ("npx jest -u", "a.snap", false),
            ("cargo test", "Cargo.lock", true),
            ("sed -i s/a/b/ src/*.js", "draft.md", false),
            ("echo 1 >a.js; sleep 5; git add -A; git commit -m Fix", "draft.md", false),
            ("npm run test | tail", "draft.md", false),
        ] {
            let writes = ToolWrites::of(&serde_json::json!({ "command": command }).to_string(), &env);
            assert_eq!(writes.explains(path), explains, "{command}");
        }
    }
}
