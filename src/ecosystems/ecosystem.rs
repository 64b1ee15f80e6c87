//! All that is declared of one ecosystem.

use super::folder::Folder;
use super::invocation::Invocation;
use super::report_files::ReportFiles;
use super::results::{Reader, Results, Run};
use super::tool::Tool;
use super::user_settings::UserSettings;
use crate::sys::Result;

pub(crate) struct Ecosystem {
    /// The commands that run the tests of a project in this folder. None for another ecosystem's.
    pub(super) tests: fn(&Folder) -> Vec<String>,
    /// The same for its build.
    pub(super) build: fn(&Folder) -> Vec<String>,
    /// The programs that count as checks.
    pub(super) tools: &'static [Tool],

    /// Has its runners report each test, without changing what they run. It is called for every check.
    pub(super) ask_for_reports: fn(&mut Invocation) -> Result<()>,
    /// For what its runners print.
    pub(super) readers: fn() -> Vec<Box<dyn Reader>>,
    /// Adds what its runners wrote to files. It also gets the printed runs that a report may replace.
    pub(super) read_reports: fn(&ReportFiles, Vec<Run>, &mut Results) -> Result<()>,

    /// The extensions of its source files.
    pub(super) source_kinds: &'static [&'static str],
    /// The names of the files that a runner, or the interpreter under it, loads by itself.
    pub(super) runner_settings: &'static [&'static str],
    /// The names of the files that hold both the runner's settings and what the code needs.
    pub(super) build_files: &'static [(&'static str, WithOldRunner)],
    pub(super) lock_files: &'static [&'static str],
    /// Lines of a `.gitignore`. Only names that sources never have: `build/` or `src/target/` may be either.
    pub(super) build_output: &'static [&'static str],
    /// Whether this folder holds installed packages.
    pub(super) is_installation: fn(&std::path::Path) -> bool,
    /// Of the new files in installations, removes those that its installer wrote.
    pub(super) drop_installed: fn(&mut Vec<std::path::PathBuf>),
    /// Each file that lists dependencies, and the command that installs them.
    pub(super) installers: &'static [(&'static str, &'static str)],

    /// What its tools write outside the project.
    pub(super) caches: &'static [Cache],
    /// Where its tools are installed, from the home folder, or after `%/` from the user's cache folder.
    pub(super) toolchains: &'static [&'static str],
    /// The variables that name more such places.
    pub(super) toolchain_vars: &'static [&'static str],
    /// The keys and logins that lie in those places, from the home folder.
    pub(super) keys: &'static [&'static str],
    pub(super) user_settings: &'static [UserSettings],
    /// Patterns for the names of the files that can name a dependency by its path.
    pub(super) manifests: &'static [&'static str],
}

/// From a build file's old and new text, the new one as the old tests need it. `None` where the whole file must go back.
pub(crate) type WithOldRunner = fn(&str, &str) -> Option<String>;

pub(crate) struct Cache {
    pub(crate) program: &'static str,
    /// The variable that moves it, if there is one.
    pub(crate) variable: &'static str,
    /// From the home folder, or after `%/` from the user's cache folder. Empty where only the variable names it.
    pub(crate) usual: &'static str,
}

impl Ecosystem {
    /// A declaration names only what differs from this.
    pub(super) const EMPTY: Self = Self {
        tests: |_| Vec::new(),
        build: |_| Vec::new(),
        tools: &[],
        ask_for_reports: |_| Ok(()),
        readers: Vec::new,
        read_reports: |_, _, _| Ok(()),
        source_kinds: &[],
        runner_settings: &[],
        build_files: &[],
        lock_files: &[],
        build_output: &[],
        is_installation: |_| false,
        drop_installed: |_| {},
        installers: &[],
        caches: &[],
        toolchains: &[],
        toolchain_vars: &[],
        keys: &[],
        user_settings: &[],
        manifests: &[],
    };
}

impl Cache {
    pub(super) const fn new(program: &'static str, variable: &'static str, usual: &'static str) -> Self {
        Self { program, variable, usual }
    }
}
