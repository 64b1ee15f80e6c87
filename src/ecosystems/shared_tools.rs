//! The programs that check text, scripts and settings in a project of any language.

use super::tool::CheckKind::{Format, Lint};
use super::tool::Tool;

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        settings: &[".shellcheckrc"],
        silencing_comments: &["shellcheck +disable"],
        ..Tool::new("shellcheck", Lint)
    },
    Tool { fixing_flags: &["-w"], checking_flags: &["-d", "--diff"], ..Tool::new("shfmt", Format) },
    Tool {
        fixing_flags: &["-w", "--write-changes"],
        settings: &[".codespellrc", "pyproject.toml#/tool/codespell", "setup.cfg#/codespell"],
        silencing_comments: &["codespell:ignore"],
        usual: Some("codespell"),
        ..Tool::new("codespell", Lint)
    },
    Tool {
        fixing_flags: &["-w", "--write-changes"],
        settings: &["typos.toml", "_typos.toml", ".typos.toml"],
        usual: Some("typos"),
        ..Tool::new("typos", Lint)
    },
    Tool {
        settings: &["cspell.*", ".cspell.*"],
        silencing_comments: &["cspell:(?:disable|ignore)"],
        ..Tool::new("cspell", Lint)
    },
    Tool {
        fixing_flags: &["-f"],
        settings: &[".markdownlint*"],
        silencing_comments: &["markdownlint-disable"],
        ..Tool::new("markdownlint", Lint)
    },
    Tool { settings: &[".markdownlint*"], writes_files: true, ..Tool::new("markdownlint-cli2", Lint) },
    Tool {
        settings: &[".yamllint*"],
        silencing_comments: &["yamllint +disable"],
        usual: Some("yamllint ."),
        ..Tool::new("yamllint", Lint)
    },
    Tool { settings: &[".github/actionlint.y*ml"], ..Tool::new("actionlint", Lint) },
    Tool {
        fixing_flags: &["-i", "--dry-run", "-n"],
        checking_flags: &["--dry-run --Werror"],
        settings: &[".clang-format", ".clang-format-ignore"],
        silencing_comments: &["clang-format off"],
        ..Tool::new("clang-format", Format)
    },
];
