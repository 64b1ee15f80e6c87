//! Reading files as people save them, and replacing them whole.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, ErrorKind, IoContext, Result, activity, encoding, text};

/// The largest file that is read whole.
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;

/// The file with its BOM and its own line ends, or `None` when it does not exist.
pub(crate) fn read_verbatim(path: &Path) -> Result<Option<String>> {
    let Some(file) = open(path)? else { return Ok(None) };
    read_limited(file, path).map(Some)
}

/// The file without a BOM and with LF line ends, or `None` when it does not exist.
pub(crate) fn read_text(path: &Path) -> Result<Option<String>> {
    Ok(read_verbatim(path)?.map(|saved| text::normalize(&saved)))
}

/// UTF-8, or UTF-16 with a BOM, of at most [`MAX_FILE_BYTES`]. `name` is for the error.
pub(crate) fn read_limited(source: impl Read, name: &Path) -> Result<String> {
    encoding::decode(&read_bytes(source, name)?)
        .ok_or_else(|| Error::corrupt(name, "it is not UTF-8 text").with_hint("save it as UTF-8"))
}

/// `text` in the encoding that the file has now, for writing it back.
pub(crate) fn encode_for(path: &Path, text: &str) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    if let Some(file) = open(path)? {
        file.take(2).read_to_end(&mut start).or_cannot("read", path)?;
    }
    Ok(encoding::encode_like(&start, text))
}

/// At most [`MAX_FILE_BYTES`], in whatever encoding.
pub(crate) fn read_bytes(source: impl Read, name: &Path) -> Result<Vec<u8>> {
    // From nothing, a page of text would take nine reads.
    let mut bytes = Vec::with_capacity(8 << 10);
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).or_cannot("read", name)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large(name.display()));
    }
    Ok(bytes)
}

pub(crate) fn too_large(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Corrupt, format!("{what} is larger than {} MB", MAX_FILE_BYTES >> 20))
        .with_hint("omghc reads no more than that: shorten it or split it")
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parse = |text: String| {
        serde_json::from_str(&text).map_err(|cause| Error::corrupt(path, &cause).with_source(cause))
    };
    read_text(path)?.map(parse).transpose()
}

/// The whole lines within the last `bytes` of a file of any size. A missing file is empty.
pub(crate) fn read_tail(path: &Path, bytes: u64) -> Result<String> {
    let Some(mut file) = open(path)? else { return Ok(String::new()) };
    let length = file.metadata().or_cannot("read", path)?.len();
    let start = length.saturating_sub(bytes);
    let mut tail = Vec::with_capacity(usize::try_from(length - start + 1).unwrap_or_default());
    file.seek(SeekFrom::Start(start.saturating_sub(1))).or_cannot("read", path)?;
    file.take(bytes + 1).read_to_end(&mut tail).or_cannot("read", path)?;
    let cut = if start == 0 {
        0
    } else {
        tail.iter().position(|&byte| byte == b'\n').map_or(tail.len(), |at| at + 1)
    };
    Ok(String::from_utf8_lossy(&tail[cut..]).into_owned())
}

/// False where either can't be read, or is larger than [`MAX_FILE_BYTES`].
pub(crate) fn is_same_file_content(one: &Path, other: &Path) -> bool {
    let read = |path: &Path| read_bytes(File::open(path).ok()?, path).ok();
    read(other).is_some_and(|bytes| Some(bytes) == read(one))
}

pub(crate) fn open(path: &Path) -> Result<Option<File>> {
    unless_missing(File::open(path)).or_cannot("read", path)
}

/// A folder's entries, sorted. A missing folder is empty.
pub(crate) fn list(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = unless_missing(fs::read_dir(dir)).or_cannot("list", dir)?;
    let paths = entries.into_iter().flatten().map(|entry| entry.map(|entry| entry.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>().or_cannot("list", dir)?;
    paths.sort();
    Ok(paths)
}

/// Replaces a file in one step, through a symlink and with its mode kept. Creates its folder.
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    super::guarded::own_change(path, || replace(path, contents.as_ref(), 0o666, false))
}

/// As [`write()`], and the file keeps its encoding.
pub(crate) fn rewrite(path: &Path, text: &str) -> Result<()> {
    write(path, encode_for(path, text)?)
}

/// As [`write()`], and a power cut does not take it back.
pub(super) fn write_synced(path: &Path, contents: &str) -> Result<()> {
    super::guarded::own_change(path, || replace(path, contents.as_bytes(), 0o666, true))
}

/// As [`write()`], but only its owner can read a new file.
pub(crate) fn write_private(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    super::guarded::own_change(path, || replace(path, contents.as_ref(), 0o600, false))
}

/// Windows's error for a file that another program has open.
const SHARING_VIOLATION: i32 = 32;

/// Starts and ends the name of a file that is still being written.
const DRAFT: &str = ".tmp";

/// Removes what killed writes have left in a folder where nobody is writing.
pub(crate) fn remove_drafts(dir: &Path) -> Result<()> {
    let is_draft = |path: &&PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(DRAFT) && name.ends_with(DRAFT)
    };
    list(dir)?.iter().filter(is_draft).try_for_each(|draft| remove(draft).map(drop))
}

fn replace(path: &Path, contents: &[u8], new_mode: u32, syncs: bool) -> Result<()> {
    let dangling_link = || fs::read_link(path).map(|target| path.with_file_name("").join(target));
    let target = dunce::canonicalize(path).or_else(|_| dangling_link()).unwrap_or_else(|_| path.to_owned());
    activity::note_write(&target);
    let dir = create_parent(&target)?;
    let attempt = || {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(new_mode));
        #[cfg(not(unix))]
        let _ = new_mode;
        let mut draft = builder.prefix(DRAFT).suffix(DRAFT).tempfile_in(dir)?;
        if let Ok(old) = fs::metadata(&target) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file_mut().write_all(contents)?;
        if syncs {
            draft.as_file().sync_all()?;
        }
        // Unlike the temporary file's own way, this replaces a file that is being read on Windows too.
        let draft = draft.into_temp_path().keep()?;
        rename_over(&draft, &target).inspect_err(|_| drop(fs::remove_file(&draft)))?;
        if syncs {
            // Windows and some network file systems can't sync a folder.
            let _ = File::open(dir).and_then(|dir| dir.sync_all());
        }
        io::Result::Ok(())
    };
    attempt().or_cannot("write", path)
}

/// On Windows an editor or a virus scanner may hold the file for a moment, and allow no rename.
fn rename_over(draft: &Path, target: &Path) -> io::Result<()> {
    let is_held = |cause: &io::Error| {
        cfg!(windows)
            && (cause.kind() == io::ErrorKind::PermissionDenied
                || cause.raw_os_error() == Some(SHARING_VIOLATION))
    };
    for milliseconds in [1, 5, 25, 100, 400, 1500] {
        match fs::rename(draft, target) {
            Err(cause) if is_held(&cause) => {
                std::thread::sleep(std::time::Duration::from_millis(milliseconds));
            }
            renamed => return renamed,
        }
    }
    fs::rename(draft, target)
}

/// For use before several files change. On Windows, one that another program has open would stop that halfway.
pub(crate) fn refuse_held_files(files: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    if !cfg!(windows) {
        return Ok(());
    }
    let mut options = File::options();
    // The rights to read and to delete.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::access_mode(&mut options, 0x8001_0000);
    let is_held = |file: &PathBuf| {
        options.read(true).open(file).is_err_and(|cause| cause.raw_os_error() == Some(SHARING_VIOLATION))
    };
    let held: Vec<_> = files.into_iter().filter(is_held).map(|file| file.display().to_string()).collect();
    if held.is_empty() {
        return Ok(());
    }
    let files = text::listed(&held, 5);
    Err(Error::new(ErrorKind::Busy, format!("another program has {files} open, so no file was changed"))
        .with_hint("close it in that program, and try again"))
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).map_err(io::Error::from).or_cannot("write", path)?;
    write(path, json + "\n")
}

/// Appends in one write, so that lines from several processes never mix.
pub(crate) fn append(path: &Path, text: &str) -> Result<()> {
    super::guarded::own_change(path, || {
        let mut file = open_to_append(path)?;
        let written = file.write(text.as_bytes()).or_cannot("write", path)?;
        let finished = file.write_all(&text.as_bytes()[written..]);
        // On a full disk the first part would stay, and spoil the next line too.
        if finished.is_err()
            && let Ok(end) = file.stream_position()
            && file.metadata().is_ok_and(|metadata| metadata.len() == end)
        {
            let _ = file.set_len(end.saturating_sub(written as u64));
        }
        finished.or_cannot("write", path)
    })
}

pub(crate) fn append_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(value).map_err(io::Error::from).or_cannot("write", path)?;
    append(path, &(json + "\n"))
}

pub(crate) fn open_to_append(path: &Path) -> Result<File> {
    super::guarded::own_change(path, || {
        activity::note_write(path);
        create_parent(path)?;
        File::options().create(true).append(true).open(path).or_cannot("write", path)
    })
}

/// Removes a file, and says whether there was one.
pub(crate) fn remove(path: &Path) -> Result<bool> {
    super::guarded::own_change(path, || {
        activity::note_write(path);
        Ok(unless_missing(fs::remove_file(path)).or_cannot("remove", path)?.is_some())
    })
}

/// Removes a folder with all in it, and says whether there was one.
pub(crate) fn remove_dir(path: &Path) -> Result<bool> {
    super::guarded::own_change(path, || {
        activity::note_write(path);
        Ok(unless_missing(fs::remove_dir_all(path)).or_cannot("remove", path)?.is_some())
    })
}

/// As [`remove_dir`], also where a tool such as Go has made folders read-only.
pub(crate) fn remove_dir_by_force(path: &Path) -> Result<()> {
    if remove_dir(path).is_ok() {
        return Ok(());
    }
    #[cfg(unix)]
    for dir in walkdir::WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_dir()) {
        let _ = fs::set_permissions(dir.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700));
    }
    remove_dir(path).map(drop)
}

/// Only its owner can enter it. It fails where somebody else has taken the name.
pub(crate) fn create_private_dir(dir: &Path) -> Result<()> {
    create_dir(dir)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        if dir.symlink_metadata().or_cannot("create", dir)?.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::Error::other("it belongs to another user")).or_cannot("create", dir);
        }
        fs::set_permissions(dir, fs::Permissions::from_mode(0o700)).or_cannot("create", dir)?;
    }
    Ok(())
}

/// Also of a file that is read-only.
pub(crate) fn set_modified(path: &Path, time: std::time::SystemTime) -> io::Result<()> {
    let mut options = File::options();
    options.read(true);
    // Windows wants a handle with the right to write attributes.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::access_mode(&mut options, 0x100);
    options.open(path)?.set_modified(time)
}

/// Makes a symbolic link. Windows has one kind for folders and one for files.
pub(crate) fn link(target: &Path, link: &Path, is_dir: bool) -> io::Result<()> {
    activity::note_write(link);
    #[cfg(windows)]
    return if is_dir {
        std::os::windows::fs::symlink_dir(target, link)
            .or_else(|_| junction::create(link.with_file_name("").join(target), link))
    } else {
        std::os::windows::fs::symlink_file(target, link)
    };
    #[cfg(not(windows))]
    {
        let _ = is_dir;
        std::os::unix::fs::symlink(target, link)
    }
}

pub(crate) fn create_dir(dir: &Path) -> Result<()> {
    // A project that has been moved must not come back as an empty shell.
    let root =
        dir.ancestors().find(|dir| dir.ends_with(".omghc") || dir.ends_with(".git")).and_then(Path::parent);
    if let Some(gone) = root.filter(|root| root.is_absolute() && !root.exists()) {
        return Err(io::Error::from(io::ErrorKind::NotFound)).or_cannot("find", gone);
    }
    fs::create_dir_all(dir).or_cannot("create", dir)?;
    if let Some(state) = dir.ancestors().find(|dir| is_project_state(dir)) {
        make_private(state);
    }
    Ok(())
}

/// `.omghc/state/`, or `omghc/` in a repository's git folder.
fn is_project_state(dir: &Path) -> bool {
    dir.ends_with(".omghc/state") || (dir.ends_with("omghc") && dir.with_file_name("HEAD").is_file())
}

/// Closes a folder to all but its owner, where the file system has modes. A link is not followed.
pub(super) fn make_private(dir: &Path) {
    #[cfg(unix)]
    if let Ok(metadata) = dir.symlink_metadata() {
        use std::os::unix::fs::PermissionsExt;
        let mode = metadata.permissions().mode();
        if metadata.is_dir() && mode & 0o077 != 0 {
            let _ = fs::set_permissions(dir, fs::Permissions::from_mode(mode & !0o077));
        }
    }
    #[cfg(not(unix))]
    let _ = dir;
}

pub(crate) fn create_parent(path: &Path) -> Result<&Path> {
    let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
    create_dir(dir).map(|()| dir)
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}
