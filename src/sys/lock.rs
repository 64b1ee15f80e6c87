use std::fs::{File, TryLockError};
use std::path::Path;

use super::{Cancel, IoContext, Result, fs};

/// An OS lock on a file that holds nothing and is never renamed or deleted. It ends with its process.
#[derive(Debug)]
pub(crate) struct Lock(File);

impl Lock {
    /// Waits without end, so it is for locks that are held briefly.
    pub(crate) fn acquire(path: &Path) -> Result<Self> {
        let file = open(path)?;
        file.lock().or_cannot("lock", path)?;
        Ok(Self(file))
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
        let file = open(path)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::Error(cause)) => return Err(cause).or_cannot("lock", path),
                Err(TryLockError::WouldBlock) if Self::is_held(path) => return Ok(None),
                // Only somebody's `is_held` was in the way.
                Err(TryLockError::WouldBlock) => std::thread::yield_now(),
            }
        }
    }

    /// Whether the holder is alive. Creates nothing.
    pub(crate) fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| match file.try_lock_shared() {
            Ok(()) => {
                drop(Self(file));
                false
            }
            Err(error) => matches!(error, TryLockError::WouldBlock),
        })
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that another thread is just starting shares the handle.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn open(path: &Path) -> Result<File> {
    fs::create_parent(path)?;
    File::options().create(true).truncate(false).write(true).open(path).or_cannot("open", path)
}
