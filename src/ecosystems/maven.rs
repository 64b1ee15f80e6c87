//! Maven.

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::tool::CheckKind::{Build, Format, Lint, Tests};
use super::tool::Tool;

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests: |folder| phase(folder, "test"),
    build: |folder| phase(folder, "test-compile"),
    tools: TOOLS,
    source_kinds: &["java"],
    build_output: &[
        "**/target/classes/",
        "**/target/test-classes/",
        "**/target/maven-status/",
        "**/target/surefire-reports/",
    ],
    caches: &[Cache::new("mvn", "", ".m2/repository")],
    toolchains: &[".jdks", ".sdkman"],
    toolchain_vars: &["JAVA_HOME"],
    ..Ecosystem::EMPTY
};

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
