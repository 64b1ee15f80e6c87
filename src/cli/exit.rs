use std::process::ExitCode;

use crate::run::StopReason;
use crate::sys::{Error, ErrorKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Done = 0,
    Failed = 1,
    /// No model was called.
    Usage = 2,
    /// Stopped, and can be resumed.
    Unfinished = 3,
    Bug = 101,
    Interrupted = 130,
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Usage => Self::Usage,
            ErrorKind::Interrupted => Self::Interrupted,
            _ => Self::Failed,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl From<StopReason> for Exit {
    fn from(reason: StopReason) -> Self {
        match reason {
            StopReason::Done => Self::Done,
            StopReason::Login | StopReason::Quota | StopReason::Error => Self::Failed,
            StopReason::Cancelled | StopReason::Interrupted => Self::Interrupted,
            _ => Self::Unfinished,
        }
    }
}
