//! Adds flags to a check's command line, for the runners that have no safe variable for them.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Where a command's program stands: after a separator and any variables.
const COMMAND_START: &str = r"(?:^|&&|;)\s*(?:\w+=\S*\s+)*";

pub(super) fn verbose_unittest(line: &str) -> String {
    let word = if line.contains(" -m unittest discover") { " -m unittest discover" } else { " -m unittest" };
    line.replace(word, &format!("{word} -v"))
}

/// Only where omghc alone reads the output. In `GOFLAGS`, `-json` would also change `go list` and `go env`,
/// and make `go vet` exit 0.
pub(super) fn go_json(line: &str) -> String {
    static GO_TEST: LazyLock<Regex> = LazyLock::new(|| program("go test"));
    let is_read_by_others = line.contains(['|', '>']);
    // `-C` must be the first flag.
    let has_own_way =
        ["-json", "-bench", "-fuzz", "-list", " -c ", " -C"].iter().any(|flag| line.contains(flag));
    if is_read_by_others || has_own_way { line.to_owned() } else { add_flags(line, &GO_TEST, "-json") }
}

pub(super) fn gradle_init_script(line: &str, script: &Path) -> String {
    static GRADLE: LazyLock<Regex> = LazyLock::new(|| program(r"(?:\S*[/\\])?gradlew?(?:\.bat)?"));
    add_flags(line, &GRADLE, &format!("--init-script \"{}\"", script.display()))
}

fn program(name: &str) -> Regex {
    Regex::new(&format!(r"({COMMAND_START}{name})(\s|$)")).expect("the pattern is valid")
}

fn add_flags(line: &str, program: &Regex, flags: &str) -> String {
    // A quoted command may be run by another program, and even on another machine.
    let (plain, rest) = line.split_at(line.find(['\'', '"', '`', '(']).unwrap_or(line.len()));
    let plain = program.replace_all(plain, |found: &Captures| format!("{} {flags}{}", &found[1], &found[2]));
    format!("{plain}{rest}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn go_gets_json_only_where_nobody_else_reads_it() {
        assert_eq!(go_json("go vet ./... && A=1 go test ./..."), "go vet ./... && A=1 go test -json ./...");
        assert_eq!(go_json("go test $(go list ./...)"), "go test -json $(go list ./...)");
        for line in
            ["go test | grep ok", "go test >log", "go test -bench .", "cargo test", "sh -c 'a; go test .'"]
        {
            assert_eq!(go_json(line), line);
        }
    }

    #[test]
    fn gradle_gets_the_script_only_as_a_program() {
        let line = gradle_init_script("cd gradle && ./gradlew test", Path::new("a b"));
        assert_eq!(line, "cd gradle && ./gradlew --init-script \"a b\" test");
    }
}
