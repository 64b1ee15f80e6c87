//! Offers a check's output, line by line, to the reader of each runner.

use std::collections::BTreeMap;

use super::files::Reports;
use super::reader::{LineMatch, Reader};
use super::{Results, go, javascript, libtest, pytest, pytest_report, tap, unittest};

/// A longer line is cut.
const MAX_LINE_BYTES: usize = 8 << 10;
/// What follows a task's name in the first line that turbo prints for it.
const TURBO_STARTS: [&str; 3] =
    [": cache bypass, force executing ", ": cache miss, executing ", ": cache hit, replaying "];

/// A line of output, as a person would read it.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(crate) text: &'a [u8],
    /// It only says that a test passed.
    pub(crate) is_noise: bool,
}

pub(crate) struct Reading {
    main: Stream,
    /// turbo mixes the lines of its tasks, each after the task's name.
    tasks: BTreeMap<String, Stream>,
    /// The checkout's root with a separator, which must not be part of a name.
    root: String,
    partial: Vec<u8>,
}

/// The readers of one program's output.
#[derive(Default)]
struct Stream {
    pytest: pytest::Pytest,
    libtest: libtest::Libtest,
    nextest: libtest::Nextest,
    unittest: unittest::Unittest,
    go: go::Go,
    tap: tap::Tap,
    node_spec: javascript::NodeSpec,
    javascript: javascript::Printed,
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
        if let Some(event) = go::Event::parse(line) {
            let matched = stream.go.event(&event, &mut stream.results);
            show(Line { text: event.output.as_bytes(), is_noise: matched == LineMatch::Noise });
        } else {
            let matched = stream.line(line);
            show(Line { text: &bytes, is_noise: matched == LineMatch::Noise });
        }
    }

    /// Whose line it is, and the line without a task's name.
    fn stream_of<'a>(&mut self, line: &'a str) -> (&mut Stream, &'a str) {
        let Some((task, rest)) = line.split_once(": ") else { return (&mut self.main, line) };
        if TURBO_STARTS.iter().any(|start| line[task.len()..].starts_with(start)) {
            self.tasks.entry(task.to_owned()).or_default();
        }
        match self.tasks.get_mut(task) {
            Some(stream) => (stream, rest),
            None => (&mut self.main, line),
        }
    }

    /// A runner's own report is better than what it printed.
    pub(crate) fn finish(&mut self, reports: &Reports) -> Results {
        let mut results = self.main.end(reports);
        let mut printed_by_pytest = std::mem::take(&mut self.main.pytest.runs);
        for (task, mut stream) in std::mem::take(&mut self.tasks) {
            let mut own = stream.end(reports);
            // Tasks end in any order, so a number would not tell their namesakes apart.
            own.put_under(&task);
            results.merge(&own);
            printed_by_pytest.append(&mut stream.pytest.runs);
        }
        let reported_by_pytest =
            reports.pytest.iter().map(|report| pytest_report::Run::read(report, &self.root));
        for run in pytest_report::prefer_reports(printed_by_pytest, reported_by_pytest.collect()) {
            results.add_run(run.tests, run.totals);
        }
        results.merge(&reports.javascript);
        results
    }
}

impl Stream {
    /// In the order in which they are offered a line.
    fn readers(&mut self) -> ([&mut dyn Reader; 8], &mut Results) {
        let Self { pytest, libtest, nextest, unittest, go, tap, node_spec, javascript, results } = self;
        ([pytest, libtest, nextest, unittest, go, tap, node_spec, javascript], results)
    }

    fn line(&mut self, line: &str) -> LineMatch {
        let (readers, results) = self.readers();
        let mut answers = readers.into_iter().map(|reader| reader.line(line, results));
        answers.find(|matched| *matched != LineMatch::NotMine).unwrap_or(LineMatch::NotMine)
    }

    /// All but pytest's results, which stay with its reader.
    fn end(&mut self, reports: &Reports) -> Results {
        if reports.javascript.is_read {
            self.javascript = javascript::Printed::default();
        }
        let (readers, results) = self.readers();
        for reader in readers {
            reader.end(results);
        }
        std::mem::take(results)
    }
}
