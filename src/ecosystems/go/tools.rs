//! The programs that check Go.

use crate::ecosystems::tool::CheckKind::{Build, Lint, Tests};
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
];
