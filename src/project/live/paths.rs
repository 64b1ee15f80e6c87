//! The board's names for the files of a checkout.

use std::path::{Path, PathBuf};

use crate::config::Context;

/// The path with its links followed, as far as it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let real = path.ancestors().find_map(|start| {
        Some(dunce::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?).components().collect())
    });
    real.unwrap_or_else(|| path.to_owned())
}

/// The board's name for a path: from the checkout's root, with `/`. `None` outside the checkout.
pub(crate) fn name_of(context: &Context, path: &Path) -> Option<String> {
    let real = real_path(path);
    let parts = real.strip_prefix(&context.project.checkout).ok()?.iter().map(|part| part.to_str());
    let parts = parts.collect::<Option<Vec<_>>>().filter(|parts| !parts.contains(&".."))?;
    Some(if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
}

/// Whether two of the board's names are one path, or one is inside the other.
pub(crate) fn overlap(one: &str, other: &str) -> bool {
    one == "." || other == "." || Path::new(one).starts_with(other) || Path::new(other).starts_with(one)
}
