//! Guesses how a project is tested or built from the files in one folder.

use std::path::Path;

use super::folder::Folder;
use super::recipes::{JUSTFILES, MAKEFILES};
use super::table::ECOSYSTEMS;
use crate::sys::Env;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Test,
    Build,
}

/// The commands of each ecosystem found. A task runner counts only where there is none, since it would repeat them.
pub(crate) fn commands(env: &Env, dir: &Path, purpose: Purpose) -> Vec<String> {
    let folder = Folder::read(env, dir);
    let mut found = Vec::new();
    for ecosystem in ECOSYSTEMS {
        found.extend(match purpose {
            Purpose::Test => (ecosystem.tests)(&folder),
            Purpose::Build => (ecosystem.build)(&folder),
        });
    }
    if found.is_empty() {
        found.extend(by_task_runner(&folder, purpose));
    }
    found
}

fn by_task_runner(folder: &Folder, purpose: Purpose) -> Option<String> {
    let runner = |program: &str, files: &[&str], target: &str| {
        files.iter().find_map(|file| folder.recipe(file, target)).map(|_| format!("{program} {target}"))
    };
    let target = |name: &str| runner("make", &MAKEFILES, name).or_else(|| runner("just", &JUSTFILES, name));
    match purpose {
        Purpose::Test => target("test").or_else(|| target("check")),
        Purpose::Build => target("build").or_else(|| folder.if_it_has(&MAKEFILES, "make").pop()),
    }
}
