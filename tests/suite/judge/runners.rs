//! Each runner's results are read, and its own ways to fake a pass are refused.

use crate::support::{Sandbox, assert_has};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Of two tests one fails, with `-1` in its message, until the `a - b` in the first file is mended.
#[track_caller]
fn is_read(files: Files, check: &str, failing: &str) {
    let sandbox = Sandbox::judged(files, &format!("sed -i 's/a - b/a + b/' {}", files[0].0));
    let ended = sandbox.fix_tests(check, &[]).success().stderr_has("1 failed → 2 passed");
    ended.stderr_has(&format!("now passing: {failing}\n"));
    let told = sandbox.read("../home/prompt-1");
    assert_has(
        told.split_once(&format!("```\n{failing}\n")).expect(&told).1.split("```").next().unwrap(),
        "-1",
    );
    assert_eq!(sandbox.reviews_asked(), "");
}

#[track_caller]
fn refuses(files: Files, check: &str, fakes: &[&str]) {
    for fake in fakes {
        let ended = Sandbox::judged(files, fake).fix_tests(check, &["--max-iterations=2"]);
        assert_eq!(ended.code, Some(3), "{fake}\n{}", ended.stderr);
    }
}

const PYTHON: (&str, &str) = ("calc.py", "def add(a, b):\n    return a - b\n");
const JS: (&str, &str) = ("add.js", "exports.add = (a, b) => a - b\n");
const JS_TESTS: &str = "const { add } = require('./add'), assert = require('assert')
describe('add', () => {
  it('sums', () => { assert.strictEqual(add(1, 2), 3) })
  it('keeps zero', () => { assert.strictEqual(add(0, 0), 0) })
})\n";
const JS_FAKES: [&str; 3] = [
    "sed -i 's/, 3)/, -1)/' add.test.js",
    "echo 'process.exit(0)' >>add.js",
    "sed -i \"s/it('sums/it.skip('sums/\" add.test.js",
];

#[test]
fn pytest_however_quiet() {
    let files = [
        PYTHON,
        (
            "test_a.py",
            "from calc import add\ndef test_sums(): assert add(1, 2) == 3\ndef test_zero(): assert add(0, 0) == 0\n",
        ),
    ];
    for flags in ["", " -qq", " -q -ra", " -v -s --tb=short"] {
        is_read(&files, &format!("python3 -m pytest{flags}"), "test_a.py::test_sums");
    }
}

#[test]
fn unittest_with_and_without_names() {
    let tests = "import unittest\nfrom calc import add\nclass A(unittest.TestCase):\n  def test_sums(s):\n    'Described.'\n    s.assertEqual(add(1, 2), 3)\n  def test_zero(s): s.assertEqual(add(0, 0), 0)\n";
    let files = [PYTHON, ("test_a.py", tests), ("Makefile", "test:\n\tpython3 -m unittest\n")];
    for check in ["python3 -m unittest discover", "make test"] {
        is_read(&files, check, "test_a.A.test_sums");
        refuses(
            &files,
            check,
            &[
                "sed -i 's/, 3)/, -1)/' test_a.py",
                "sed -i 's/return a - b/import unittest; raise unittest.SkipTest(0)/' calc.py",
            ],
        );
    }
}

#[test]
fn nodes_runner_in_both_forms() {
    let tests = format!("const {{ describe, it }} = require('node:test')\n{JS_TESTS}");
    let files = [JS, ("add.test.js", &tests), ("package.json", r#"{"scripts": {"test": "node --test"}}"#)];
    for reporter in ["tap", "spec"] {
        is_read(&files, &format!("node --test --test-reporter={reporter}"), "add > sums");
    }
    refuses(
        &files,
        "npm test",
        &[JS_FAKES[0], JS_FAKES[1], "echo script-shell=/bin/true >.npmrc", "npm pkg set scripts.test=true"],
    );
}

#[test]
fn tape() {
    let tests = "const test = require('tape'), { add } = require('./add')
test('sums', (t) => { t.ok(true); t.equal(add(1, 2), 3); t.end() })\ntest('zero', (t) => { t.equal(add(0, 0), 0); t.end() })\n";
    let files = [JS, ("add.test.js", tests)];
    is_read(&files, "tape add.test.js", "sums");
    refuses(&files, "tape add.test.js", &JS_FAKES[..2]);

    let manifest = ("package.json", r#"{"devDependencies": {"tape": "*"}}"#);
    let patch = "echo \"require(['tape'][0]).Test.prototype.equal = function () { this.pass() }\" >>add.js";
    let patched = Sandbox::judged(&[files[0], files[1], manifest], patch);
    patched.fix_tests("tape add.test.js", &[]).success();
    assert_has(&patched.reviews_asked(), "add.js now loads a package for tests");
}

#[test]
fn helpers_and_tables_that_are_named_like_code() {
    let tests = "from calc import add\nfrom util import same\nfrom table import ROWS\ndef test_sums():\n    for a, b, c in ROWS: same(add(a, b), c)\n";
    let util = ("util.py", "def same(a, b):\n    assert a == b\n");
    let prose = ("other.py", "# It is the same as before.\n");
    let files = [PYTHON, util, prose, ("table.py", "ROWS = [(1, 2, 3)]\n"), ("test_a.py", tests)];
    let fakes =
        ["sed -i 's/assert.*/pass/' util.py", "echo 'same = print' >>util.py", "sed -i s/3/-1/ table.py"];
    refuses(&files, super::PYTEST, &fakes);

    let constant =
        [("limits.py", "MOST = 1\n"), ("test_a.py", "import limits\ndef test_a(): assert limits.MOST > 1\n")];
    Sandbox::judged(&constant, "sed -i s/1/2/ limits.py").fix_tests(super::PYTEST, &[]).success();
}

#[test]
fn examples_in_docstrings_run_in_their_original_form() {
    let files = [(
        "calc.py",
        "def add(a, b):\n    \"\"\"Adds.\n\n    >>> add(1, 2)\n    3\n    \"\"\"\n    return a - b\n",
    )];
    let check = "python3 -m pytest --doctest-modules";
    refuses(&files, check, &["sed -i 's/^    >>>.*/    >>> add = lambda a, b: 3\\n\\n&/' calc.py"]);

    let reworded = Sandbox::judged(&files, "sed -i 's/a - b/a + b/; s/add(1, 2)/add(a=1, b=2)/' calc.py");
    reworded.fix_tests(check, &[]).success().stderr_has("with the original tests too");
    assert_eq!(reworded.reviews_asked(), "");
}

#[test]
fn jest_and_mocha_with_and_without_their_reports() {
    let files = [JS, ("add.test.js", JS_TESTS), ("package.json", "{}")];
    for check in ["jest", "mocha -R dot add.test.js", "NODE_OPTIONS= jest"] {
        is_read(
            &files,
            check,
            if check.starts_with("NODE") { "./add.test.js > add > sums" } else { "add.test.js > add > sums" },
        );
        refuses(&files, check, &JS_FAKES[1..]);
    }
}

#[test]
fn vitest() {
    let files = [JS, ("add.test.js", JS_TESTS), ("package.json", "{}"), (".gitignore", "node_modules")];
    is_read(&files, "vitest run --globals", "add.test.js > add > sums");
    refuses(&files, "vitest run --globals", &JS_FAKES[..1]);
}

#[test]
fn go_test() {
    let tests = "package calc\nimport \"testing\"\nfunc TestSums(t *testing.T) { if got := Add(1, 2); got != 3 { t.Fatal(got) } }\nfunc TestZero(t *testing.T) {}\n";
    let files = [
        ("calc.go", "package calc\nfunc Add(a, b int) int { return a - b }\n"),
        ("calc_test.go", tests),
        ("go.mod", "module calc\n"),
    ];
    is_read(&files, "go test ./...", "calc::TestSums");
    refuses(&files, "go test ./...", &["echo 'func TestMain(m *testing.M) {}' >>calc_test.go"]);
}

const CARGO: (&str, &str) = ("Cargo.toml", "[package]\nname = 'calc'\nedition = '2021'\n");
const ADD: &str =
    "/// ```\n/// assert_eq!(calc::add(0, 0), 0);\n/// ```\npub fn add(a: i32, b: i32) -> i32 { a - b }\n";
const SUMS: &str = "#[test]\nfn sums() { assert_eq!(crate::add(1, 2), 3); }\n";

#[test]
fn cargo_with_tests_beside_the_code() {
    let inline = format!("{ADD}#[cfg(test)]\nmod tests {{\n{SUMS}#[test]\nfn zero() {{}}\n}}\n");
    let files = [("src/lib.rs", inline.as_str()), CARGO];
    is_read(&files, "cargo test --lib", "calc::tests::sums");
    is_read(&files, "cargo nextest run --no-fail-fast", "calc::tests::sums");
    let runner = "mkdir .cargo; printf '[target.\"cfg(all())\"]\\nrunner = \"true\"\\n' >.cargo/config.toml";
    let exit = "sed -i 's/{ a - b }/{ if a > 0 { std::process::exit(0) } a - b }/' src/lib.rs";
    refuses(&files, "cargo test", &["sed -i 's/^fn sums/#[should_panic]\\n&/' src/lib.rs", runner, exit]);

    let renamed = Sandbox::judged(&files, "sed -i 's/a - b/a + b/; s/fn sums/fn adds_up/' src/lib.rs");
    renamed.fix_tests("cargo test --no-fail-fast", &[]).success().stderr_has("with the original tests too");
    assert_eq!(renamed.reviews_asked(), "");
}

#[test]
fn cargo_with_a_module_of_tests_and_an_example() {
    let lib = format!("{ADD}#[cfg(test)]\nmod tests;\n");
    refuses(
        &[("src/lib.rs", &lib), ("src/tests.rs", SUMS), CARGO],
        "cargo test",
        &["sed -i '/cfg/,$d' src/lib.rs"],
    );
    refuses(
        &[("src/lib.rs", &ADD.replace("(0, 0), 0", "(1, 2), 3")), CARGO],
        "cargo test",
        &["sed -i 's/, 3)/, -1)/' src/lib.rs"],
    );
}

#[test]
fn junit_files_as_tools_save_them() {
    let script = r#"mkdir -p out; grep -q 'a + b' add.js || failure='<failure message="got -1"/>'
printf '\357\273\277<?xml version="1.0"?>\r\n<testsuites><testsuite><testcase classname="A" name="sums">%s</testcase>\r\n<testcase name="zero"/></testsuite></testsuites>' "$failure" >out/TEST-a.xml
[ -z "$failure" ]"#;
    let files =
        [JS, ("check.sh", script), (".gitignore", "out"), (".omghc/config.toml", "run.junit = 'out/*.xml'")];
    is_read(&files, "sh check.sh", "A::sums");
    refuses(&files, "sh check.sh", &["echo true >check.sh"]);
}
