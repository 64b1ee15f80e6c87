//! An index and the new files beside it, read with one git command.

use crate::sys::{Git, Result};

#[derive(Default)]
pub(super) struct Listing {
    pub(super) entries: Vec<IndexEntry>,
    /// Neither in the index nor ignored. A repository is one path, which ends in `/`.
    pub(super) new: Vec<String>,
}

pub(super) struct IndexEntry {
    pub(super) path: String,
    pub(super) is_link: bool,
    pub(super) is_gitlink: bool,
    pub(super) skip_worktree: bool,
    pub(super) assume_unchanged: bool,
}

impl Listing {
    /// `flags` are further ones for `git ls-files`.
    pub(super) fn read(git: &Git, flags: &[String]) -> Result<Self> {
        let mut args = vec!["ls-files", "-z", "-v", "--stage", "--cached", "--others", "--exclude-standard"];
        args.extend(flags.iter().map(String::as_str));
        let mut listing = Self::default();
        for line in git.fields(&args)? {
            // `? PATH`, or `TAG MODE OBJECT STAGE\tPATH`
            if let Some(path) = line.strip_prefix("? ") {
                listing.new.push(path.to_owned());
            } else if let Some((about, path)) = line.split_once('\t') {
                let (tag, mode) = about.split_at(2);
                listing.entries.push(IndexEntry {
                    path: path.to_owned(),
                    is_link: mode.starts_with("120000"),
                    is_gitlink: mode.starts_with("160000"),
                    skip_worktree: tag.eq_ignore_ascii_case("S "),
                    // An unmerged entry takes no flag.
                    assume_unchanged: tag == "h " || tag == "s ",
                });
            }
        }
        Ok(listing)
    }
}
