//! The setting `plugin.protected_paths`.

use std::path::{Component, Path, PathBuf};

use crate::config::Context;
use crate::project::live::real_path;
use crate::sys::{Error, Globs, Result, fs};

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
        let globs = compile(context, pattern).ok()?;
        // A pattern that starts with a slash is read from the checkout's root and from the file system's.
        let is_protected = |path: &&PathBuf| {
            let whole: PathBuf =
                path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
            path.strip_prefix(checkout).is_ok_and(|inside| globs.matches_as(inside, !path.is_file()))
                || (pattern.trim().starts_with("~/") || Path::new(pattern.trim()).is_absolute())
                    && globs.matches_as(&whole, !path.is_file())
        };
        let path = paths.iter().find(is_protected)?;
        Some((path.strip_prefix(checkout).unwrap_or(path).to_owned(), pattern.as_str()))
    })
}

/// What is wrong with the patterns that are ignored.
pub(in crate::hooks) fn warnings(context: &Context) -> impl Iterator<Item = String> {
    let patterns = context.settings.plugin.protected_paths.iter();
    patterns.filter_map(|pattern| compile(context, pattern).err()).map(|error| error.to_string())
}

fn compile(context: &Context, typed: &str) -> Result<Globs> {
    let pattern = typed.trim().replace('\\', "/");
    let home = context.env.home().to_string_lossy().replace('\\', "/");
    let pattern = pattern
        .strip_prefix("~/")
        .map_or(pattern.clone(), |inside| format!("{}/{inside}", Globs::literal(&home)));
    // A drive's letter is no part of the paths that it is matched with.
    let pattern = pattern
        .split_once(":/")
        .filter(|_| cfg!(windows))
        .map_or(pattern.clone(), |(_, rest)| format!("/{rest}"));
    // Deleting a folder deletes what is in it.
    let folder = pattern.strip_suffix("/**").map(|folder| format!("/{folder}"));
    Globs::new(&[pattern].into_iter().chain(folder).collect::<Vec<_>>())
        .map_err(|cause| Error::usage(format!("plugin.protected_paths: {cause}, so it protects nothing")))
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
