//! The commands behind well-known actions of GitHub's marketplace.

/// `input` gives a value of the step's `with`.
pub(super) fn command(action: &str, input: impl Fn(&str) -> Option<String>) -> Option<String> {
    let or = |name: &str, default: &str| input(name).unwrap_or_else(|| default.to_owned());
    let line = match action {
        "golangci/golangci-lint-action" if or("install-only", "") != "true" => {
            format!("golangci-lint run {}", or("args", ""))
        }
        "dominikh/staticcheck-action" => "staticcheck ./...".to_owned(),
        "astral-sh/ruff-action" | "chartboost/ruff-action" => {
            format!("ruff {} {}", or("args", "check"), or("src", "."))
        }
        "psf/black" => format!("black {} {}", or("options", "--check --diff"), or("src", ".")),
        "isort/isort-action" => {
            format!("isort {} {}", or("configuration", "--check-only"), or("sort-paths", "."))
        }
        "jakebailey/pyright-action" => format!("pyright {}", or("extra-args", "")),
        "pre-commit/action" | "j178/prek-action" | "tox-dev/action-pre-commit-uv" => {
            format!("pre-commit run {}", or("extra_args", ""))
        }
        "actions-rs/cargo" => {
            let toolchain = input("toolchain").map(|name| format!("+{name} ")).unwrap_or_default();
            format!("cargo {toolchain}{} {}", input("command")?, or("args", ""))
        }
        "actions-rs/clippy-check" | "auguwu/clippy-action" => format!("cargo clippy {}", or("args", "")),
        "actions-rust-lang/rustfmt" => "cargo fmt --all --check".to_owned(),
        "gradle/gradle-build-action" | "gradle/actions/setup-gradle" => {
            format!("./gradlew {}", input("arguments")?)
        }
        "crate-ci/typos" => format!("typos {}", or("files", "")),
        "codespell-project/actions-codespell" => format!("codespell {}", or("path", "")),
        "davidanson/markdownlint-cli2-action" => {
            let globs: Vec<String> = or("globs", "*.md").lines().map(super::script::quote).collect();
            format!("markdownlint-cli2 {}", globs.join(" "))
        }
        "raven-actions/actionlint" | "reviewdog/action-actionlint" => "actionlint".to_owned(),
        "ludeeus/action-shellcheck" => "shellcheck $(git ls-files '*.sh')".to_owned(),
        _ => return None,
    };
    Some(line.replace('\n', " "))
}

/// Whether an action that is not known may check the code, by its name.
pub(super) fn may_check(action: &str) -> bool {
    let name = action.split_once('/').map_or(action, |(_, name)| name);
    let words =
        ["lint", "check", "format", "fmt", "test", "analyze", "audit", "deny", "zizmor", "stan", "fixer"];
    let is_setup =
        ["checkout", "setup", "install", "report", "upload"].iter().any(|word| name.contains(word));
    !is_setup && words.iter().any(|word| name.contains(word))
}
