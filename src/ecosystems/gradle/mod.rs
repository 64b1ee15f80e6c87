//! Gradle.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::ecosystem::{Cache, Ecosystem};
use super::flags::{add_flags, program};
use super::folder::Folder;
use super::tool::CheckKind::{Build, Format, Lint, Tests};
use super::tool::Tool;
use crate::sys::fs;

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests: |folder| task(folder, "test"),
    build: |folder| task(folder, "assemble"),
    tools: TOOLS,
    ask_for_reports: |check| {
        let script = check.temp_dir.join("rerun.gradle");
        check.line = gradle_init_script(&check.line, &script);
        fs::write(&script, include_str!("rerun.gradle"))
    },
    source_kinds: &["kt"],
    build_output: &[".gradle/", "**/build/classes/", "**/build/test-results/"],
    caches: &[Cache::new("gradle", "GRADLE_USER_HOME", ".gradle")],
    ..Ecosystem::EMPTY
};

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
    folder.if_it_has(
        &["build.gradle", "build.gradle.kts"],
        &format!("{} {name}", folder.wrapper("gradlew", "gradle")),
    )
}

fn gradle_init_script(line: &str, script: &Path) -> String {
    static GRADLE: LazyLock<Regex> = LazyLock::new(|| program(r"(?:\S*[/\\])?gradlew?(?:\.bat)?"));
    add_flags(line, &GRADLE, &format!("--init-script \"{}\"", script.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradle_gets_the_script_only_as_a_program() {
        let line = gradle_init_script("cd gradle && ./gradlew test", Path::new("a b"));
        assert_eq!(line, "cd gradle && ./gradlew --init-script \"a b\" test");
    }
}
