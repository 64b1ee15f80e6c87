//! Offers a check's output, line by line, to the reader of each runner.

use std::collections::BTreeMap;

use super::Results;
use super::reader::{LineMatch, Reader, Run};
use crate::ecosystems::monorepo;
use crate::ecosystems::report_files::ReportFiles;
use crate::ecosystems::table::ECOSYSTEMS;
use crate::sys::Result;

/// A longer line is cut.
const MAX_LINE_BYTES: usize = 8 << 10;

/// A line of output, as a person would read it.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(crate) text: &'a [u8],
    /// It only says that a test passed.
    pub(crate) is_noise: bool,
}

pub(crate) struct Reading {
    main: Stream,
    /// Those of a monorepo's tasks, by the name that their lines start with.
    tasks: BTreeMap<String, Stream>,
    /// The checkout's root with a separator, which must not be part of a name.
    root: String,
    partial: Vec<u8>,
}

/// The readers of one program's output.
struct Stream {
    /// Each with the place of its ecosystem in the table.
    readers: Vec<(usize, Box<dyn Reader>)>,
    results: Results,
}

impl Reading {
    pub(crate) fn new(checkout: &std::path::Path) -> Self {
        Self {
            main: Stream::default(),
            tasks: BTreeMap::new(),
            root: format!("{}{}", checkout.display(), std::path::MAIN_SEPARATOR),
            partial: Vec::new(),
        }
    }

    /// Gives `show` each whole line.
    pub(crate) fn push(&mut self, bytes: &[u8], mut show: impl FnMut(Line)) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes).map(|at| at + 1).chain([bytes.len()]) {
            let piece = &bytes[std::mem::replace(&mut start, end)..end];
            self.partial.extend_from_slice(piece);
            if piece.ends_with(b"\n") || self.partial.len() > MAX_LINE_BYTES {
                self.flush(&mut show);
            }
        }
    }

    /// What has come since the last whole line.
    pub(crate) fn unfinished_line(&self) -> &[u8] {
        &self.partial
    }

    pub(crate) fn flush(&mut self, mut show: impl FnMut(Line)) {
        let bytes = std::mem::take(&mut self.partial);
        let mut line = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_LINE_BYTES)]);
        if line.contains('\x1b') {
            line = console::strip_ansi_codes(&line).into_owned().into();
        }
        if line.contains(&self.root) {
            line = line.replace(&self.root, "").into();
        }
        let (stream, line) = self.stream_of(&line);
        let line = line.trim_end();
        if let Some((text, matched)) = stream.event(line) {
            show(Line { text: text.as_bytes(), is_noise: matched == LineMatch::Noise });
        } else {
            let matched = stream.line(line);
            show(Line { text: &bytes, is_noise: matched == LineMatch::Noise });
        }
    }

    /// Whose line it is, and the line without a task's name.
    fn stream_of<'a>(&mut self, line: &'a str) -> (&mut Stream, &'a str) {
        if let Some(task) = monorepo::task_begun(line) {
            self.tasks.entry(task.to_owned()).or_default();
        }
        let Some((task, rest)) = line.split_once(": ") else { return (&mut self.main, line) };
        match self.tasks.get_mut(task) {
            Some(stream) => (stream, rest),
            None => (&mut self.main, line),
        }
    }

    /// A runner's own report is better than what it printed.
    pub(in crate::ecosystems) fn finish(&mut self, files: &ReportFiles) -> Result<Results> {
        let mut runs: Vec<Vec<Run>> = ECOSYSTEMS.iter().map(|_| Vec::new()).collect();
        let mut results = self.main.end(&mut runs);
        for (task, mut stream) in std::mem::take(&mut self.tasks) {
            let mut own = stream.end(&mut runs);
            // Tasks end in any order, so a number would not tell their namesakes apart.
            own.put_under(&task);
            results.merge(&own);
        }
        for (ecosystem, printed) in ECOSYSTEMS.iter().zip(runs) {
            (ecosystem.read_reports)(files, printed, &mut results)?;
        }
        Ok(results)
    }
}

impl Default for Stream {
    fn default() -> Self {
        let mut readers = Vec::new();
        for (place, ecosystem) in ECOSYSTEMS.iter().enumerate() {
            readers.extend((ecosystem.readers)().into_iter().map(|reader| (place, reader)));
        }
        readers.sort_by_key(|(_, reader)| reader.guesses());
        Self { readers, results: Results::default() }
    }
}

impl Stream {
    fn event(&mut self, line: &str) -> Option<(String, LineMatch)> {
        self.readers.iter_mut().find_map(|(_, reader)| reader.event(line, &mut self.results))
    }

    fn line(&mut self, line: &str) -> LineMatch {
        let mut answers = self.readers.iter_mut().map(|(_, reader)| reader.line(line, &mut self.results));
        answers.find(|matched| *matched != LineMatch::NotMine).unwrap_or(LineMatch::NotMine)
    }

    /// The runs that a report may replace go to `runs`, by ecosystem.
    fn end(&mut self, runs: &mut [Vec<Run>]) -> Results {
        for (place, reader) in &mut self.readers {
            reader.end(&mut self.results);
            runs[*place].extend(reader.replaceable_runs());
        }
        std::mem::take(&mut self.results)
    }
}
