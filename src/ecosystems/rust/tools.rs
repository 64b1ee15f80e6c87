//! The programs that check Rust.

use crate::ecosystems::tool::CheckKind::{Build, Format, Lint, Tests};
use crate::ecosystems::tool::Tool;

pub(super) const TOOLS: &[Tool] = &[
    Tool::new("cargo test", Tests),
    Tool::new("cargo nextest run", Tests),
    Tool {
        checking_flags: &["--check"],
        settings: &["rustfmt.toml", ".rustfmt.toml"],
        silencing_code: &[r"#!?\[rustfmt::skip[^\]]*\]"],
        usual: Some("cargo fmt --all --check"),
        ..Tool::new("cargo fmt", Format)
    },
    Tool {
        fixing_flags: &["--fix", "--allow-dirty", "--allow-staged"],
        settings: &["clippy.toml", ".clippy.toml", "Cargo.toml#/lints", "Cargo.toml#/workspace/lints"],
        silencing_code: &[r#"#!?\[(?:allow|expect)\((?:"[^"]*"|[^\]"])*\]"#],
        usual: Some("cargo clippy --workspace -- -D warnings"),
        ..Tool::new("cargo clippy", Lint)
    },
    Tool::new("cargo check", Build),
    Tool::new("cargo build", Build),
    Tool::new("cargo doc", Build),
    Tool::new("cargo machete", Lint),
];
