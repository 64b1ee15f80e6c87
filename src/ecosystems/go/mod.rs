//! Go: `go test`.

mod output;
mod tools;

use std::sync::LazyLock;

use regex::Regex;

use super::ecosystem::{Cache, Ecosystem};
use super::flags::{add_flags, program};
use super::folder::Folder;
use super::invocation::Invocation;
use crate::sys::process;

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests: |folder| for_all_packages(folder, "go test"),
    build: |folder| for_all_packages(folder, "go build"),
    tools: tools::TOOLS,
    ask_for_reports: |check| {
        check.line = go_json(&check.line);
        make_verbose(check);
        Ok(())
    },
    readers: || vec![Box::<output::Go>::default()],
    source_kinds: &["go"],
    lock_files: &["go.sum", "go.work.sum"],
    caches: &[
        Cache::new("go", "GOCACHE", "%/go-build"),
        Cache::new("go", "GOMODCACHE", "go/pkg"),
        Cache::new("golangci-lint", "GOLANGCI_LINT_CACHE", "%/golangci-lint"),
        Cache::new("staticcheck", "STATICCHECK_CACHE", "%/staticcheck"),
    ],
    toolchains: &[".config/go", ".goenv"],
    toolchain_vars: &["GOROOT"],
    manifests: &["go.mod", "go.work"],
    ..Ecosystem::EMPTY
};

/// `./...` stops at the edge of a module, so each module of a workspace is named.
fn for_all_packages(folder: &Folder, command: &str) -> Vec<String> {
    let modules = modules_used(&folder.text("go.work"));
    if modules.is_empty() {
        return folder.if_it_has(&["go.mod"], &format!("{command} ./..."));
    }
    let pattern = |module: &String| match module.trim_start_matches("./").trim_end_matches('/') {
        "" | "." => "./...".to_owned(),
        module => format!("./{module}/..."),
    };
    vec![format!("{command} {}", shell_words::join(modules.iter().map(pattern)))]
}

/// The folders in the `use` directives of a `go.work`, without those outside its own folder.
fn modules_used(work: &str) -> Vec<String> {
    static USE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^\s*use(?:\s*\(([^)]*)|[ \t]+(.*))").expect("the pattern is valid")
    });
    let lines: Vec<_> = work.lines().map(|line| line.split("//").next().unwrap_or(line)).collect();
    let work = lines.join("\n");
    let lists = USE.captures_iter(&work).filter_map(|found| found.get(1).or(found.get(2)));
    let modules =
        lists.flat_map(|list| list.as_str().lines()).map(|line| line.trim().trim_matches(['"', '`']));
    let is_inside = |module: &&str| {
        !module.is_empty() && !module.starts_with("..") && !module.starts_with('/') && !module.contains(':')
    };
    modules.filter(is_inside).map(|module| module.replace('\\', "/")).collect()
}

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
    use crate::ecosystems::results::tests::detected;

    #[test]
    fn each_module_of_a_workspace_is_tested() {
        let work = "go 1.21\r\n\r\nuse (\r\n\t./a // (ours)\r\n\t// ./old\r\n\t\"b/c\"\r\n\t../other\r\n)\r\nuse .\r\n";
        assert_eq!(detected(&[("go.work", work)]), ["go test ./a/... ./b/c/... ./..."]);
        assert_eq!(detected(&[("go.mod", "")]), ["go test ./..."]);
    }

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
