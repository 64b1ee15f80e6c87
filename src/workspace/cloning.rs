//! Copies files that git does not track, so that they work in their new place.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::{DirEntry, WalkDir};

use super::launchers;
use super::redirects::Redirects;
use crate::ecosystems::cmake;
use crate::sys::{Cancel, IoContext, Result, fs, in_shares, shell};

/// A larger file is data or a program, and no launcher or setting.
const MAX_REDIRECTED_BYTES: u64 = 1 << 20;

/// A file or a folder that is to be cloned.
pub(super) struct Tree {
    root: PathBuf,
    entries: Vec<DirEntry>,
    /// Of the files that no package manager has installed.
    pub(super) own_bytes: u64,
    backdating: Duration,
}

impl Tree {
    /// Stops listing once `own_bytes` is above `limit`.
    pub(super) fn list(root: &Path, limit: u64) -> Self {
        let mut tree =
            Self { root: root.to_owned(), entries: Vec::new(), own_bytes: 0, backdating: Duration::ZERO };
        let above = root.parent().unwrap_or(root);
        let is_installed = |entry: &DirEntry| {
            in_packages(entry.path().strip_prefix(above).unwrap_or(entry.path())).is_some()
        };
        let is_wanted = |entry: &DirEntry| {
            !entry.file_type().is_dir() || is_installed(entry) || !is_disposable(entry.path())
        };
        for entry in WalkDir::new(root).follow_root_links(false).into_iter().filter_entry(is_wanted).flatten()
        {
            if !is_installed(&entry) {
                tree.own_bytes += entry.metadata().map_or(0, |metadata| metadata.len());
            }
            if tree.own_bytes > limit {
                break;
            }
            tree.entries.push(entry);
        }
        tree
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    /// Its clones are older than their originals by this much.
    pub(super) fn backdated(self, backdating: Duration) -> Self {
        Self { backdating, ..self }
    }

    /// A file that is there already stays. One that has gone meanwhile, or can't be read, is passed over.
    pub(super) fn clone_to(&self, to: &Path, redirects: &Redirects, cancel: &Cancel) -> Result<()> {
        let may_collide = to.symlink_metadata().is_ok();
        let inside =
            |entry: &DirEntry| entry.path().strip_prefix(&self.root).unwrap_or(Path::new("")).to_owned();
        let place =
            |entry: &DirEntry| if entry.depth() == 0 { to.to_owned() } else { to.join(inside(entry)) };
        let (dirs, files): (Vec<_>, Vec<_>) =
            self.entries.iter().partition(|entry| entry.file_type().is_dir());
        fs::create_parent(to)?;
        dirs.into_iter().try_for_each(|dir| fs::create_dir(&place(dir)))?;

        let name = Path::new(self.root.file_name().unwrap_or_default());
        let clone = |entry: &&DirEntry| {
            cancel.check()?;
            let (from, to) = (entry.path(), place(entry));
            let cloned = match entry.file_type() {
                _ if may_collide && to.symlink_metadata().is_ok() => Ok(()),
                kind if kind.is_symlink() => clone_link(from, &to, redirects),
                kind if kind.is_file() => {
                    let redirects = may_hold_paths(&name.join(inside(entry))).then_some(redirects);
                    clone_backdated(from, &to, redirects, self.backdating)
                }
                _ => Ok(()),
            };
            match cloned {
                Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                    Ok(())
                }
                cloned => cloned.or_cannot("copy", from),
            }
        };
        in_shares(&files, clone).into_iter().collect()
    }
}

/// Compiled Python and Cargo's incremental state are tied to their path, and a linked worktree to its repository.
fn is_disposable(dir: &Path) -> bool {
    dir.ends_with("__pycache__")
        || (dir.ends_with("incremental") && dir.with_file_name(".fingerprint").exists())
        || dir.join(".git").is_file()
        || cmake::has_foreign_cache(dir)
}

/// The rest of the path, if it leads through a package manager's folder.
pub(super) fn in_packages(path: &Path) -> Option<&Path> {
    let packages =
        path.ancestors().find(|dir| dir.ends_with("node_modules") || dir.ends_with("site-packages"))?;
    path.strip_prefix(packages).ok()
}

/// A package's own code is never changed. An installer writes paths only beside the packages, and into its records.
pub(super) fn may_hold_paths(path: &Path) -> bool {
    in_packages(path).is_none_or(|rest| {
        rest.components().count() == 1 || rest.starts_with(".bin") || rest.ends_with("direct_url.json")
    })
}

pub(super) fn clone_file(from: &Path, to: &Path, redirects: Option<&Redirects>) -> io::Result<()> {
    clone_backdated(from, to, redirects, Duration::ZERO)
}

fn clone_backdated(from: &Path, to: &Path, redirects: Option<&Redirects>, by: Duration) -> io::Result<()> {
    let metadata = from.metadata()?;
    let is_build_script =
        || from.file_name().is_some_and(|name| cmake::is_build_script(&name.to_string_lossy()));
    let redirected = match redirects {
        Some(redirects) if metadata.len() <= MAX_REDIRECTED_BYTES || is_build_script() => {
            let bytes = std::fs::read(from)?;
            let is_text = memchr::memchr(0, &bytes).is_none();
            if is_text { redirects.bytes(&bytes) } else { launchers::redirected(&bytes, redirects) }
        }
        _ => None,
    };
    if let Some(text) = redirected {
        std::fs::write(to, text)?;
        std::fs::set_permissions(to, metadata.permissions())?;
    } else {
        // This makes a reflink where the file system has them.
        std::fs::copy(from, to)?;
    }
    // Builds and Python's bytecode go by this time. Without it they are only made again.
    if let Some(modified) = metadata.modified().ok().and_then(|modified| modified.checked_sub(by)) {
        let _ = fs::set_modified(to, modified);
    }
    Ok(())
}

/// A link leads to the copy's counterpart of its target, or else to the same place as before.
fn clone_link(from: &Path, to: &Path, redirects: &Redirects) -> io::Result<()> {
    let typed = std::fs::read_link(from)?;
    let seen_from = |link: &Path| shell::resolve(link.parent().unwrap_or(link), &typed.to_string_lossy());
    let mut target = redirects.path(&seen_from(from));
    if target == seen_from(from) {
        // It may reach the checkout through another link.
        let real = dunce::canonicalize(from).ok().map(|real| (redirects.path(&real), real));
        target =
            real.filter(|(redirected, real)| redirected != real).map_or(target, |(redirected, _)| redirected);
    }
    fs::link(if target == seen_from(to) { &typed } else { &target }, to, from.is_dir())
}
