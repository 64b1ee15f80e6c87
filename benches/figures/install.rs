//! A cold `cargo install`, beside that of release 1.1.0.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::figure::Figure;
use crate::support::tools;

const FIRST_RELEASE: &str = "07fe358";
const RELEASE_1_1: &str = "36069ce";

pub(crate) fn figures() -> Vec<Figure> {
    let ours = install("HEAD", tempfile::tempdir().unwrap().path());
    let theirs = install(RELEASE_1_1, tempfile::tempdir().unwrap().path());
    vec![Figure::ratio("A cold `cargo install`, in processor time", ours, ("1.1.0", theirs), 1.5)]
}

/// It is built once.
pub(crate) fn first_release() -> PathBuf {
    let root = tools().join("omghc-1.0.0");
    if !root.join("bin/omghc").exists() {
        install(FIRST_RELEASE, &root);
    }
    root.join("bin/omghc")
}

/// The processor time that it takes, with the crates already downloaded.
fn install(commit: &str, root: &Path) -> Duration {
    let dir = tempfile::tempdir().unwrap();
    let script = r#"set -e; git -C "$1" archive "$2" | tar -x; cargo fetch --quiet --locked
        TIMEFORMAT='%U %S'; { time cargo install --quiet --locked --force --path . --target-dir built --root "$3" 2>&3; } 3>&2 2>seconds"#;
    let mut build = Command::new("bash");
    build
        .args(["-c", script, "install", env!("CARGO_MANIFEST_DIR"), commit])
        .arg(root)
        .current_dir(&dir)
        .env("LC_ALL", "C");
    assert!(build.status().unwrap().success());
    let seconds = fs::read_to_string(dir.path().join("seconds")).unwrap();
    Duration::from_secs_f64(seconds.split_whitespace().map(|part| part.parse::<f64>().unwrap()).sum())
}
