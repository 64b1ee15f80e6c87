//! What Windows shares with a Linux that runs in WSL.

use std::path::{Path, PathBuf};

use crate::sys::fs;

const SOCKETS: &str = "run/WSL";

/// The sockets through which Windows programs are started, the desktop's, and those of other distributions.
pub(super) fn services(root: &Path) -> Vec<PathBuf> {
    let mut places = fs::list(&root.join("mnt/wsl")).unwrap_or_default();
    // /etc/resolv.conf is a link to it.
    places.retain(|path| !path.ends_with("resolv.conf"));
    places.extend([SOCKETS, "mnt/wslg"].map(|name| root.join(name)));
    places
}

/// The folder that holds the Windows home folders, on each drive.
pub(super) fn homes(root: &Path) -> Vec<PathBuf> {
    let drives = fs::list(&root.join("mnt")).unwrap_or_default().into_iter();
    drives.filter(|dir| is_drive(dir)).map(|drive| drive.join("Users")).filter(|dir| dir.is_dir()).collect()
}

/// Such a folder on `PATH` holds Windows programs, and is slow to list.
pub(super) fn is_on_a_drive(path: &Path) -> bool {
    path.ancestors().any(|dir| dir.parent() == Some("/mnt".as_ref()) && is_drive(dir))
}

fn is_drive(dir: &Path) -> bool {
    dir.file_name().is_some_and(|name| name.len() == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_homes_and_sockets_are_named_and_name_lookup_stays() {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path();
        for file in ["c/Users/ada/key", "d/data", "wsl/resolv.conf", "wsl/docker-desktop/socket"] {
            fs::write(&root.join("mnt").join(file), "").unwrap();
        }
        assert_eq!(homes(root), [root.join("mnt/c/Users")]);
        assert_eq!(
            services(root),
            ["mnt/wsl/docker-desktop", "run/WSL", "mnt/wslg"].map(|name| root.join(name))
        );
        assert!(is_on_a_drive("/mnt/c/Windows".as_ref()) && !is_on_a_drive("/mnt/tools/bin".as_ref()));
    }
}
