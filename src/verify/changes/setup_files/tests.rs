use super::{CheckScripts, Snapshots, among};
use crate::sys::{Env, Git, fs};

type Files<'a> = &'a [(&'a str, &'a str)];

/// The helpers among the files that are named like code, when the work writes `after` over `before`.
fn helpers(before: Files, after: Files) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap();
    let env = Env::current().unwrap().with_dir(&root);
    let git = Git::new(&env, &root);
    git.run(&["init", "-q"]).unwrap();
    let write = |files: Files| {
        for (path, text) in files {
            fs::create_parent(&root.join(path)).unwrap();
            std::fs::write(root.join(path), text).unwrap();
        }
        git.run(&["add", "--all", "--force"]).unwrap();
        git.run(&["write-tree"]).unwrap()
    };
    let from = write(before);
    let to = write(after);
    let snapshots = Snapshots::new(&env, &root, &root.join(".git/store"));
    let mut changed: Vec<_> = before.iter().chain(after).map(|(path, _)| *path).collect();
    changed.retain(|path| !super::is_test(path));
    among(&snapshots, [&from, &to], &changed, &CheckScripts::default()).unwrap().into_iter().collect()
}

#[test]
fn what_the_settings_load_is_a_helper() {
    for (settings, text, helper) in [
        ("vitest.config.ts", "export default { test: { setupFiles: ['./src/boot.ts'] } }", "src/boot.ts"),
        ("p/a/vite.config.js", "f({ test: { anyKey: resolve(__dirname, 'boot') } })", "p/a/boot.ts"),
        ("jest.config.js", "// it's\nmodule.exports = { a: ['<rootDir>/boot'] }", "boot/index.js"),
        (
            "package.json",
            r#"{"jest": {"rootDir": "src", "globalSetup": "<rootDir>/boot.js"}}"#,
            "src/boot.js",
        ),
        ("package.json", r#"{"ava": {"require": ["./boot.js"]}}"#, "boot.js"),
        ("p/package.json", r#"{"scripts": {"test": "node --import=../boot.mjs --test"}}"#, "boot.mjs"),
        (".mocharc.yml", "require:\n  - boot.js\n", "boot.js"),
        ("bunfig.toml", "[test]\npreload = ['./boot.ts']\n", "boot.ts"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = ['-p', 'a.boot']\n", "src/a/boot.py"),
        ("pytest.ini", "[pytest]\naddopts = -q -p boot\n", "boot.py"),
        ("tests/conftest.py", "pytest_plugins = [\n  'a.boot',\n]\n", "a/boot/__init__.py"),
        (".rspec", "--color\r\n--require boot\r\n", "lib/boot.rb"),
        ("phpunit.xml.dist", "<phpunit bootstrap=\"boot.php\"/>", "boot.php"),
    ] {
        assert_eq!(
            helpers(&[(settings, text), (helper, ""), ("other/code.js", "")], &[]),
            [helper],
            "{text}"
        );
    }
}

#[test]
fn code_that_the_settings_name_is_code() {
    for (settings, text) in [
        ("vitest.config.ts", "f({ resolve: { alias: { '@a': f('./src/a.js') } } })"),
        (
            "vitest.config.ts",
            "f({ test: { coverage: { include: ['src/a.js'] }, includeSource: ['src/a.js'] } })",
        ),
        (
            "vite.config.ts",
            "import a from './src/a.js'\nf({ build: { lib: { entry: 'src/a.js' } }, test: {} })",
        ),
        ("package.json", r#"{"jest": {"moduleNameMapper": {"^a$": "<rootDir>/src/a.js"}}}"#),
        ("package.json", r#"{"main": "src/a.js", "mocha": {"require": "./src/a.js"}}"#),
        ("package.json", r#"{"scripts": {"start": "node -r ./src/a.js", "test": "eslint src/a.js"}}"#),
        ("pytest.ini", "[pytest]\naddopts = --cov=calc --cov calc\n"),
        ("phpunit.xml", "<phpunit bootstrap=\"src/autoload.php\"/>"),
        (".rspec", "--require sums"),
    ] {
        let files = [
            (settings, text),
            ("src/a.js", ""),
            ("calc.py", ""),
            ("src/autoload.php", "<?php require __DIR__ . '/Calc.php';"),
            ("src/Calc.php", ""),
            ("lib/sums.rb", "def add(a, b)\nend\n"),
            ("spec/adding_spec.rb", "add(1, 2)"),
        ];
        assert_eq!(helpers(&files, &[]), [""; 0], "{text}");
    }
}

const SETTINGS: (&str, &str) = ("jest.config.js", "module.exports = { setupFiles: ['./boot.js'] }");

#[test]
fn what_only_a_helper_loads_is_a_helper() {
    let files = [
        SETTINGS,
        ("boot.js", "import './clock'; import './shared'; import './sums'; import './server'"),
        ("clock.js", "require('./zones.json')"),
        ("zones.json", "{}"),
        ("shared.js", ""),
        ("user.js", "import './shared.js'"),
        ("sums.js", "export function add() {}"),
        ("a.test.js", "import { add } from '@alias'"),
        ("server.js", "import './routes'"),
        ("routes.js", ""),
    ];
    assert_eq!(helpers(&files, &[]), ["boot.js", "clock.js", "zones.json"]);
}

#[test]
fn a_file_that_tests_import_is_a_helper_only_if_it_calls_the_runner() {
    let files = [SETTINGS, ("boot.js", ""), ("a.test.js", "import './boot'")];
    assert_eq!(helpers(&files, &[]), [""; 0]);
    assert_eq!(helpers(&files, &[("boot.js", "jest.mock('./a')")]), ["boot.js"]);
}

#[test]
fn new_settings_count_only_for_new_files() {
    let after = [("jest.config.js", "f({ setupFiles: ['./old', './new'] })"), ("new.js", "")];
    assert_eq!(helpers(&[SETTINGS, ("boot.js", ""), ("old.js", "")], &after), ["boot.js", "new.js"]);
}
