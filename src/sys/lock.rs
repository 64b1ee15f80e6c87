use std::fs::{File, TryLockError};
use std::path::Path;

use super::{Cancel, IoContext, Result, fs, git_state_dir};

/// An OS lock on a file that holds nothing and is never renamed or deleted. It ends with its process.
///
/// One in a project that can be held for long has a twin in `.git/omghc/`, since git may delete the first.
#[derive(Debug)]
pub(crate) struct Lock {
    file: File,
    twin: Option<Box<Self>>,
}

impl Lock {
    /// Waits without end, so it is for locks that are held briefly.
    pub(crate) fn acquire(path: &Path) -> Result<Self> {
        let file = open(path)?;
        file.lock().or_cannot("lock", path)?;
        Ok(Self { file, twin: None })
    }

    pub(crate) fn acquire_unless(path: &Path, cancel: &Cancel) -> Result<Self> {
        loop {
            match Self::try_acquire(path)? {
                Some(lock) => return Ok(lock),
                None => cancel.sleep(Cancel::POLL)?,
            }
        }
    }

    pub(crate) fn try_acquire(path: &Path) -> Result<Option<Self>> {
        let Some(twin) = git_state_dir::twin_of_lock(path) else { return Self::try_one(path) };
        let Some(twin) = Self::try_one(&twin)? else { return Ok(None) };
        Ok(Self::try_one(path)?.map(|mut lock| {
            lock.twin = Some(twin.into());
            lock
        }))
    }

    /// A child that is given this keeps the lock held after this process is killed.
    pub(crate) fn share(&self) -> Result<File> {
        self.file.try_clone().or_cannot("share", "a lock")
    }

    fn try_one(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self { file, twin: None })),
                Err(TryLockError::Error(cause)) => return Err(cause).or_cannot("lock", path),
                Err(TryLockError::WouldBlock) if Self::is_one_held(path) => return Ok(None),
                // Only somebody's `is_held` was in the way.
                Err(TryLockError::WouldBlock) => std::thread::yield_now(),
            }
        }
    }

    /// Whether the holder is alive. Creates nothing.
    pub(crate) fn is_held(path: &Path) -> bool {
        Self::is_one_held(path)
            || git_state_dir::twin_of_lock(path).is_some_and(|twin| Self::is_one_held(&twin))
    }

    fn is_one_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| match file.try_lock_shared() {
            Ok(()) => {
                drop(Self { file, twin: None });
                false
            }
            Err(error) => matches!(error, TryLockError::WouldBlock),
        })
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that another thread is just starting shares the handle.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

fn open(path: &Path) -> Result<File> {
    fs::create_parent(path)?;
    File::options().create(true).truncate(false).write(true).open(path).or_cannot("open", path)
}
