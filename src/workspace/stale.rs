//! Finds code that the checks would run in place of the changed sources, here as in any copy.

use std::path::Path;

use super::python::{local_venv, pip_install};
use super::{is_build_output, untracked};
use crate::sys::{Env, Git, Result, fs};

const COMPILED_SOURCES: [&str; 6] = ["c", "cc", "cpp", "h", "pyx", "rs"];

/// Why tests in the checkout would not run what `changed`, and the command that renews what they run.
pub(crate) fn stale_code(env: &Env, users: &Git, changed: &[String]) -> Result<Option<(String, String)>> {
    let (checkout, kind) =
        (users.dir(), |path: &String| path.rsplit('.').next().unwrap_or_default().to_owned());
    let editable = format!("{} -e .", pip_install(checkout));
    if changed.iter().any(|path| COMPILED_SOURCES.contains(&&*kind(path))) {
        let is_extension = |path: &String| {
            (path.contains(".cpython-") || path.contains(".abi3.") || kind(path) == "pyd")
                && !is_build_output(Path::new(path), false)
        };
        if let Some(extension) =
            untracked::ignored(users)?.into_iter().find(|path| is_extension(path) && kind(path) != "pyc")
        {
            return Ok(Some((format!("the tests use {extension} as it was compiled before"), editable)));
        }
    }
    let venv = env.path_var("VIRTUAL_ENV").or_else(|| local_venv(checkout));
    // Beside `src/`, a package can't be imported from the working directory.
    let needs_install = changed.iter().any(|path| path.starts_with("src/") && kind(path) == "py");
    let is_frozen = needs_install && venv.is_some_and(|venv| has_frozen_install(&venv, checkout));
    Ok(is_frozen.then(|| {
        ("the tests may import the project as it was installed, which is not editable".to_owned(), editable)
    }))
}

fn has_frozen_install(venv: &Path, checkout: &Path) -> bool {
    let entries = walkdir::WalkDir::new(venv).max_depth(4).into_iter().flatten();
    let mut records = entries.filter_map(|entry| {
        fs::read_json::<serde_json::Value>(&entry.path().join("direct_url.json")).ok()?
    });
    records.any(|record| {
        let url = percent_encoding::percent_decode_str(record["url"].as_str().unwrap_or_default())
            .decode_utf8_lossy();
        record["dir_info"]["editable"] != true
            && url.strip_prefix("file://").is_some_and(|path| Path::new(path) == checkout)
    })
}
