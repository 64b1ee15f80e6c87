//! What is piped in, and the files named with `-f`.

use std::io::{self, Cursor, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::cli::output;
use crate::config::Context;
use crate::session::ask::Attached;
use crate::sys::{Cancel, Result, fs};

const NAME: &str = "piped input";
const NOTICE: &str = "waiting for piped input to end; if none is coming, use --no-stdin";
const PATIENCE: Duration = Duration::from_secs(2);

/// Call it before taking any lock: the other end of the pipe may be an omghc that wants the same one.
pub(super) fn piped(
    context: &Context,
    files: &[PathBuf],
    no_stdin: bool,
    on_wait: &mut dyn FnMut(),
) -> Result<Attached> {
    let mut attached = Attached::default();
    for file in files {
        attached.add_file(context, file)?;
    }
    if !no_stdin && !io::stdin().is_terminal() {
        Attached::check_size(NAME, redirected_size().unwrap_or(0))?;
        let on_wait = Some((Instant::now(), on_wait));
        attached.has_piped_input = attached.add_text(
            context,
            NAME,
            Watched { on_wait, ..Watched::start(context.cancel(), NOTICE) },
        )?;
    }
    Ok(attached)
}

/// Stdin exactly as it is, for a `-` that stands for a file.
pub(super) fn piped_text(context: &Context) -> Result<String> {
    let read =
        fs::read_limited(Watched::start(context.cancel(), "waiting for stdin to end"), Path::new("stdin"));
    context.cancel.check().and(read)
}

fn redirected_size() -> io::Result<u64> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?;
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?;
    Ok(std::fs::File::from(handle).metadata()?.len())
}

/// Stdin, read on another thread so that silence can be reported and Ctrl-C heard.
struct Watched<'a> {
    /// Called once, when the input has taken a moment since then.
    on_wait: Option<(Instant, &'a mut dyn FnMut())>,
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    cancel: Cancel,
    /// Shown at the first long silence.
    notice: Option<&'static str>,
}

impl Watched<'_> {
    fn start(cancel: Cancel, notice: &'static str) -> Self {
        let (sender, chunks) = mpsc::sync_channel(2);
        std::thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            loop {
                let chunk = match io::stdin().read(&mut buffer) {
                    Ok(0) => return,
                    read => read.map(|count| buffer[..count].to_vec()),
                };
                if sender.send(chunk).is_err() {
                    return;
                }
            }
        });
        Self { on_wait: None, chunks, chunk: Cursor::default(), cancel, notice: Some(notice) }
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = Instant::now();
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.cancel.check().map_err(io::Error::other)?;
            if let Some((_, on_wait)) = self.on_wait.take_if(|(since, _)| since.elapsed() > Cancel::POLL) {
                on_wait();
            }
            match self.chunks.recv_timeout(Cancel::POLL) {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) if start.elapsed() >= PATIENCE => {
                    self.notice.take().into_iter().for_each(output::note);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        self.chunk.read(buffer)
    }
}
