//! Rust: `cargo test` and nextest.

mod libtest;
mod tools;

use super::ecosystem::{Cache, Ecosystem};

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests: |folder| folder.if_it_has(&["Cargo.toml"], "cargo test --workspace"),
    build: |folder| folder.if_it_has(&["Cargo.toml"], "cargo build --workspace --all-targets"),
    tools: tools::TOOLS,
    ask_for_reports: |check| {
        // The judge needs the results of every test program.
        if check.is_detected && check.line.starts_with("cargo test --workspace") {
            check.line += " --no-fail-fast";
        }
        Ok(())
    },
    readers: || vec![Box::<libtest::Libtest>::default(), Box::<libtest::Nextest>::default()],
    source_kinds: &["rs"],
    runner_settings: &["nextest.toml"],
    lock_files: &["Cargo.lock"],
    build_output: &[
        "**/target/CACHEDIR.TAG",
        "**/target/.rustc_info.json",
        "**/target/.rustdoc_fingerprint.json",
        "**/target/debug/",
        "**/target/release/",
        "**/target/doc/",
    ],
    caches: &[
        Cache::new("cargo", "CARGO_BUILD_BUILD_DIR", ""),
        Cache::new("cargo", "CARGO_TARGET_DIR", ""),
        Cache::new("ccache", "CCACHE_DIR", "%/ccache"),
        Cache::new("sccache", "SCCACHE_DIR", "%/sccache"),
    ],
    toolchains: &[".rustup"],
    toolchain_vars: &["RUSTUP_HOME"],
    manifests: &["Cargo.toml"],
    ..Ecosystem::EMPTY
};
