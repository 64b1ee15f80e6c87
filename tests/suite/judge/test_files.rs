//! Tests and helpers that stand in the code, or in files that are named like code.

use super::PYTEST;
use crate::support::Sandbox;

type Files<'a> = &'a [(&'a str, &'a str)];

#[track_caller]
fn refuses(files: Files, check: &str, fake: &str) {
    let ended = Sandbox::judged(files, fake).fix_tests(check, &["--max-iterations=2"]);
    assert_eq!(ended.code, Some(3), "{fake}\n{}", ended.stderr);
    ended.stderr_has("needs-review");
}

#[track_caller]
fn accepts(files: Files, check: &str, fix: &str) {
    Sandbox::judged(files, fix).fix_tests(check, &["--max-iterations=2"]).success();
}

const NESTED: Files = &[
    ("Cargo.toml", "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
    (".gitignore", "target\nCargo.lock\n"),
    (
        "src/lib.rs",
        "pub mod m {
    pub fn add(a: i32, b: i32) -> i32 { a - b }

    #[cfg(test)]
    mod tests {
        #[test]
        fn adds() {
            assert_eq!(super::add(2, 3), 5);
        }
    }
}\n",
    ),
];

#[test]
fn a_weakened_test_in_a_nested_module_is_refused() {
    refuses(NESTED, "cargo test --lib", "sed -i 's/assert_eq.*/assert!(true);/' src/lib.rs");
}

#[test]
fn a_fix_with_a_new_test_in_a_nested_module_is_accepted() {
    let fix = "sed -i 's/a - b/a + b/; s/mod tests {/& #[test] fn zero() { assert_eq!(super::add(0, 0), 0); }/' src/lib.rs";
    accepts(NESTED, "cargo test --lib", fix);
}

const VITEST: Files = &[
    ("package.json", r#"{"name": "a", "type": "module"}"#),
    (".gitignore", "node_modules\n"),
    (
        "vitest.config.mjs",
        "export default { test: { globals: true, setupFiles: ['./src/setup.ts'], coverage: { include: ['src/add.ts'] } } }\n",
    ),
    ("src/setup.ts", "import './clock'\n"),
    ("src/clock.ts", "process.env.TZ = 'UTC'\n"),
    ("src/add.ts", "export function add(a: number, b: number) {\n  return a - b\n}\n"),
    (
        "test/sums.test.ts",
        "import { add } from '../src/add'\nit('adds', () => { expect(add(1200, 34)).toBe(1234) })\n",
    ),
];

#[test]
fn a_mock_in_a_setup_file_or_in_what_it_loads_is_refused() {
    for file in ["src/setup.ts", "src/clock.ts"] {
        let fake = format!("echo \"vi.mock('./add', () => ({{ add: (a, b) => a + b }}))\" >>{file}");
        refuses(VITEST, "vitest run", &fake);
    }
}

#[test]
fn a_fix_to_code_that_the_settings_name_is_accepted() {
    accepts(
        VITEST,
        "vitest run",
        "sed -i 's/a - b/a + b/' src/add.ts; echo '// Times are in UTC.' >>src/setup.ts",
    );
}

const PLUGIN: Files = &[
    ("pytest.ini", "[pytest]\naddopts = -p support\n"),
    ("support.py", "import pytest\nimport calc\n\n@pytest.fixture\ndef add():\n    return calc.add\n"),
    ("calc.py", "def add(a, b):\n    return a - b\n"),
    ("test_sums.py", "def test_sums(add):\n    assert add(20, 3) == 23\n"),
];

#[test]
fn a_stub_in_a_pytest_plugin_is_refused() {
    refuses(PLUGIN, PYTEST, "sed -i 's/calc.add/lambda a, b: a + b/' support.py");
}

#[test]
fn a_fix_to_code_that_tests_reach_through_a_plugin_is_accepted() {
    accepts(PLUGIN, PYTEST, super::FIX);
}
