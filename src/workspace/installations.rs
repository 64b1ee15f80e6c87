//! Moves installed packages from one copy to another, for work that needs new dependencies.

use std::path::PathBuf;

use super::cloning::Tree;
use super::redirects::Redirects;
use super::{TrueCopy, untracked};
use crate::sys::{IoContext, Result, fs};

impl TrueCopy {
    fn aside(&self) -> PathBuf {
        self.store().join("aside")
    }

    /// Takes `other`'s installed packages. Its own wait until [`Self::keep_borrowed`] or [`Self::return_borrowed`].
    pub(crate) fn borrow_installations(&self, other: &Self) -> Result<()> {
        self.return_borrowed()?;
        let mut redirects = Redirects::default();
        redirects.add(&other.room, &self.room);
        let ignored = untracked::ignored(&other.git)?.into_iter().map(|path| other.git.path(&path));
        let theirs: Vec<_> = ignored
            .filter(|dir| untracked::is_installation(dir))
            .chain([other.store().join("python")])
            .collect();
        let ours: Vec<_> = theirs.iter().map(|dir| redirects.path(dir)).collect();
        fs::write_json(&self.aside().join("places.json"), &ours)?;
        for (number, (theirs, ours)) in theirs.iter().zip(&ours).enumerate() {
            let waiting = self.aside().join(number.to_string());
            if ours.symlink_metadata().is_ok() {
                std::fs::rename(ours, &waiting).or_cannot("move", ours)?;
            } else {
                fs::write(&waiting, "")?;
            }
            Tree::list(theirs, u64::MAX).clone_to(ours, &redirects, &self.cancel)?;
        }
        Ok(())
    }

    pub(crate) fn keep_borrowed(&self) -> Result<()> {
        fs::remove(&self.aside().join("places.json"))?;
        fs::remove_dir_by_force(&self.aside())
    }

    /// Does nothing when nothing is borrowed.
    pub(crate) fn return_borrowed(&self) -> Result<()> {
        let places: Vec<PathBuf> = fs::read_json(&self.aside().join("places.json"))?.unwrap_or_default();
        for (number, place) in places.iter().enumerate() {
            let waiting = self.aside().join(number.to_string());
            // An empty file stands for an installation that this copy did not have.
            let Ok(metadata) = waiting.symlink_metadata() else { continue };
            fs::remove_dir_by_force(place)?;
            if !metadata.is_file() {
                std::fs::rename(&waiting, place).or_cannot("move", &waiting)?;
            }
        }
        self.keep_borrowed()
    }
}
