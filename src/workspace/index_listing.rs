//! An index and the new files beside it, read with one git command.

use crate::sys::{Git, Result, git_path};

#[derive(Default)]
pub(super) struct Listing {
    /// Only those that have a flag, are repositories or were asked for.
    pub(super) entries: Vec<IndexEntry>,
    /// Neither in the index nor ignored. A repository is one path, which ends in `/`.
    pub(super) new: Vec<String>,
    /// The folders that git passed over with a warning.
    pub(super) unreadable: Vec<String>,
}

pub(super) struct IndexEntry {
    pub(super) path: String,
    pub(super) is_link: bool,
    pub(super) is_gitlink: bool,
    pub(super) skip_worktree: bool,
    pub(super) assume_unchanged: bool,
}

impl Listing {
    /// `flags` are further ones for `git ls-files`. The entries of the `wanted` paths are listed in any case.
    pub(super) fn read(git: &Git, flags: &[String], wanted: &[String]) -> Result<Self> {
        let mut args = vec!["ls-files", "-z", "-v", "--stage", "--cached", "--others", "--exclude-standard"];
        args.extend(flags.iter().map(String::as_str));
        let printed = git.clone().with_var("LC_ALL", "C").checked_output(&args, &[])?;
        let warnings = git_path::decode(&printed.stderr);
        let unreadable = warnings.lines().filter_map(|line| {
            let rest = line.strip_prefix("warning: could not open directory '")?;
            // Git cuts a very long line short, before the cause.
            Some(rest.rsplit_once("': ").map_or(rest, |(folder, _)| folder).to_owned())
        });
        let mut listing = Self { unreadable: unreadable.collect(), ..Self::default() };
        let is_plain_file = |line: &[u8]| line.starts_with(b"H 100");
        for line in
            Git::wanted_fields(&printed.stdout, |line| !is_plain_file(line) || names_one_of(line, wanted))
        {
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

fn names_one_of(line: &[u8], paths: &[String]) -> bool {
    !paths.is_empty()
        && memchr::memchr(b'\t', line).is_some_and(|tab| paths.contains(&git_path::decode(&line[tab + 1..])))
}
