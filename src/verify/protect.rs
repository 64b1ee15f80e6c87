//! The globs of files that must stay unchanged.

use std::path::Path;

use crate::config::Context;
use crate::sys::{Error, Git, Globs, Result, shell};

/// The globs are from the checkout's root.
pub(super) fn matcher(globs: &[String]) -> Result<Globs> {
    Globs::new(globs).map_err(|cause| Error::usage(format!("cannot protect that: {cause}")))
}

/// A typed glob as it is, and as a path from the working directory.
pub(super) fn readings(context: &Context, typed: &str) -> Vec<String> {
    let (cwd, checkout) = (context.env.cwd(), &context.project.checkout);
    let real_cwd = dunce::canonicalize(cwd).unwrap_or_else(|_| cwd.to_owned());
    let relative = Path::new(typed).strip_prefix(cwd).ok().and_then(Path::to_str).unwrap_or(typed);
    let path = shell::resolve(&real_cwd, relative);
    // The folders above are names, even one such as `[id]`.
    let from_here = real_cwd.ancestors().find_map(|dir| {
        let parts = [dir.strip_prefix(checkout).ok()?, path.strip_prefix(dir).ok()?];
        let [above, glob] = parts.map(|part| part.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
        Some(format!("{}/{glob}", Globs::literal(&above)))
    });
    [typed.to_owned()].into_iter().chain(from_here).collect()
}

/// A warning for each typed glob that matches nothing that the guard can see.
pub(crate) fn unmatched_globs(context: &Context, typed: &[String]) -> Result<Vec<String>> {
    if typed.is_empty() || !context.project.is_git {
        return Ok(Vec::new());
    }
    let git = Git::new(&context.env, &context.project.checkout);
    let files = git.fields(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let mut warnings = Vec::new();
    for glob in typed {
        let matcher = matcher(&readings(context, glob))?;
        if !files.iter().any(|file| matcher.matches(file)) {
            warnings
                .push(format!("--protect {glob} matches no file yet; one that git ignores is never guarded"));
        }
    }
    Ok(warnings)
}
