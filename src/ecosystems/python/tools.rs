//! The programs that check Python.

use crate::ecosystems::tool::CheckKind::{Format, Lint, Tests, Types};
use crate::ecosystems::tool::Tool;

pub(super) const TOOLS: &[Tool] = &[
    Tool::new("pytest", Tests),
    Tool::new("unittest", Tests),
    Tool {
        settings: &[
            ".coveragerc",
            "pyproject.toml#/tool/coverage",
            "setup.cfg#/coverage",
            "tox.ini#/coverage",
        ],
        silencing_comments: &["pragma: *no *(?:cover|branch)"],
        ..Tool::new("coverage run", Tests)
    },
    Tool {
        fixing_flags: &["--fix", "--unsafe-fixes", "--fix-only", "--add-noqa", "--watch"],
        settings: &["ruff.toml", ".ruff.toml", "pyproject.toml#/tool/ruff"],
        silencing_comments: &["(?:ruff: *|flake8: *)?noqa", "ruff: *(?:disable|ignore)"],
        fixing_setting: Some(("fix=true", "--no-fix")),
        usual: Some("ruff check --no-fix ."),
        ..Tool::new("ruff check", Lint)
    },
    Tool {
        checking_flags: &["--check", "--diff"],
        settings: &["pyproject.toml#/tool/ruff/format"],
        usual: Some("ruff format --check ."),
        ..Tool::new("ruff format", Format)
    },
    Tool {
        checking_flags: &["--check"],
        settings: &["pyproject.toml#/tool/black"],
        silencing_comments: &["fmt: *(?:off|skip)"],
        usual: Some("black --check ."),
        ..Tool::new("black", Format)
    },
    Tool {
        checking_flags: &["--check-only", "--check", "-c"],
        settings: &[".isort.cfg", "pyproject.toml#/tool/isort", "setup.cfg#/isort", "tox.ini#/isort"],
        silencing_comments: &["isort: *(?:skip|off)"],
        usual: Some("isort --check-only ."),
        ..Tool::new("isort", Format)
    },
    Tool {
        settings: &[".flake8", "setup.cfg#/flake8", "tox.ini#/flake8", "pyproject.toml#/tool/flake8"],
        usual: Some("flake8"),
        ..Tool::new("flake8", Lint)
    },
    Tool {
        settings: &["pylintrc", ".pylintrc", "pyproject.toml#/tool/pylint", "setup.cfg#/pylint"],
        silencing_comments: &["pylint: *(?:disable|skip-file)"],
        ..Tool::new("pylint", Lint)
    },
    Tool {
        settings: &[".bandit", "pyproject.toml#/tool/bandit"],
        silencing_comments: &["nosec"],
        ..Tool::new("bandit", Lint)
    },
    Tool {
        fixing_flags: &["--install-types", "--non-interactive"],
        settings: &["mypy.ini", ".mypy.ini", "pyproject.toml#/tool/mypy", "setup.cfg#/mypy"],
        silencing_comments: &["type: *ignore", "mypy: *[a-z]"],
        silencing_code: &[r"@(?:typing\.)?no_type_check"],
        usual: Some("mypy ."),
        ..Tool::new("mypy", Types)
    },
    Tool {
        settings: &["pyrightconfig.json", "pyproject.toml#/tool/pyright"],
        silencing_comments: &["pyright: *[a-z]"],
        usual: Some("pyright"),
        ..Tool::new("pyright", Types)
    },
    Tool {
        settings: &["ty.toml", "pyproject.toml#/tool/ty"],
        silencing_comments: &["ty: *ignore"],
        usual: Some("ty check"),
        ..Tool::new("ty check", Types)
    },
    Tool {
        settings: &["pyproject.toml#/tool/basedpyright"],
        usual: Some("basedpyright"),
        writes_files: true,
        ..Tool::new("basedpyright", Types)
    },
    Tool {
        settings: &["pyrefly.toml", "pyproject.toml#/tool/pyrefly"],
        silencing_comments: &["pyrefly: *ignore"],
        usual: Some("pyrefly check"),
        ..Tool::new("pyrefly check", Types)
    },
    Tool { settings: &["setup.cfg#/pycodestyle", "tox.ini#/pycodestyle"], ..Tool::new("pycodestyle", Lint) },
    Tool { settings: &[".pydocstyle*", "pyproject.toml#/tool/pydocstyle"], ..Tool::new("pydocstyle", Lint) },
    Tool::new("pyflakes", Lint),
    Tool {
        settings: &[".importlinter", "pyproject.toml#/tool/importlinter"],
        ..Tool::new("lint-imports", Lint)
    },
    Tool { settings: &["pyproject.toml#/tool/vulture"], ..Tool::new("vulture", Lint) },
];
