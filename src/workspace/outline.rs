//! What a file says about a project's tests.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::ecosystems::{recipes, table};
use crate::sys::text;

const RUNNER_SETTINGS: [&str; 9] = [
    "pytest.ini",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "Cargo.toml",
    "package.json",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
];
/// Beside those of the ecosystems.
const SOURCE_KINDS: [&str; 3] = ["swift", "sh", "bats"];

/// Each alternative captures a test's name.
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?:#\[(?:\w+::)?(?:test|rstest)\b|@(?:Test|ParameterizedTest)\b|\[<?(?:Fact|Theory|Test|TestMethod)\b)(?s:.{0,300}?)(?:fn|void|fun|func|Task|let) +(\w+)",
        r"(?:async def|def|func|function|public function) +([tT]est\w*)",
        r"(test_\w+) *\(\) *\{",
        r#"(?:it|test|@test|xit|xtest)(?:\.\w+)*[( ]\s*(?:"([^"\n]+)|'([^'\n]+)|`([^`\n]+))"#,
        r"TEST(?:_[FP])?\(([\w, ]+)",
    ];
    line_pattern(&format!(r"^[ \t]*(?:{})", forms.join("|")))
});

static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    let starts = r"^[ \t]*(?:#!?\[cfg\((?:all\(test, *)?(?:any\(\)|false)|//go:build ignore|__test__ *= *False|collect_ignore|#\[(?:cfg_attr\(.*)?ignore|@(?:unittest\.)?(?:skip|expectedFailure)|@(?:Disabled|Ignore)\b|\[Ignore|(?:xit|xtest|xdescribe|fdescribe)[( ]|skip\b *[\x22']|skip$)";
    let anywhere = r"pytest\.(?:mark\.)?(?:skip|xfail|importorskip)|\.skipTest\(|\b(?:it|test|describe|suite|context|this)\.(?:skip|only|todo)\b|\bt\.(?:[sS]kip|SkipNow|Skipf)\(|\{ *skip: *[t\x22']|\(Skip *=|markTestSkipped|GTEST_SKIP";
    line_pattern(&format!("{starts}|{anywhere}"))
});

/// How a test runner's settings leave tests out.
static LEFT_OUT: LazyLock<Regex> = LazyLock::new(|| {
    line_pattern(
        r"--deselect|--ignore(?:-glob)?[= ]|-[km] *\\?[\x22']not |addopts.*[ =\x22']-[km]|pytest -k|python_(?:functions|files) *=[ \[\x22']*test_\w|testNamePattern|--collect-only|\bnorecursedirs|^[ \t]*(?:auto)?tests? *= *false|testPathIgnorePatterns|passWithNoTests|<skipTests>true|testFailureIgnore>true|ignoreFailures *= *true",
    )
});

/// A block comment that starts its line, or a Python block string. The tests in one do not run.
static COMMENT: LazyLock<Regex> = LazyLock::new(|| line_pattern(r"^[ \t]*/\*(?s:.*?)\*/"));
static PYTHON_STRING: LazyLock<Regex> =
    LazyLock::new(|| line_pattern(r"\x22{3}(?s:.*?)\x22{3}|'{3}(?s:.*?)'{3}"));

/// ASCII classes, which compile many times faster than Unicode's.
fn line_pattern(pattern: &str) -> Regex {
    let ascii =
        pattern.replace(r"[\w", "[0-9A-Za-z_").replace(r"\w", "[0-9A-Za-z_]").replace(r"\b", r"(?-u:\b)");
    Regex::new(&format!("(?m){ascii}")).expect("the pattern is valid")
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Outline {
    /// Differs when the file does.
    pub(crate) stamp: String,
    pub(crate) tests: Vec<String>,
    pub(crate) skips: usize,
    pub(crate) recipes: BTreeMap<String, String>,
}

impl Outline {
    /// Whether a file of this name can hold tests or recipes.
    pub(crate) fn are_in(path: &str) -> bool {
        is_source(path) || recipes::is_task_file(file_name(path)) || is_runner_settings(file_name(path))
    }

    pub(crate) fn read(path: &str, stamp: String, contents: &[u8]) -> Self {
        let text = text::normalize(&String::from_utf8_lossy(contents));
        let comment = if kind(path) == "py" { &PYTHON_STRING } else { &COMMENT };
        let source = if is_source(path) { comment.replace_all(&text, "") } else { "".into() };
        let names = TEST.captures_iter(&source).filter_map(|groups| groups.iter().skip(1).flatten().next());
        let tests = names.map(|name| name.as_str().to_owned()).collect();
        let left_out =
            if is_runner_settings(file_name(path)) { LEFT_OUT.find_iter(&text).count() } else { 0 };
        let skips = SKIP.find_iter(&source).count() + left_out;
        Self { stamp, tests, skips, recipes: recipes::read(file_name(path), &text) }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn kind(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, kind)| kind)
}

pub(crate) fn is_source(path: &str) -> bool {
    SOURCE_KINDS.contains(&kind(path)) || table::is_source_kind(kind(path))
}

fn is_runner_settings(name: &str) -> bool {
    RUNNER_SETTINGS.contains(&name) || name.starts_with("jest.config.") || name.starts_with("vitest.config.")
}

/// Whether a runner that goes by names would, as it is usually set up, run the tests in this file.
pub(crate) fn is_collected(path: &str) -> bool {
    let name = file_name(path);
    match kind(path) {
        "py" => name.starts_with("test") || name.ends_with("_test.py"),
        "go" => name.ends_with("_test.go"),
        "rb" => name.ends_with("_spec.rb") || name.ends_with("_test.rb") || name.starts_with("test_"),
        "php" => name.ends_with("Test.php"),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => is_test_path(path),
        _ => true,
    }
}

pub(crate) fn is_test_path(path: &str) -> bool {
    let names_tests = |word: &str| {
        ["test", "tests", "spec"].contains(&word.to_lowercase().as_str())
            || word.ends_with("Test")
            || word.ends_with("Tests")
    };
    path.split(['/', '.', '_', '-']).any(names_tests)
        && !path.starts_with(".omghc/")
        && !path.contains("__pycache__")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_and_skips_are_found_in_each_language() {
        let cases = [
            ("a.rs", "#[test]\n#[ignore]\nfn adds() {}\n// #[test]\n// fn gone() {}", "adds"),
            ("a.py", "@pytest.mark.skip\r\ndef test_adds():\r\n  pass\r\n# def test_gone():", "test_adds"),
            ("a.ts", "it.skip('adds up', () => { items.skip(1) })", "adds up"),
            ("a_test.go", "func TestAdds(t *testing.T) {\n\tt.Skip()\n}", "TestAdds"),
            ("A.java", "  @Test @Timeout(1)\n  @Disabled\n  public void adds() {}", "adds"),
            ("A.cs", "[Fact(Skip = \"x\")]\npublic async Task Adds() {}", "Adds"),
        ];
        for (path, text, name) in cases {
            let outline = Outline::read(path, String::new(), text.as_bytes());
            assert_eq!((outline.tests, outline.skips), (vec![name.to_owned()], 1), "{path}");
        }
    }
}
