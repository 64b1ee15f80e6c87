//! A policy as Landlock needs it: a right on a folder holds for all inside, and can't be taken back there.

use std::collections::BTreeMap;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::{Access, Policy};
use crate::sys::fs;

/// The rest of `/dev` holds disks, cameras and keyboards.
const DEVICES: [&str; 8] = [
    "/dev/full",
    "/dev/null",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/random",
    "/dev/shm",
    "/dev/urandom",
    "/dev/zero",
];

#[derive(Debug)]
pub(super) struct AllowList {
    pub(super) read: Vec<PathBuf>,
    pub(super) write: Vec<PathBuf>,
    /// Where named sockets may be reached.
    pub(super) connect: Vec<PathBuf>,
}

impl AllowList {
    pub(super) fn of(policy: &Policy) -> Self {
        let mut paths = policy.paths.clone();
        // New files could not be made in a checkout that is granted piece by piece.
        if paths.get(&policy.checkout) == Some(&Access::Write) {
            paths.retain(|path, _| *path == policy.checkout || !path.starts_with(&policy.checkout));
        }
        paths.entry("/".into()).or_insert(Access::Read);
        paths.insert("/dev".into(), Access::Hidden);
        let mut connect = granted(&paths, |access| access == Access::Write);
        // Services that start later put their sockets there.
        connect.retain(|path| path != Path::new("/tmp"));
        // The same holds for `/tmp`, and a socket has no contents to hide.
        paths.retain(|path, access| {
            *access != Access::Hidden || !path.starts_with("/tmp") || !holds_only_sockets(path)
        });
        paths.extend(DEVICES.map(|device| (device.into(), Access::Write)));
        Self {
            read: granted(&paths, |access| access != Access::Hidden),
            write: granted(&paths, |access| access == Access::Write),
            connect,
        }
    }
}

fn holds_only_sockets(path: &Path) -> bool {
    let is_socket = |path: &Path| path.metadata().is_ok_and(|metadata| metadata.file_type().is_socket());
    let is_for_sockets = path.parent() == Some(Path::new("/tmp"));
    is_socket(path)
        || is_for_sockets
            && fs::list(path).map_or(path.is_dir(), |all| all.iter().all(|inner| is_socket(inner)))
}

/// A folder that holds an exception is granted entry by entry.
fn granted(paths: &BTreeMap<PathBuf, Access>, allows: impl Fn(Access) -> bool) -> Vec<PathBuf> {
    let (allowed, refused): (Vec<_>, Vec<_>) = paths.keys().partition(|path| allows(paths[*path]));
    let (mut waiting, mut whole): (Vec<_>, _) = (allowed.into_iter().cloned().collect(), Vec::new());
    while let Some(path) = waiting.pop() {
        if refused.iter().any(|inner| inner.starts_with(&path)) {
            let entries = fs::list(&path).unwrap_or_default().into_iter();
            // A rule on a link would hold for its target.
            waiting.extend(entries.filter(|entry| !paths.contains_key(entry) && !entry.is_symlink()));
        } else {
            whole.push(path);
        }
    }
    whole
}
