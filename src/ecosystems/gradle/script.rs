//! The part of a build script that says which tests run, and how.

use std::sync::LazyLock;

use regex::Regex;

static DEPENDENCY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^[A-Za-z]*(?:[iI]mplementation|[rR]untimeOnly|[cC]ompileOnly|[aA]pi|[aA]nnotationProcessor)[ (]",
    )
    .expect("the pattern is valid")
});
const RUNNER_WORDS: [&str; 5] = ["test", "Test", "AbstractTestTask", "testing", "ignoreFailures"];

/// `new`, with the test dependencies that only `old` has. `None` where they run the tests differently.
pub(super) fn with_old_runner(old: &str, new: &str) -> Option<String> {
    if runner_part(old) != runner_part(new) {
        return None;
    }
    let mut mixed = new.to_owned();
    for line in old.lines().map(str::trim).filter(|line| is_whole_test_dependency(line)) {
        if !new.contains(line) {
            // The root's script may declare it for its subprojects.
            mixed.extend(["\nallprojects { plugins.withId(\"java\") { dependencies {\n", line, "\n} } }\n"]);
        }
    }
    Some(mixed)
}

/// One that is named in a version catalog needs that file too.
fn is_whole_test_dependency(line: &str) -> bool {
    line.starts_with("test")
        && DEPENDENCY.is_match(line)
        && line.ends_with(['\'', '"', ')'])
        && line.contains(['\'', '"'])
        && !line.contains('$')
}

/// Each line that names tests, with the block that it opens, and without spaces.
fn runner_part(script: &str) -> String {
    let (mut part, mut depth) = (String::new(), 0);
    for line in script.lines().map(str::trim).filter(|line| !line.starts_with(['/', '*'])) {
        let names_tests = line.split(|c: char| !c.is_alphanumeric()).any(|word| RUNNER_WORDS.contains(&word));
        if !DEPENDENCY.is_match(line) && (depth > 0 || names_tests) {
            part.extend(line.split_whitespace());
            depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        }
    }
    part
}
