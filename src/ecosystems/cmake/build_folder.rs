//! The folders in which `CMake` builds. Their files hold absolute paths.

use std::path::{Path, PathBuf};

use super::{lists, presets};
use crate::ecosystems::folder::Folder;
use crate::ecosystems::invocation::Invocation;
use crate::sys::shell::{self, Dialect};
use crate::sys::{Result, fs};

/// Where a detected check builds, so that the user's own folder keeps its settings.
pub(super) const OWN: &str = ".omghc-build";
const CACHE: &str = "CMakeCache.txt";

/// Not one that holds the sources too.
pub(crate) fn is_build_folder(dir: &Path) -> bool {
    dir.join(CACHE).is_file() && !dir.join(lists::NAME).exists()
}

/// Whether a file of this name tells a build where its sources and outputs are.
pub(crate) fn is_build_script(name: &str) -> bool {
    [CACHE, "Makefile", "Makefile2", ".ninja", ".make", ".cmake", ".vcxproj"]
        .iter()
        .any(|end| name.ends_with(end))
}

/// Whether it was configured under another path, as through a link. A clone of it would still build there.
pub(crate) fn has_foreign_cache(dir: &Path) -> bool {
    configured_at(dir).is_some_and(|at| at != dir)
}

fn configured_at(dir: &Path) -> Option<PathBuf> {
    let cache = fs::read_text(&dir.join(CACHE)).ok()??;
    cache.lines().find_map(|line| line.strip_prefix("CMAKE_CACHEFILE_DIR:INTERNAL=")).map(PathBuf::from)
}

/// Makes each new build folder that the check names, with a file that hides it from git.
pub(super) fn prepare(check: &Invocation) -> Result<()> {
    let steps = shell::steps(&check.line, Dialect::NATIVE, &check.env);
    // It would fail on a folder that is there.
    if steps.iter().any(|step| step.program == "mkdir") {
        return Ok(());
    }
    for step in steps.iter().filter(|step| step.program == "cmake") {
        if step.args.first().is_some_and(|mode| ["--build", "--install", "-E", "-P"].contains(&mode.as_str()))
        {
            continue;
        }
        let value = |flag: &str| {
            let at = step.args.iter().position(|arg| arg.starts_with(flag))?;
            let joined = step.args[at][flag.len()..].trim_start_matches('=');
            if joined.is_empty() { step.args.get(at + 1).cloned() } else { Some(joined.to_owned()) }
        };
        let of_preset = || presets::build_folder(&Folder::read(&check.env, &step.dir), &value("--preset")?);
        let Some(name) = value("-B").or_else(of_preset).filter(|name| presets::is_inside(name)) else {
            continue;
        };
        let dir = step.dir.join(&name);
        let has_moved = |at: PathBuf| dunce::canonicalize(at).ok() != dunce::canonicalize(&dir).ok();
        if name == OWN && configured_at(&dir).is_some_and(has_moved) {
            fs::remove_dir_by_force(&dir)?;
        }
        if !dir.exists() || name == OWN && !dir.join(".gitignore").exists() {
            fs::write(&dir.join(".gitignore"), "*\n")?;
        }
    }
    Ok(())
}
