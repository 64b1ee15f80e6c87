//! Python: pytest and unittest.

mod pytest;
mod pytest_report;
mod tools;
mod unittest;
mod venv;

pub(crate) use venv::{SCRIPTS, activated, interpreter_in, is_venv, local_python, local_venv, pip_install};

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::invocation::Invocation;
use super::report_files::{ReportFiles, read_text};
use super::results::{Results, Run};
use super::user_settings::UserSettings;
use crate::sys::Result;

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests,
    tools: tools::TOOLS,
    ask_for_reports,
    readers: || vec![Box::<pytest::Pytest>::default(), Box::<unittest::Unittest>::default()],
    read_reports,
    source_kinds: &["py"],
    runner_settings: &[
        "conftest.py",
        "sitecustomize.py",
        "usercustomize.py",
        "pytest.py",
        "unittest.py",
        "pytest.ini",
        "pytest.toml",
        "tox.ini",
        "setup.cfg",
        "noxfile.py",
    ],
    lock_files: &["uv.lock", "poetry.lock", "Pipfile.lock"],
    build_output: &[
        "__pycache__/",
        ".pytest_cache/",
        ".mypy_cache/",
        ".ruff_cache/",
        ".hypothesis/",
        ".tox/",
        "*.egg-info/",
        ".coverage",
    ],
    caches: &[
        Cache::new("pip", "PIP_CACHE_DIR", "%/pip"),
        Cache::new("poetry", "POETRY_CACHE_DIR", "%/pypoetry"),
        Cache::new("pre-commit", "PRE_COMMIT_HOME", "%/pre-commit"),
        Cache::new("uv", "UV_CACHE_DIR", "%/uv"),
        Cache::new("pipenv", "PIPENV_CACHE_DIR", "%/pipenv"),
        Cache::new("pdm", "PDM_CACHE_DIR", "%/pdm"),
        Cache::new("hatch", "HATCH_CACHE_DIR", "%/hatch"),
        Cache::new("pylint", "PYLINTHOME", "%/pylint"),
        Cache::new("black", "BLACK_CACHE_DIR", "%/black"),
        Cache::new("ruff", "RUFF_CACHE_DIR", ""),
        Cache::new("mypy", "MYPY_CACHE_DIR", ""),
        Cache::new("pyright", "", "%/pyright-python"),
        Cache::new("pixi", "PIXI_CACHE_DIR", "%/rattler"),
    ],
    toolchains: &[
        ".local/lib",
        ".local/pipx",
        ".local/share/pipx",
        ".local/share/uv/python",
        ".local/share/uv/tools",
        ".local/share/virtualenvs",
        ".pixi",
        ".pyenv",
        ".virtualenvs",
        ".conda/envs",
        ".conda/environments.txt",
        "anaconda3",
        "micromamba",
        "miniconda3",
        "miniforge3",
        ".local/share/hatch",
        ".local/share/pdm",
        ".local/share/pypoetry",
        "Library/Application Support/pypoetry/venv",
    ],
    toolchain_vars: &[
        "CONDA_PREFIX",
        "PYTHONPATH",
        "VIRTUAL_ENV",
        "MAMBA_ROOT_PREFIX",
        "PIPX_HOME",
        "POETRY_HOME",
        "POETRY_VIRTUALENVS_PATH",
        "PYENV_ROOT",
        "REQUESTS_CA_BUNDLE",
        "WORKON_HOME",
    ],
    keys: &[".pixi/config.toml"],
    manifests: &["pyproject.toml", "setup.py", "Pipfile", "requirements*.txt"],
    user_settings: &[
        UserSettings::named_by("PIP_CONFIG_FILE", &[".config/pip/pip.conf", ".pip/pip.conf"]),
        UserSettings::fixed(&[
            ".condarc",
            ".config/pypoetry/config.toml",
            ".config/uv/uv.toml",
            "Library/Application Support/pypoetry/config.toml",
        ]),
    ],
    ..Ecosystem::EMPTY
};

fn tests(folder: &Folder) -> Vec<String> {
    if !uses_pytest(folder) {
        return Vec::new();
    }
    let managers = [("uv.lock", "uv"), ("poetry.lock", "poetry")];
    let manager = managers.iter().find(|(lock, tool)| folder.has(lock) && folder.env.which(tool).is_some());
    vec![match (manager, local_python(folder.dir)) {
        (Some((_, tool)), _) => format!("{tool} run pytest"),
        (None, Some(python)) => format!("{python} -m pytest"),
        (None, None) => "pytest".to_owned(),
    }]
}

fn uses_pytest(folder: &Folder) -> bool {
    let has_any = |files: &[&str]| files.iter().any(|file| folder.has(file));
    let has_tests_in =
        |sub: &str| Folder::read(folder.env, &folder.dir.join(sub)).names.iter().any(|name| is_test(name));
    has_any(&["pytest.ini", "conftest.py"])
        || ["pyproject.toml", "setup.cfg", "tox.ini"].iter().any(|file| folder.text(file).contains("pytest"))
        || ["", "tests", "test"].into_iter().any(has_tests_in)
        || has_any(&["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"])
            && has_nested_test(folder)
}

fn is_test(file_name: &str) -> bool {
    file_name.strip_suffix(".py").is_some_and(|stem| stem.starts_with("test_") || stem.ends_with("_test"))
}

fn has_nested_test(folder: &Folder) -> bool {
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_installed = ["node_modules", "venv"].contains(&&*name) || is_venv(entry.path());
        entry.depth() == 0 || !(name.starts_with('.') || is_installed)
    };
    let mut entries =
        walkdir::WalkDir::new(folder.dir).max_depth(5).into_iter().filter_entry(is_own).flatten();
    entries.any(|entry| is_test(&entry.file_name().to_string_lossy()))
}

fn ask_for_reports(check: &mut Invocation) -> Result<()> {
    check.add_to_var("PYTEST_ADDOPTS", pytest::OPTIONS);
    let unittest =
        if check.line.contains(" -m unittest discover") { " -m unittest discover" } else { " -m unittest" };
    check.line = check.line.replace(unittest, &format!("{unittest} -v"));

    // Only where the line itself runs pytest: a script may give the variable a default of its own.
    let runs_pytest =
        check.line.split([' ', '/', '\\', ';']).any(|word| ["pytest", "pytest.exe"].contains(&word));
    if !runs_pytest || check.line.contains("PYTHONPATH") {
        return Ok(());
    }
    // The sandbox makes the folders on this path read-only, so the reports lie outside it.
    let plugin = check.temp_dir.join("python");
    pytest_report::install_plugin(&plugin)?;
    let own = check.env.var_os("PYTHONPATH").filter(|path| !path.is_empty()).map(std::env::split_paths);
    if let Ok(path) = std::env::join_paths(own.into_iter().flatten().chain([plugin])) {
        check.set_var("PYTHONPATH", path);
    }
    Ok(())
}

fn read_reports(files: &ReportFiles, printed: Vec<Run>, results: &mut Results) -> Result<()> {
    let mut reported = Vec::new();
    // A report's name starts with the time at which its run began.
    for file in files.in_temp_dir("pytest")? {
        reported.push(Run::read(&read_text(&file)?, &files.root()));
    }
    for run in pytest_report::prefer_reports(printed, reported) {
        results.add_run(run.tests, run.totals);
    }
    Ok(())
}
