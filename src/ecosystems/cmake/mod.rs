//! C and C++ under `CMake`: configure, build and ctest.

mod build_folder;
mod ctest;
pub(crate) mod lists;
mod presets;
#[cfg(test)]
mod tests;

use build_folder::OWN;
pub(crate) use build_folder::{has_foreign_cache, is_build_folder, is_build_script};
pub(crate) use lists::is_source;

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::invocation::Invocation;
use super::tool::CheckKind::{Build, Format, Lint, Tests};
use super::tool::Tool;
use crate::sys::Result;

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests: |folder| command(folder, true).into_iter().collect(),
    build: |folder| command(folder, false).into_iter().collect(),
    tools: TOOLS,
    ask_for_reports,
    readers: || vec![Box::<ctest::Ctest>::default()],
    source_kinds: &lists::SOURCE_KINDS,
    runner_settings: &["CMakePresets.json", "CMakeUserPresets.json", "CTestCustom.cmake"],
    build_output: &[".omghc-build/", "**/Testing/Temporary/"],

    caches: &[Cache::new("ccache", "CCACHE_DIR", "%/ccache")],
    toolchain_vars: &["CMAKE_PREFIX_PATH", "VCPKG_ROOT"],
    manifests: &["CMakeLists.txt"],
    ..Ecosystem::EMPTY
};

const TOOLS: &[Tool] = &[
    Tool::new("ctest", Tests),
    Tool { writes_files: true, ..Tool::new("cmake --build", Build) },
    Tool {
        // Without `--Werror` it exits 0 whatever it finds.
        fixing_flags: &["-i", "--dry-run", "-n", "--Werror", "-Werror"],
        checking_flags: &["--dry-run --Werror"],
        settings: &[".clang-format", "_clang-format", ".clang-format-ignore"],
        silencing_comments: &["clang-format off"],
        ..Tool::new("clang-format", Format)
    },
    Tool {
        fixing_flags: &["--fix", "-fix", "--fix-errors", "-fix-errors", "--fix-notes"],
        settings: &[".clang-tidy"],
        silencing_comments: &["NOLINT"],
        ..Tool::new("clang-tidy", Lint)
    },
    Tool { fixing_flags: &["-fix"], settings: &[".clang-tidy"], ..Tool::new("run-clang-tidy", Lint) },
];

fn command(folder: &Folder, runs_tests: bool) -> Option<String> {
    let statements = lists::statements(&folder.text(lists::NAME));
    let is_root = statements.iter().any(|statement| statement.command == "project");
    if !is_root || is_part_of_a_package(folder) || runs_tests && !has_tests(folder, &statements) {
        return None;
    }
    let preset = presets::choose(folder);
    let steps = if let Some(steps) = preset.as_ref().and_then(presets::Choice::steps) {
        steps
    } else {
        let mut configure = format!("cmake -B {OWN}");
        if let Some(preset) = preset {
            configure.extend([" --preset ", &preset.configure]);
        }
        for option in statements.iter().filter_map(option_for_tests) {
            configure.extend([" -D", option, "=ON"]);
        }
        // Visual Studio's generator has several configurations.
        let [build, test] = if cfg!(windows) { [" --config Debug", " -C Debug"] } else { ["", ""] };
        [configure, format!("cmake --build {OWN}{build}"), format!("ctest --test-dir {OWN}{test}")]
    };
    Some(steps[..if runs_tests { 3 } else { 2 }].join(" && "))
}

/// Another ecosystem's tool runs `CMake` there, with settings of its own.
fn is_part_of_a_package(folder: &Folder) -> bool {
    let manifests = ["setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts"];
    manifests.iter().any(|file| folder.has(file))
        || folder.text("pyproject.toml").contains("[build-system]")
        || folder.recipe("package.json", "test").is_some_and(|script| !script.contains("no test specified"))
}

fn has_tests(folder: &Folder, statements: &[lists::Statement]) -> bool {
    let enables_them = |statement: &lists::Statement| {
        statement.command == "enable_testing" || statement.command == "include" && statement.has("CTest")
    };
    statements.iter().any(enables_them) || presets::choose(folder).is_some_and(|preset| preset.test.is_some())
}

/// The name of an option such as `CALC_BUILD_TESTS`, if it is off unless one asks.
fn option_for_tests(statement: &lists::Statement) -> Option<&str> {
    let name = statement.words.first().filter(|_| statement.command == "option")?;
    let is_for_tests = ["BUILD_TESTS", "BUILD_TESTING", "ENABLE_TESTS", "ENABLE_TESTING"]
        .iter()
        .any(|end| name.ends_with(end));
    let is_off = statement.words.get(2).is_none_or(|value| value.eq_ignore_ascii_case("OFF"));
    (is_for_tests && is_off && presets::is_plain(name)).then_some(name)
}

fn ask_for_reports(check: &mut Invocation) -> Result<()> {
    if !check.line.contains("ctest") && !check.is_within(&[lists::NAME]) {
        return Ok(());
    }
    check.set_var("CTEST_OUTPUT_ON_FAILURE", "1");
    if check.is_detected && check.env.var("CMAKE_BUILD_PARALLEL_LEVEL").is_none() {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        check.set_var("CMAKE_BUILD_PARALLEL_LEVEL", cores.to_string());
    }
    build_folder::prepare(check)
}
