//! The setting `plugin.protected_paths`.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::config::Context;
use crate::project::live::real_path;
use crate::sys::{Error, Result, fs};

/// Deleting a folder deletes what is in it, but a hook can't walk a whole tree to find out.
const MAX_ENTRIES_SEEN: usize = 500;

/// The first of `changed` that is protected, with its pattern.
pub(super) fn find<'a>(context: &'a Context, changed: &[PathBuf]) -> Option<(PathBuf, &'a str)> {
    let patterns = &context.settings.plugin.protected_paths;
    if changed.is_empty() || patterns.is_empty() {
        return None;
    }
    let checkout = &context.project.checkout;
    let paths = with_contents(changed.iter().flat_map(|path| [path.clone(), real_path(path)]).collect());
    patterns.iter().find_map(|pattern| {
        let matchers = compile(context, pattern).ok()?;
        let is_protected = |path: &Path| {
            let relative = path.strip_prefix(checkout).ok();
            matchers.absolute.as_ref().is_some_and(|glob| glob.is_match(path))
                || relative.is_some_and(|relative| matchers.relative.is_match(relative))
        };
        let path = paths.iter().find(|path| path.ancestors().any(is_protected))?;
        Some((path.strip_prefix(checkout).unwrap_or(path).to_owned(), pattern.as_str()))
    })
}

/// What is wrong with the patterns that are ignored.
pub(in crate::hooks) fn warnings(context: &Context) -> impl Iterator<Item = String> {
    let patterns = context.settings.plugin.protected_paths.iter();
    patterns.filter_map(|pattern| compile(context, pattern).err()).map(|error| error.to_string())
}

struct Matchers {
    relative: GlobMatcher,
    absolute: Option<GlobMatcher>,
}

/// As in `.gitignore`, a pattern with no slash inside matches at any depth.
fn compile(context: &Context, typed: &str) -> Result<Matchers> {
    let glob = |pattern: &str| {
        let built = GlobBuilder::new(pattern)
            .literal_separator(true)
            .case_insensitive(!cfg!(target_os = "linux"))
            .build();
        let unusable =
            |cause| Error::usage(format!("plugin.protected_paths: {cause}, so it protects nothing"));
        built.map(|glob| glob.compile_matcher()).map_err(unusable)
    };
    let pattern = typed.trim().replace('\\', "/");
    let pattern = pattern.trim_end_matches("/**").trim_end_matches('/');
    let is_anchored = typed.trim().trim_end_matches(['/', '\\']).contains(['/', '\\']);
    let relative = pattern.trim_start_matches("./").trim_start_matches('/');
    let home = globset::escape(&context.env.home().to_string_lossy().replace('\\', "/"));
    let absolute = match pattern.strip_prefix("~/") {
        Some(inside) => Some(format!("{home}/{inside}")),
        None => Path::new(pattern).is_absolute().then(|| pattern.to_owned()),
    };
    Ok(Matchers {
        relative: glob(&format!("{}{relative}", if is_anchored { "" } else { "**/" }))?,
        absolute: absolute.as_deref().map(glob).transpose()?,
    })
}

/// The paths and, nearest first, what is in the folders among them.
fn with_contents(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.dedup();
    let mut next = 0;
    while next < paths.len() && paths.len() < MAX_ENTRIES_SEEN {
        if !paths[next].is_symlink() && !paths[next].ends_with(".git") {
            paths.extend(fs::list(&paths[next]).unwrap_or_default());
        }
        next += 1;
    }
    paths
}
