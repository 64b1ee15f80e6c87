//! A job object, through which Windows ends a child and all that it started when omghc is killed.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::process::Child;
use std::ptr::null;

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{OpenThread, ResumeThread, THREAD_SUSPEND_RESUME};

/// Dropped, it lets its processes go on, as a server that an agent has started does on other systems.
#[derive(Debug)]
pub(super) struct Job(OwnedHandle);

impl Job {
    /// `child` was started suspended, so that it has started nothing outside the job. It runs from here on.
    pub(super) fn around(child: &Child) -> io::Result<Self> {
        // SAFETY: both arguments may be null.
        let job = Self(owned(unsafe { CreateJobObjectW(null(), null()) })?);
        job.limit(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)?;
        // SAFETY: both handles are open.
        succeeded(unsafe { AssignProcessToJobObject(job.0.as_raw_handle(), child.as_raw_handle()) })?;
        resume(child.id())?;
        Ok(job)
    }

    pub(super) fn terminate(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    fn limit(&self, flags: JOB_OBJECT_LIMIT) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags;
        let size = u32::try_from(size_of_val(&limits)).map_err(io::Error::other)?;
        let class = JobObjectExtendedLimitInformation;
        // SAFETY: the pointer and the size are those of the structure that this class takes.
        succeeded(unsafe {
            SetInformationJobObject(self.0.as_raw_handle(), class, (&raw const limits).cast(), size)
        })
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.limit(0);
    }
}

/// The standard library does not hand out a child's first thread, so it is looked up.
fn resume(process: u32) -> io::Result<()> {
    // SAFETY: it takes no pointer.
    let threads = owned(unsafe { CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0) })?;
    let size = u32::try_from(size_of::<THREADENTRY32>()).map_err(io::Error::other)?;
    let mut entry = THREADENTRY32 { dwSize: size, ..THREADENTRY32::default() };
    // SAFETY: the snapshot is open, and the entry has its size set.
    succeeded(unsafe { Thread32First(threads.as_raw_handle(), &raw mut entry) })?;
    while entry.th32OwnerProcessID != process {
        // SAFETY: as above.
        succeeded(unsafe { Thread32Next(threads.as_raw_handle(), &raw mut entry) })?;
    }
    // SAFETY: it takes no pointer.
    let thread = owned(unsafe { OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID) })?;
    // SAFETY: the handle is open.
    let earlier_count = unsafe { ResumeThread(thread.as_raw_handle()) };
    if earlier_count == u32::MAX { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the system has just opened it for the caller.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
