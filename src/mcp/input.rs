//! Stdin, with a limit on each message.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf, Stdin};

use crate::sys::{Cancel, fs};

pub(super) struct Input {
    stdin: Stdin,
    line_bytes: u64,
    /// Cancelled by a message that is too large. The protocol's library only sees the connection end.
    overflow: Cancel,
}

impl Input {
    pub(super) fn new(overflow: Cancel) -> Self {
        Self { stdin: tokio::io::stdin(), line_bytes: 0, overflow }
    }
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        if self.line_bytes > fs::MAX_FILE_BYTES {
            self.overflow.cancel();
            return Poll::Ready(Err(io::ErrorKind::InvalidData.into()));
        }
        let start = buffer.filled().len();
        ready!(Pin::new(&mut self.stdin).poll_read(context, buffer))?;
        let read = &buffer.filled()[start..];
        self.line_bytes = match read.iter().rev().position(|&byte| byte == b'\n') {
            Some(after_line_end) => after_line_end as u64,
            None => self.line_bytes + read.len() as u64,
        };
        Poll::Ready(Ok(()))
    }
}
