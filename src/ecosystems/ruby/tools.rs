//! Ruby's programs that count as checks.

use crate::ecosystems::tool::CheckKind::{Lint, Tests, Types};
use crate::ecosystems::tool::Tool;

pub(super) const TOOLS: &[Tool] = &[
    Tool { settings: &[".simplecov"], silencing_comments: &[":nocov:"], ..Tool::new("rspec", Tests) },
    Tool::new("rake test", Tests),
    Tool::new("rake spec", Tests),
    Tool {
        fixing_flags: &[
            "-a",
            "-A",
            "-x",
            "--autocorrect",
            "--autocorrect-all",
            "--auto-correct",
            "--auto-correct-all",
            "--fix-layout",
            "--auto-gen-config",
        ],
        settings: &[".rubocop*.yml"],
        silencing_comments: &["rubocop:(?:disable|todo)"],
        usual: Some("rubocop"),
        ..Tool::new("rubocop", Lint)
    },
    Tool::new("rake rubocop", Lint),
    Tool {
        fixing_flags: &["--fix", "--fix-unsafely"],
        settings: &[".standard*.yml"],
        silencing_comments: &["standard:disable"],
        usual: Some("standardrb"),
        ..Tool::new("standardrb", Lint)
    },
    Tool::new("rake standard", Lint),
    Tool {
        settings: &["sorbet/config"],
        silencing_comments: &["typed: (?:ignore|false)"],
        ..Tool::new("srb tc", Types)
    },
    Tool {
        settings: &["Steepfile"],
        silencing_comments: &["steep:ignore"],
        ..Tool::new("steep check", Types)
    },
];
