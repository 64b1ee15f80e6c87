//! Go: `go test`.

mod output;
mod tools;

use std::sync::LazyLock;

use regex::Regex;

use super::ecosystem::{Cache, Ecosystem};
use super::flags::{add_flags, program};
use super::invocation::Invocation;
use crate::sys::process;

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests: |folder| folder.if_it_has(&["go.mod"], "go test ./..."),
    build: |folder| folder.if_it_has(&["go.mod"], "go build ./..."),
    tools: tools::TOOLS,
    ask_for_reports: |check| {
        check.line = go_json(&check.line);
        make_verbose(check);
        Ok(())
    },
    readers: || vec![Box::<output::Go>::default()],
    source_kinds: &["go"],
    lock_files: &["go.sum"],
    caches: &[Cache::new("go", "GOCACHE", "%/go-build"), Cache::new("go", "GOMODCACHE", "go/pkg")],
    toolchains: &[".config/go"],
    toolchain_vars: &["GOROOT"],
    ..Ecosystem::EMPTY
};

fn make_verbose(check: &mut Invocation) {
    if !check.is_within(&["go.mod", "go.work"]) || check.env.which("go").is_none() {
        return;
    }
    // The variable would hide what `go env -w` has set.
    let mut command = check.env.command("go");
    command.args(["env", "GOFLAGS"]);
    let flags = process::output(command, &[]).map(|output| output.stdout).unwrap_or_default();
    check.set_var("GOFLAGS", format!("{} -v", String::from_utf8_lossy(&flags).trim()).trim_start());
}

/// Only where omghc alone reads the output. In `GOFLAGS`, `-json` would also change `go list` and `go env`,
/// and make `go vet` exit 0.
fn go_json(line: &str) -> String {
    static GO_TEST: LazyLock<Regex> = LazyLock::new(|| program("go test"));
    let is_read_by_others = line.contains(['|', '>']);
    // `-C` must be the first flag.
    let has_own_way =
        ["-json", "-bench", "-fuzz", "-list", " -c ", " -C"].iter().any(|flag| line.contains(flag));
    if is_read_by_others || has_own_way { line.to_owned() } else { add_flags(line, &GO_TEST, "-json") }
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
}
