//! Gradle.

mod output;
mod script;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use regex::Regex;

use super::ecosystem::{Cache, Ecosystem};
use super::flags::{add_flags, program};
use super::folder::Folder;
use super::invocation::Invocation;
use super::report_files::ReportFiles;
use super::results::{Results, Run};
use super::tool::CheckKind::{Build, Format, Lint, Tests};
use super::tool::Tool;
use super::user_settings::{self, UserSettings};
use super::{builds, jvm};
use crate::sys::{Result, fs};

const BUILD_FILES: [&str; 4] = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const REPORTS_FOLDER: &str = "test-results";

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests: |folder| task(folder, "test"),
    build: |folder| task(folder, "assemble"),
    tools: TOOLS,
    ask_for_reports,
    readers: || vec![Box::new(output::Output::new())],
    read_reports,
    source_kinds: &["kt"],
    build_files: &[("build.gradle", script::with_old_runner), ("build.gradle.kts", script::with_old_runner)],
    lock_files: &["gradle.lockfile"],
    build_output: &[
        ".gradle/",
        ".kotlin/",
        "**/build/classes/",
        "**/build/test-results/",
        "**/build/reports/tests/",
        "**/build/reports/problems/",
        "**/build/generated/sources/",
        "**/build/resources/main/",
        "**/build/resources/test/",
        "**/build/kotlin/compile*/",
        "**/build/tmp/",
        "**/build/libs/*.jar",
    ],
    caches: &[
        Cache::new("gradle", "GRADLE_USER_HOME", ".gradle"),
        Cache::new("kotlinc", "KONAN_DATA_DIR", ".konan"),
    ],
    toolchains: &["Android/Sdk", "Library/Android/sdk"],
    toolchain_vars: &["ANDROID_HOME"],
    manifests: &["settings.gradle", "settings.gradle.kts"],
    user_settings: &[UserSettings { without_logins, ..UserSettings::fixed(&[".gradle/gradle.properties"]) }],
    ..Ecosystem::EMPTY
};

/// A property of the user's own may be a login, whatever its name.
fn without_logins(properties: &str) -> String {
    user_settings::keep_lines(properties, |line| {
        line.is_empty()
            || ["#", "org.gradle.", "kotlin.", "android.", "systemProp."]
                .iter()
                .any(|start| line.starts_with(start))
    })
}

const TOOLS: &[Tool] = &[
    Tool::new("gradle test", Tests),
    Tool::new("gradle assemble", Build),
    Tool::new("gradle spotlessCheck", Format),
    Tool {
        silencing_comments: &["ktlint-disable"],
        silencing_code: &[r"@(?:file:)?Suppress\([^)]*\)"],
        ..Tool::new("gradle ktlintCheck", Lint)
    },
    Tool { settings: &["detekt*.yml", "*baseline.xml"], ..Tool::new("gradle detekt", Lint) },
    Tool::new("gradle checkstyleMain", Lint),
    Tool::new("gradle checkstyleTest", Lint),
    Tool::new("gradle pmdMain", Lint),
    Tool::new("gradle spotbugsMain", Lint),
    Tool::new("gradle lint", Lint),
    Tool::new("gradle apiCheck", Lint),
];

fn task(folder: &Folder, name: &str) -> Vec<String> {
    folder.if_it_has(&BUILD_FILES, &format!("{} {name}", folder.wrapper("gradlew", "gradle")))
}

fn gradle_init_script(line: &str, script: &Path) -> String {
    static GRADLE: LazyLock<Regex> = LazyLock::new(|| program(r"(?:\S*[/\\])?gradlew?(?:\.bat)?"));
    add_flags(line, &GRADLE, &format!("--init-script \"{}\"", script.display()))
}

fn ask_for_reports(check: &mut Invocation) -> Result<()> {
    jvm::expect(check, "gradle", &BUILD_FILES)?;
    if only_tests(&check.line) {
        check.line += " --continue";
    }
    let script = check.temp_dir.join("rerun.gradle");
    check.line = gradle_init_script(&check.line, &script);
    fs::write(&script, include_str!("rerun.gradle"))
}

/// No other task, such as `publish`, would run after a failure.
fn only_tests(line: &str) -> bool {
    let mut words = line.split(' ').filter(|word| !word.is_empty());
    let is_plain = |word: &str| word.starts_with('-') || ["clean", "test", "check", "build"].contains(&word);
    words.next().is_some_and(|program| ["gradle", "gradlew", "./gradlew", "gradlew.bat"].contains(&program))
        && words.all(|word| is_plain(word) && !word.ends_with("continue"))
        && !line.contains([';', '&', '|', '\n'])
}

fn read_reports(files: &ReportFiles, printed: Vec<Run>, results: &mut Results) -> Result<()> {
    if printed.is_empty() && !jvm::is_expected(files, "gradle") {
        return Ok(());
    }
    let globs = [format!("**/{REPORTS_FOLDER}/**/TEST-*.xml")];
    let mut reports = files.in_checkout(&globs)?;
    let (up_to_date, printed): (Vec<_>, Vec<_>) = printed.into_iter().partition(|run| run.has_no_report);
    // Where the init script did not reach it, Gradle has found that such a task's inputs and reports are unchanged.
    let tasks: Vec<_> = up_to_date.iter().flat_map(|run| run.tests.keys()).collect();
    if !tasks.is_empty() {
        let is_current = |report: &PathBuf| {
            reports.contains(report) || tasks.iter().any(|task| is_report_of(files, report, task))
        };
        let all = ReportFiles { began: UNIX_EPOCH, ..*files }.in_checkout(&globs)?;
        reports = all.into_iter().filter(is_current).collect();
    }
    builds::add(jvm::read(files, &reports, REPORTS_FOLDER)?, printed, results);
    Ok(())
}

/// `task` is a path such as `libs:core:test`.
fn is_report_of(files: &ReportFiles, report: &Path, task: &str) -> bool {
    let mut names = task.rsplit(':');
    let has_name = names.next().is_some_and(|name| report.parent().is_some_and(|dir| dir.ends_with(name)));
    let is_in_project = |module: String| match names.next() {
        Some(project) => Path::new(&module).ends_with(project),
        None => {
            module.is_empty()
                || BUILD_FILES[2..].iter().any(|file| files.checkout.join(&module).join(file).exists())
        }
    };
    has_name && jvm::module_of(files, report, REPORTS_FOLDER).is_some_and(is_in_project)
}
