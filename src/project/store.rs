//! Paths and locks under `.omghc/`.

use std::path::{Path, PathBuf};

use crate::sys::{Error, ErrorKind, Lock, Project, Result};

/// `.omghc/RELATIVE`, which may not exist.
///
/// A cloned repository can hold links to any file of the user's, so one that leaves the project is refused.
pub(crate) fn path(project: &Project, relative: impl AsRef<Path>) -> Result<PathBuf> {
    let path = project.dir().join(relative);
    let below_root = path.ancestors().take_while(|part| *part != project.root);
    for link in below_root.filter(|part| part.is_symlink()) {
        if !dunce::canonicalize(link).is_ok_and(|target| target.starts_with(&project.root)) {
            let message = format!("{} is a link to nothing inside the project", link.display());
            return Err(
                Error::new(ErrorKind::Io, message).with_hint("replace the link with what it points to")
            );
        }
    }
    Ok(path)
}

/// Serialises the writers of one store, and makes `.omghc/state/` ready for them.
pub(crate) fn lock(project: &Project, store: &str) -> Result<Lock> {
    let file = path(project, format!("state/locks/{store}.lock"))?;
    project.runtime_dir("state")?;
    Lock::acquire(&file)
}
