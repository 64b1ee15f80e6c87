//! Spares a private copy's snapshot when omghc has run nothing and written nothing there since the last one.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::sys::activity::{self, Mark};
use crate::sys::{Result, TreeId};

struct Last {
    checkout: PathBuf,
    /// Each has an index of its own, which a snapshot must leave as the files are.
    store: PathBuf,
    mark: Mark,
    tree: TreeId,
}

static LAST: Mutex<Option<Last>> = Mutex::new(None);

fn last() -> MutexGuard<'static, Option<Last>> {
    LAST.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn reuse_or(
    checkout: &Path,
    store: &Path,
    take: impl FnOnce() -> Result<TreeId>,
) -> Result<TreeId> {
    let Some(mark) = activity::mark(checkout) else { return take() };
    if let Some(last) = &*last()
        && (last.mark, &*last.checkout, &*last.store) == (mark, checkout, store)
    {
        return Ok(last.tree.clone());
    }
    let tree = take()?;
    *last() = Some(Last { checkout: checkout.to_owned(), store: store.to_owned(), mark, tree: tree.clone() });
    Ok(tree)
}

#[cfg(test)]
mod tests {
    use crate::sys::activity::{Running, Watched};
    use crate::sys::{Env, Git, fs};
    use crate::workspace::Snapshots;

    #[test]
    fn a_watched_checkouts_snapshot_has_each_kind_of_change() {
        let temp = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(temp.path()).unwrap();
        let (dir, env) = (home.join("copy"), Env::current().unwrap());
        let file = dir.join("file");
        fs::write(&file, "one").unwrap();
        let git = Git::new(&env, &dir);
        git.run(&["init", "--quiet"]).unwrap();
        git.run(&["add", "file"]).unwrap();
        let snapshots = Snapshots::new(&env, &dir, &home.join("store"));
        let seen = || snapshots.read(&snapshots.take().unwrap(), &["file".to_owned()]).unwrap().concat();

        let watched = Watched::new(&dir);
        assert_eq!(seen(), "one");
        fs::write(&file, "by omghc").unwrap();
        assert_eq!(seen(), "by omghc");
        git.run(&["restore", "file"]).unwrap();
        assert_eq!(seen(), "one");
        let running = Running::begin();
        assert_eq!(seen(), "one");
        std::fs::write(&file, "by a program").unwrap();
        drop(running);
        assert_eq!(seen(), "by a program");
        fs::remove(&file).unwrap();
        assert_eq!(seen(), "");
        drop(watched);
        std::fs::write(&file, "by the user").unwrap();
        assert_eq!(seen(), "by the user");
    }
}
