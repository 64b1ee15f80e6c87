//! Piped input and files, as data for a prompt.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::catalog::prompt;
use crate::config::Context;
use crate::sys::{Env, Error, IoContext, Result, encoding, fs, text};

/// A prompt over the model's budget would push the session's history out, so more than this goes to a file.
pub(super) const INLINE_BYTES: usize = 64 << 10;
const MAX_BYTES: u64 = 256 << 20;
const EXCERPT_BYTES: usize = 4 << 10;
/// Sessions and stopped runs go on naming a spilled file long after its call.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const NATIVE_TYPES: [&str; 8] = ["png", "jpg", "jpeg", "gif", "webp", "heic", "heif", "pdf"];

/// What goes to Copilot with a prompt.
#[derive(Debug, Clone, Default)]
pub(crate) struct Attached {
    /// The block to append to the prompt, starting with a blank line. Empty when there is none.
    pub(crate) text: String,
    /// Images and native documents.
    pub(crate) attachments: Vec<PathBuf>,
    /// Folders that hold large inputs.
    pub(crate) readable: Vec<PathBuf>,
    pub(crate) has_piped_input: bool,
}

impl Attached {
    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty() && self.attachments.is_empty()
    }

    pub(crate) fn add_file(&mut self, context: &Context, typed: &Path) -> Result<()> {
        let (path, name) = (context.env.cwd().join(typed), typed.display().to_string());
        let unreadable = |cause| Error::usage(format!("cannot read {name}: {cause}"));
        let metadata = path.metadata().map_err(unreadable)?;
        if metadata.is_dir() {
            return Err(Error::usage(format!("{name} is a folder"))
                .with_hint("name it in the prompt, and the agent will look inside"));
        }
        Self::check_size(&name, metadata.len())?;
        let extension = path.extension().unwrap_or_default();
        if NATIVE_TYPES.iter().any(|native| extension.eq_ignore_ascii_case(native)) {
            self.attachments.push(path);
        } else if !self.add_text(context, &name, File::open(&path).map_err(unreadable)?)? {
            self.push(&prompt!("ask/input", name = name, text = text::fenced("")));
        }
        Ok(())
    }

    /// Reads `source` to its end in bounded memory, and says whether there was anything in it.
    pub(crate) fn add_text(&mut self, context: &Context, name: &str, mut source: impl Read) -> Result<bool> {
        let mut mark = Vec::new();
        (&mut source).take(2).read_to_end(&mut mark).map_err(|cause| refusal(cause, name))?;
        let source = mark.as_slice().chain(source);
        if !encoding::is_utf16(&mark) {
            return self.add_utf8(context, name, source);
        }
        let decoded = fs::read_limited(source, Path::new(name));
        context.cancel.check()?;
        let decoded =
            decoded.map_err(|error| error.hint().into_iter().fold(Error::usage(&error), Error::with_hint))?;
        self.add_utf8(context, name, decoded.as_bytes())
    }

    fn add_utf8(&mut self, context: &Context, name: &str, source: impl Read) -> Result<bool> {
        let mut source = Checked { source, name, context, bytes: 0, lines: 0 };
        let (mut start, room) =
            (Vec::new(), INLINE_BYTES.saturating_sub(self.text.len()).max(2 * EXCERPT_BYTES));
        (&mut source).take(room as u64 + 1).read_to_end(&mut start).map_err(|cause| refusal(cause, name))?;
        if start.len() <= room {
            let text = text::normalize(&String::from_utf8_lossy(&start));
            let has_text = !text.trim().is_empty();
            if has_text {
                self.push(&prompt!("ask/input", name = name, text = text::fenced(&text)));
            }
            return Ok(has_text);
        }
        let folder = new_folder(&context.env)?;
        let path = folder.path().join("input.txt");
        fs::write_private(&path, &start)?;
        let mut file = io::BufWriter::with_capacity(INLINE_BYTES, fs::open_to_append(&path)?);
        io::copy(&mut source, &mut file).and_then(|_| file.flush()).map_err(|cause| refusal(cause, name))?;
        let excerpt = |bytes: &[u8]| text::fenced(&text::normalize(&String::from_utf8_lossy(bytes)));
        self.push(&prompt!(
            "ask/large-input",
            name = name,
            path = path.display(),
            bytes = source.bytes,
            lines = source.lines,
            head = excerpt(&start[..EXCERPT_BYTES]),
            tail = excerpt(&last_bytes(&path).or_cannot("read", &path)?),
        ));
        self.readable.push(folder.keep());
        Ok(true)
    }

    pub(crate) fn check_size(name: &str, bytes: u64) -> Result<()> {
        if bytes <= MAX_BYTES {
            return Ok(());
        }
        Err(Error::usage(format!("{name} is larger than {} MB", MAX_BYTES >> 20))
            .with_hint("send a part of it, with `tail` or `grep`, or name the file in the prompt"))
    }

    fn push(&mut self, block: &str) {
        self.text.extend(["\n\n", block]);
    }
}

/// Fails at the first byte that shows the input to be binary or too large.
struct Checked<'a, R> {
    source: R,
    name: &'a str,
    context: &'a Context,
    bytes: u64,
    lines: usize,
}

impl<R: Read> Read for Checked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        if buffer[..count].contains(&0) {
            let binary = Error::usage(format!("{} is binary, not UTF-8 text", self.name));
            return Err(io::Error::other(binary.with_hint("pass an image or a PDF with `-f FILE`")));
        }
        self.bytes += count as u64;
        self.lines += buffer[..count].split(|&byte| byte == b'\n').count() - 1;
        Attached::check_size(self.name, self.bytes)
            .and(self.context.cancel.check())
            .map_err(io::Error::other)?;
        Ok(count)
    }
}

fn refusal(cause: io::Error, name: &str) -> Error {
    cause
        .downcast()
        .unwrap_or_else(|cause| Error::new(crate::sys::ErrorKind::Io, format!("cannot copy {name}: {cause}")))
}

fn last_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut tail) = (File::open(path)?, Vec::new());
    let start = file.metadata()?.len().saturating_sub(EXCERPT_BYTES as u64);
    io::Seek::seek(&mut file, io::SeekFrom::Start(start))?;
    file.read_to_end(&mut tail).map(|_| tail)
}

/// A folder for each input, so that an agent with narrow permissions is shown only its own.
fn new_folder(env: &Env) -> Result<tempfile::TempDir> {
    let all = env.state_dir().join("inputs");
    for folder in fs::list(&all)? {
        let age =
            folder.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|at| at.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            fs::remove_dir(&folder)?;
        }
    }
    fs::create_dir(&all)?;
    tempfile::Builder::new().prefix("").tempdir_in(&all).or_cannot("write in", &all)
}
