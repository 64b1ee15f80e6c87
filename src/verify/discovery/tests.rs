//! Finding the checks of small projects that are written for these tests.

use std::fmt::Write;

use super::found::Discovery;
use super::{discover, runs_tests};
use crate::sys::Env;

const WORKFLOW: &str = ".github/workflows/ci.yml";

struct Project {
    root: tempfile::TempDir,
    env: Env,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir().unwrap();
        let programs = [("bin/npm", ""), ("bin/pnpm", ""), ("bin/make", ""), ("bin/just", "")];
        for (name, text) in files.iter().chain(&programs) {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, text).unwrap();
            std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        }
        let env = Env::current().unwrap().with_dir(root.path()).with_var("PATH", root.path().join("bin"));
        Self { root, env }
    }

    fn with_steps(steps: &[&str], files: &[(&str, &str)]) -> Self {
        let mut workflow = "on: pull_request\njobs:\n  ci:\n    steps:\n".to_owned();
        for step in steps {
            writeln!(workflow, "      - run: {}", serde_json::json!(step)).unwrap();
        }
        Self::new(&[files, &[(WORKFLOW, &workflow)]].concat())
    }

    fn find(&self, dir: &str, tests: &str) -> Discovery {
        discover(&self.env, self.root.path(), &self.root.path().join(dir), &[tests.to_owned()])
    }
}

fn lines(found: &Discovery) -> Vec<&str> {
    found.checks.iter().map(|(line, _)| line.as_str()).collect()
}

fn reason<'a>(found: &'a Discovery, command: &str) -> (&'a str, bool) {
    let left_out = found.left_out.iter().find(|it| it.command == command);
    left_out
        .map_or_else(|| panic!("{command} is not in {found:?}"), |it| (it.reason.as_str(), it.is_unchecked))
}

#[test]
fn a_script_keeps_its_name_only_if_all_behind_it_checks() {
    let manifest = r#"{"scripts": {"lint": "eslint src", "format": "prettier --write 'src/**'",
        "pretypes": "npm install", "types": "tsc --noEmit", "build": "rollup -c && npm publish", "test": "jest"}}"#;
    let steps = ["npm ci", "npm run build", "npm run types", "npm run lint", "npm run format", "npm test"];
    let project =
        Project::with_steps(&steps, &[("package.json", manifest), ("node_modules/.bin/prettier", "")]);
    let found = project.find("", "npm test");
    assert_eq!(
        lines(&found),
        ["node_modules/.bin/prettier --check 'src/**'", "npm run lint", "tsc --noEmit", "rollup -c"]
    );
    assert_eq!(
        found.checks.iter().map(|(_, it)| it.writes_files).collect::<Vec<_>>(),
        [false, false, false, true]
    );
    assert_eq!((found.checks[1].1.file.as_str(), found.checks[1].1.place.as_str()), (WORKFLOW, "ci"));
    assert_eq!(reason(&found, "npm ci"), ("it installs", false));
    assert_eq!(reason(&found, "npm publish"), ("it publishes", false));
}

#[test]
fn no_check_runs_twice() {
    let manifest = r#"{"scripts": {"pretest": "eslint .", "test": "jest", "types": "tsc --noEmit"}}"#;
    let steps = ["npx eslint", "npm run types", "npx tsc --noEmit", "jest --ci", "pytest", "pytest -x"];
    let project = Project::with_steps(&steps, &[("package.json", manifest)]);
    let found = project.find("", "npm test");
    assert_eq!(lines(&found), ["npm run types", "pytest"]);
    assert_eq!(reason(&found, "eslint"), ("the tests run it already", false));
    assert!(runs_tests(&project.env, project.root.path(), "npm test"));
    assert!(!runs_tests(&project.env, project.root.path(), "npm run types"));
}

#[test]
fn a_coverage_threshold_is_taken_and_a_plain_build_is_not() {
    let found = Project::with_steps(&["pytest --cov-fail-under=90"], &[]).find("", "pytest");
    assert_eq!(lines(&found), ["pytest --cov-fail-under=90"]);
    let found = Project::with_steps(&["cargo build -v", "cargo doc"], &[]).find("", "cargo test");
    assert_eq!(lines(&found), ["cargo doc"]);
}

#[test]
fn a_workflow_binds_only_with_what_can_run_here() {
    let workflow = "\u{feff}on: [pull_request]
env: {RUSTDOCFLAGS: -D warnings, CARGO_TERM_COLOR: always}
jobs:
  a:
    strategy: {matrix: {task: [doc, clippy]}}
    defaults: {run: {working-directory: core}}
    steps:
      - run: cargo ${{ matrix.task }}
      - {run: flake8, continue-on-error: true}
      - run: pylint x || true
      - {run: mypy, env: {A: '${{ secrets.A }}'}}
      - run: black ${{ steps.changed.outputs.files }}
      - run: tsc --watch
      - uses: ./.github/actions/go
  b:
    services: {db: {image: postgres}}
    steps: [{run: rspec}]
"
    .replace('\n', "\r\n");
    let action = "runs: {steps: [{uses: golangci/golangci-lint-action@v8, with: {args: --fix}}]}";
    let release = "on: {push: {tags: ['v*']}}\njobs: {a: {steps: [{run: eslint}]}}";
    let files = [
        (WORKFLOW, workflow.as_str()),
        (".github/actions/go/action.yml", action),
        (".github/workflows/release.yml", release),
        ("core/a", ""),
    ];
    let found = Project::new(&files).find("", "");
    assert_eq!(
        lines(&found),
        [
            "RUSTDOCFLAGS=\"-D warnings\" golangci-lint run",
            "cd core && RUSTDOCFLAGS=\"-D warnings\" cargo clippy",
            "cd core && RUSTDOCFLAGS=\"-D warnings\" cargo doc"
        ]
    );
    assert_eq!(reason(&found, "cd core && flake8"), ("it is allowed to fail", false));
    assert_eq!(reason(&found, "cd core && mypy"), ("it needs a secret", true));
    assert_eq!(reason(&found, "rspec"), ("its job needs a service", true));
}

#[test]
fn gitlab_jobs_are_read_through_includes_and_parents() {
    let pipeline = "include: [{local: /ci/base.yml}]
.steps: &steps [ruff check --fix]
lint: {extends: .base}
again: {script: [*steps, !reference [.types, script]]}
loose: {script: [flake8], allow_failure: true}
tag: {script: [pylint x], only: [tags]}
";
    let base =
        "include: .gitlab-ci.yml\n.base: {extends: lint, script: [black .]}\n.types: {script: [mypy src]}";
    let found = Project::new(&[(".gitlab-ci.yml", pipeline), ("ci/base.yml", base)]).find("", "");
    assert_eq!(lines(&found), ["black --check .", "ruff check --no-fix", "mypy src"]);
}

#[test]
fn make_and_just_are_followed_through_variables_and_prerequisites() {
    let makefile =
        "SRC := src\nlint: deps\n\t@flake8 $(SRC)\ndeps:\n\tpip install x\ntypes:\n\tmypy $(SRC)\n";
    let justfile = "dir := 'src'\nfmt: spell\n  black {{dir}}\nspell:\n  codespell\n";
    let files = [("Makefile", makefile), ("justfile", justfile)];
    let found = Project::with_steps(&["make lint", "make types", "just fmt"], &files).find("", "");
    assert_eq!(lines(&found), ["black --check src", "flake8 src", "just spell", "make types"]);
}

#[test]
fn tox_and_pre_commit_give_their_programs_and_never_run() {
    let tox = "[tox]\nenvlist = lint\n[testenv]\ncommands =\n  lint: mypy {posargs:src}\n  lint: pre-commit run -a\n  docs: flake8\n";
    let hooks =
        "repos:\n- hooks:\n  - {id: ruff, args: [--fix], exclude: ^old/}\n  - {id: trailing-whitespace}\n";
    let files = [("tox.ini", tox), (".pre-commit-config.yaml", hooks), ("src/a.py", ""), ("old/b.py", "")];
    let found = Project::with_steps(&["uv run tox"], &files).find("", "");
    assert_eq!(lines(&found), ["ruff check --no-fix --force-exclude src", "mypy src"]);
    assert!(reason(&found, "pre-commit run trailing-whitespace").1);
}

#[test]
fn a_formatter_that_only_lists_files_is_made_to_fail() {
    for step in ["test -z \"$(gofmt -l .)\"", "gofmt -w ."] {
        let found = Project::with_steps(&[step], &[]).find("", "");
        assert_eq!(lines(&found), ["files=$(gofmt -l .) && echo \"$files\" && test -z \"$files\""]);
    }
}

#[test]
fn a_build_tool_keeps_only_its_known_goals() {
    let steps = ["./mvnw -B clean spotless:check deploy", "./gradlew --scan :app:detekt publish"];
    let found = Project::with_steps(&steps, &[]).find("", "");
    assert_eq!(lines(&found), ["./mvnw -B spotless:check", "./gradlew :app:detekt"]);
}

#[test]
fn a_package_gets_only_its_own_checks() {
    let package = r#"{"scripts": {"lint": "eslint ."}}"#;
    let files = [
        ("pnpm-workspace.yaml", "packages: ['packages/*']"),
        ("packages/a/package.json", package),
        ("packages/b/package.json", package),
    ];
    let project = Project::with_steps(&["pnpm -r lint", "prettier --check ."], &files);
    assert_eq!(lines(&project.find("", "")), ["prettier --check .", "pnpm -r lint"]);
    let found = project.find("packages/a", "");
    assert_eq!(lines(&found), ["pnpm run lint"]);
    assert_eq!(reason(&found, "prettier --check ."), ("it checks more than this package", true));
}

#[test]
fn without_ci_the_usual_scripts_and_settings_count() {
    let manifest = r#"{"scripts": {"lint": "eslint src", "deploy": "tsc"}}"#;
    let files = [("package.json", manifest), (".eslintrc", ""), ("pyproject.toml", "[tool.mypy]\n")];
    assert_eq!(lines(&Project::new(&files).find("", "")), ["npm run lint", "mypy ."]);
}

#[test]
fn broken_and_endless_files_are_named() {
    let manifest = r#"{"scripts": {"lint": "npm run lint"}}"#;
    let files = [
        ("package.json", manifest),
        (".github/workflows/bad.yml", "jobs: [a"),
        ("Makefile", "A = $(A) $(A) $(A) $(A)\ninclude Makefile\nlint: lint\n\tflake8 $(A)\n"),
    ];
    let found =
        Project::with_steps(&["npm run lint", "make lint", "é 'a $( \\", "<< ) `"], &files).find("", "");
    assert!(found.checks.is_empty(), "{found:?}");
    assert_eq!(reason(&found, "npm run lint"), ("it calls itself", true));
    assert!(reason(&found, ".github/workflows/bad.yml").0.starts_with("it is not valid YAML"));
}

#[test]
fn the_usual_scripts_stand_in_for_a_workflow_of_another_repository() {
    let workflow = "on: push\njobs: {a: {uses: o/r/.github/workflows/ci.yml@v1}, b: {steps: [{run: mypy}]}}";
    let files = [(WORKFLOW, workflow), ("package.json", r#"{"scripts": {"lint": "eslint"}}"#)];
    assert_eq!(lines(&Project::new(&files).find("", "")), ["npm run lint", "mypy"]);
}

#[test]
fn a_tool_is_read_behind_xargs_and_a_coverage_tool() {
    let steps = ["v=$(nproc)", "case $v in a*) find src -name '*.c' | xargs clang-format-18 -i;; esac"];
    let project = Project::with_steps(&steps, &[]);
    let found = project.find("", "");
    assert_eq!(lines(&found), ["clang-format-18 --dry-run --Werror $(find src -name '*.c')"]);
    assert!(found.left_out.iter().all(|it| !it.is_unchecked), "{found:?}");
    assert!(runs_tests(&project.env, project.root.path(), "nyc --reporter text mocha"));
}

#[test]
fn a_job_that_starts_a_container_gives_its_linters_but_not_its_tests() {
    let found = Project::with_steps(&["docker compose up -d", "flake8 src dev", "pytest"], &[]).find("", "");
    assert_eq!(lines(&found), ["flake8 src dev"]);
    assert_eq!(reason(&found, "pytest"), ("its job needs a service", true));
}
