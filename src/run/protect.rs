//! The globs of files that must stay unchanged.

use std::path::Path;

use globset::{Glob, GlobSet, GlobSetBuilder};

use crate::config::Context;
use crate::sys::{Error, Git, Result, shell};

/// The globs are from the checkout's root. One with no `/` matches in every folder.
pub(super) fn matcher(globs: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for typed in globs {
        let glob = typed.trim_start_matches("./").trim_matches('/');
        let anchored = typed.trim_end_matches('/').contains('/');
        let glob = if anchored { glob.to_owned() } else { format!("**/{glob}") };
        for pattern in [format!("{glob}/**"), glob] {
            let refuse = |cause: globset::Error| format!("cannot protect {typed:?}: {}", cause.kind());
            set.add(Glob::new(&pattern).map_err(|cause| Error::usage(refuse(cause)))?);
        }
    }
    set.build().map_err(Error::usage)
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
        Some(format!("/{}/{glob}", globset::escape(&above)))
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
        if !files.iter().any(|file| matcher.is_match(file)) {
            warnings
                .push(format!("--protect {glob} matches no file yet; one that git ignores is never guarded"));
        }
    }
    Ok(warnings)
}
