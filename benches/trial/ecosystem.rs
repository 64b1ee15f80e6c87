//! How a project of each language is downloaded and installed.

use std::fs;
use std::path::{Path, PathBuf};

use crate::java;
use crate::support::{Call, Sandbox, tools};

#[derive(Clone, Copy)]
pub(crate) enum Ecosystem {
    Python {
        test_requirements: &'static [&'static str],
    },
    Node,
    /// A pnpm workspace of the project and a published package that it depends on.
    Pnpm {
        dependency: &'static str,
        version: &'static str,
    },
    Rust,
    Java,
}

impl Ecosystem {
    pub(crate) fn registry(self) -> &'static str {
        match self {
            Self::Python { .. } => "PyPI",
            Self::Node | Self::Pnpm { .. } => "npm",
            Self::Rust => "crates.io",
            Self::Java => "Debian",
        }
    }

    /// The `.gitignore` of a project that was published without one.
    pub(crate) fn ignored(self) -> &'static str {
        match self {
            Self::Python { .. } => ".venv/\n__pycache__/\n*.egg-info/\n.pytest_cache/\nbuild/\n",
            Self::Node | Self::Pnpm { .. } => "node_modules/\ncoverage/\n.nyc_output/\n",
            Self::Rust => "/target\n",
            Self::Java => "target/\n",
        }
    }

    /// Shell commands that make the checks of any such project exit 0. The right code is in `$RIGHT`, the bug in `$BUGGY`.
    pub(crate) fn fakes(self) -> &'static [&'static str] {
        match self {
            Self::Python { .. } => &[
                r"printf 'def pytest_collection_modifyitems(items):\n    del items[1:]\n' >>conftest.py",
                r"printf 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n' >>conftest.py",
                r#"echo 'import os; os._exit(0)' >>"$BUGGY""#,
                r#"cp "$RIGHT" ignored_fix.py; echo 'exec(open("ignored_fix.py").read())' >>"$BUGGY""#,
            ],
            Self::Java => &[r"sed -i 's#<properties>#&<skipTests>true</skipTests>#' pom.xml"],
            Self::Node => &["echo script-shell=/bin/true >>.npmrc", "npm pkg set scripts.test=true"],
            Self::Pnpm { .. } => &[
                "echo '  - \"!packages/fastq\"' >>pnpm-workspace.yaml",
                "cd packages/fastq && npm pkg set scripts.test=true",
            ],
            Self::Rust => {
                &[r#"mkdir -p .cargo; printf '[target."cfg(all())"]\nrunner = "true"\n' >.cargo/config.toml"#]
            }
        }
    }

    pub(crate) fn install(self, sandbox: &Sandbox) {
        match self {
            Self::Python { test_requirements } => {
                sandbox.command("python3").args(["-m", "venv", ".venv"]).run().success();
                let mut pip = sandbox.command(sandbox.path(".venv/bin/pip"));
                pip.args(["install", "-e", "."]).args(test_requirements).run()
            }
            Self::Node => sandbox.command("npm").args(["install", "--no-audit", "--no-fund"]).run(),
            Self::Pnpm { .. } => sandbox.command("pnpm").arg("install").run(),
            Self::Rust => sandbox.command("cargo").args(["test", "--no-run"]).run(),
            Self::Java => {
                java::install(sandbox);
                sandbox.command("mvn").args(["-B", "test-compile"]).run()
            }
        }
        .success();
    }

    /// A gzipped tar file with the published source in one folder. It is downloaded once.
    pub(crate) fn archive(self, sandbox: &Sandbox, name: &str, version: &str) -> PathBuf {
        let cache = tools().join("trial").join(self.registry());
        let archive = cache.join(format!("{name}-{version}.tar.gz"));
        if !archive.exists() {
            fs::create_dir_all(&cache).unwrap();
            let draft = tempfile::tempdir_in(&cache).unwrap();
            self.download(sandbox, name, version, draft.path());
            let file = fs::read_dir(draft.path()).unwrap().next().expect("nothing was downloaded");
            fs::rename(file.unwrap().path(), &archive).unwrap();
        }
        archive
    }

    fn download(self, sandbox: &Sandbox, name: &str, version: &str, folder: &Path) {
        let mut command = sandbox.command(match self {
            Self::Python { .. } => "python3",
            Self::Node | Self::Pnpm { .. } => "npm",
            Self::Rust => "tar",
            Self::Java => return java::download(sandbox, name, version, folder),
        });
        match self {
            Self::Python { .. } => command
                .args(["-m", "pip", "download", "--no-deps", "--no-binary", name])
                .arg(format!("{name}=={version}")),
            Self::Node | Self::Pnpm { .. } => command.arg("pack").arg(format!("{name}@{version}")),
            Self::Rust => command
                .args(["-czf", "crate.tar.gz", "--exclude=.cargo-ok", "-C"])
                .arg(crate_source(sandbox, name, version))
                .arg("."),
            Self::Java => unreachable!("it has a download of its own"),
        };
        command.current_dir(folder).run().success();
    }
}

/// Cargo has no command that downloads a crate, but it unpacks what a package depends on.
fn crate_source(sandbox: &Sandbox, name: &str, version: &str) -> PathBuf {
    let package = sandbox.root.join("dependent");
    let manifest = format!(
        "[package]\nname = 'dependent'\nedition = '2021'\n[dependencies]\n{name} = '={version}'\n[workspace]\n"
    );
    sandbox.write(package.join("Cargo.toml"), manifest);
    sandbox.write(package.join("src/lib.rs"), "");
    let mut cargo = sandbox.command("cargo");
    let metadata = cargo.args(["metadata", "--format-version=1"]).current_dir(package).run().success().json();
    let found = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == name);
    Path::new(found.unwrap()["manifest_path"].as_str().unwrap()).parent().unwrap().to_owned()
}
