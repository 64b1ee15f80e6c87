//! Tests: shells, setup and the doctor.

mod completions;
mod doctor;
mod install_script;
mod migration;
mod packaging;
mod plugin;
mod project_files;
mod prompt;
mod rc_files;
mod releases;
mod snippets;
mod update;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::support::{Call, Sandbox};

const OMGHC: &str = env!("CARGO_BIN_EXE_omghc");

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Every file and folder below `dir` but omghc's own state, with each file's bytes.
fn snapshot(dir: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = std::fs::read_dir(dir).into_iter().flatten().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| !path.ends_with(".local") && !path.ends_with(".git"));
    paths
        .flat_map(|path| snapshot(&path).into_iter().chain([(path.clone(), std::fs::read(path).ok())]))
        .collect()
}

impl Sandbox {
    /// For setups that need Copilot's version and nothing else of it.
    fn without_real_copilot() -> Self {
        let sandbox = Self::repository(&[]);
        sandbox.stand_in("");
        sandbox
    }

    fn in_home(&self, path: &str) -> PathBuf {
        self.home.join(path)
    }

    /// Puts omghc where `cargo install --root` would, and returns that root.
    fn cargo_installed(&self, source: &str) -> PathBuf {
        let root = self.root.join("cargo");
        self.write(root.join(".crates.toml"), format!("[v1]\n\"omghc 1.0.0 ({source})\" = [\"omghc\"]\n"));
        self.command("sh")
            .args(["-c", &format!("mkdir cargo/bin && {}", copy_omghc("cargo/bin"))])
            .current_dir(&self.root)
            .run()
            .success();
        root
    }
}

/// A shell command. A symlink would not do, since omghc finds its installation by its real path.
fn copy_omghc(dir: &str) -> String {
    format!("{{ ln -f '{OMGHC}' {dir} 2>/dev/null || cp -n '{OMGHC}' {dir}; }}")
}
