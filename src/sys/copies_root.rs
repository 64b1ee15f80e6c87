//! The name of the folder that holds the copies of every project.

use std::path::Path;

pub(crate) const COPIES: &str = "copies";
/// Starts its name where it is among the temporary files.
pub(crate) const TEMPORARY_COPIES: &str = "omghc-copies-";

pub(crate) fn is_copies_root(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name == COPIES || name.starts_with(TEMPORARY_COPIES)
}
