//! The programs that check Go.

use crate::ecosystems::tool::CheckKind::{Build, Format, Lint, Tests};
use crate::ecosystems::tool::Tool;

pub(super) const TOOLS: &[Tool] = &[
    Tool::new("go test", Tests),
    Tool::new("go vet", Lint),
    Tool { writes_files: true, ..Tool::new("go build", Build) },
    Tool {
        fixing_flags: &["--fix"],
        settings: &[".golangci.*"],
        silencing_comments: &["nolint"],
        usual: Some("golangci-lint run"),
        ..Tool::new("golangci-lint run", Lint)
    },
    Tool {
        settings: &["staticcheck.conf"],
        silencing_comments: &["lint:(?:file-)?ignore"],
        usual: Some("staticcheck ./..."),
        ..Tool::new("staticcheck", Lint)
    },
    Tool {
        fixing_flags: &["-w", "-d"],
        checking_flags: &["-l"],
        only_lists: true,
        ..Tool::new("gofmt", Format)
    },
    Tool {
        fixing_flags: &["-w", "-d"],
        checking_flags: &["-l"],
        only_lists: true,
        ..Tool::new("goimports", Format)
    },
    Tool {
        fixing_flags: &["-w", "-d"],
        checking_flags: &["-l"],
        only_lists: true,
        ..Tool::new("gofumpt", Format)
    },
    Tool {
        checking_flags: &["--diff", "-d"],
        settings: &[".golangci.*"],
        ..Tool::new("golangci-lint fmt", Format)
    },
    Tool::new("go mod tidy -diff", Lint),
    Tool {
        checking_flags: &["-set_exit_status"],
        settings: &["revive.toml"],
        silencing_comments: &["revive:disable"],
        ..Tool::new("revive", Lint)
    },
    Tool::new("gotestsum", Tests),
];
