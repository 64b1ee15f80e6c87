//! Copies and compares files as they are: of any size, and links as links.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::cloning::clone_file;
use crate::sys::{IoContext, Result, fs};

/// `from` is a file, a link or a folder. Nothing may be at `to`.
pub(crate) fn copy_files(from: &Path, to: &Path) -> Result<()> {
    fs::create_parent(to)?;
    if let Ok(target) = from.read_link() {
        return fs::link(&target, to, from.is_dir()).or_cannot("copy", from);
    }
    if !from.is_dir() {
        return clone_file(from, to, None).or_cannot("copy", from);
    }
    fs::create_dir(to)?;
    for inner in fs::list(from)? {
        copy_files(&inner, &to.join(inner.file_name().unwrap_or_default()))?;
    }
    Ok(())
}

/// False where either can't be read.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    if one.is_symlink() || other.is_symlink() {
        return one.read_link().ok() == other.read_link().ok();
    }
    have_same_bytes(one, other).unwrap_or(false)
}

fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    if one.metadata()?.len() != other.metadata()?.len() {
        return Ok(false);
    }
    let mut one = BufReader::new(File::open(one)?);
    let mut other = BufReader::new(File::open(other)?);
    loop {
        let ones = one.fill_buf()?;
        let others = other.fill_buf()?;
        let length = ones.len().min(others.len());
        if length == 0 || ones[..length] != others[..length] {
            return Ok(ones.is_empty() && others.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}
