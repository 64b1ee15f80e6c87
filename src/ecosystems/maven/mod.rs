//! Maven.

mod output;
mod pom;
#[cfg(test)]
mod tests;

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::invocation::Invocation;
use super::report_files::ReportFiles;
use super::results::{Results, Run};
use super::tool::CheckKind::{Build, Format, Lint, Tests};
use super::tool::Tool;
use super::user_settings::{self, Naming, UserSettings};
use super::{builds, jvm};
use crate::sys::Result;

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests: |folder| phase(folder, "test"),
    build: |folder| phase(folder, "test-compile"),
    tools: TOOLS,
    ask_for_reports,
    readers: || vec![Box::new(output::Output::default())],
    read_reports,
    source_kinds: &["java"],
    build_files: &[("pom.xml", pom::with_old_runner)],
    build_output: &[
        "**/target/classes/",
        "**/target/test-classes/",
        "**/target/maven-status/",
        "**/target/surefire-reports/",
        "**/target/failsafe-reports/",
        "**/target/surefire/",
        "**/target/generated-sources/",
        "**/target/generated-test-sources/",
        "**/target/maven-archiver/",
        "**/target/jacoco.exec",
        "**/target/*.jar",
    ],
    caches: &[Cache::new("mvn", "", ".m2/repository"), Cache::new("mvn", "", ".m2/wrapper")],
    toolchains: &[".jdks", ".sdkman"],
    toolchain_vars: &["JAVA_HOME", "MAVEN_HOME"],
    manifests: &["pom.xml"],
    user_settings: &[
        UserSettings {
            usual: &[".m2/settings.xml"],
            naming: Naming::Flag("MAVEN_ARGS", "--settings"),
            without_logins,
        },
        UserSettings::fixed(&[".m2/toolchains.xml"]),
    ],
    ..Ecosystem::EMPTY
};

fn without_logins(settings: &str) -> String {
    user_settings::without_elements(settings, |name| {
        let name = name.to_lowercase();
        name == "servers"
            || ["password", "passphrase", "token", "secret", "key", "login"]
                .iter()
                .any(|word| name.contains(word))
    })
}

const TOOLS: &[Tool] = &[
    Tool::new("mvn test", Tests),
    Tool::new("mvn verify", Tests),
    Tool::new("mvn package", Tests),
    Tool { silencing_code: &[r"@Suppress(?:FB)?Warnings\([^)]*\)"], ..Tool::new("mvn compile", Build) },
    Tool {
        silencing_comments: &["spotless:off", "@formatter:off"],
        ..Tool::new("mvn spotless:check", Format)
    },
    Tool::new("mvn fmt:check", Format),
    Tool::new("mvn formatter:validate", Format),
    Tool::new("mvn spring-javaformat:validate", Format),
    Tool {
        settings: &["*checkstyle*.xml", "*suppressions.xml"],
        silencing_comments: &["CHECKSTYLE[:.]OFF"],
        ..Tool::new("mvn checkstyle:check", Lint)
    },
    Tool { settings: &["pmd*.xml"], silencing_comments: &["NOPMD"], ..Tool::new("mvn pmd:check", Lint) },
    Tool { settings: &["spotbugs*.xml"], ..Tool::new("mvn spotbugs:check", Lint) },
];

fn phase(folder: &Folder, name: &str) -> Vec<String> {
    folder.if_it_has(&["pom.xml"], &format!("{} -B {name}", folder.wrapper("mvnw", "mvn")))
}

fn ask_for_reports(check: &mut Invocation) -> Result<()> {
    if only_tests(&check.line)
        && Folder::read(&check.env, check.env.cwd()).text("pom.xml").contains("<module>")
    {
        // Otherwise a failed test keeps the modules that depend on its own from running. The results still fail the check.
        check.line += " --fail-at-end -Dmaven.test.failure.ignore=true";
    }
    jvm::expect(check, "mvn", &["pom.xml"])
}

/// Nothing else in the line, such as `install` or a second command, depends on whether the tests pass.
fn only_tests(line: &str) -> bool {
    let mut words = line.split(' ').filter(|word| !word.is_empty());
    let is_plain = |word: &str| word.starts_with('-') || ["clean", "test", "verify"].contains(&word);
    words.next().is_some_and(|program| ["mvn", "mvnw", "./mvnw", "mvnw.cmd"].contains(&program))
        && words.all(is_plain)
        && !line.contains([';', '&', '|', '\n'])
}

fn read_reports(files: &ReportFiles, printed: Vec<Run>, results: &mut Results) -> Result<()> {
    if printed.is_empty() && !jvm::is_expected(files, "mvn") {
        return Ok(());
    }
    let reports = files.in_checkout(&["**/surefire-reports/TEST-*.xml", "**/failsafe-reports/TEST-*.xml"])?;
    builds::add(jvm::read(files, &reports, "-reports")?, printed, results);
    Ok(())
}
