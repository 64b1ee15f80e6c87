//! Offers a check's output, line by line, to the reader of each runner.

use super::{Results, go, javascript, libtest, pytest, tap, unittest};

/// A longer line is cut.
const MAX_LINE_BYTES: usize = 8 << 10;

/// What a reader has made of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Heard {
    NotMine,
    /// It may be a test's own output, which no other reader must take for results.
    Mine,
    /// It only says that a test passed, so nobody needs to read it.
    Noise,
}

pub(super) trait Reader: Send {
    fn line(&mut self, line: &str, results: &mut Results) -> Heard;
    /// At the end of the output.
    fn end(&mut self, results: &mut Results);
}

pub(crate) struct Reading {
    readers: Vec<Box<dyn Reader>>,
    /// These runners' own reports are better, where there are any.
    printed_by_javascript: (javascript::Printed, Results),
    results: Results,
    /// The checkout's root with a separator, which must not be part of a name.
    root: String,
    partial: Vec<u8>,
}

impl Reading {
    pub(crate) fn new(checkout: &std::path::Path) -> Self {
        Self {
            readers: vec![
                Box::<pytest::Pytest>::default(),
                Box::<libtest::Libtest>::default(),
                Box::<libtest::Nextest>::default(),
                Box::<unittest::Unittest>::default(),
                Box::<go::Go>::default(),
                Box::<tap::Tap>::default(),
                Box::<javascript::NodeSpec>::default(),
            ],
            printed_by_javascript: Default::default(),
            results: Results::default(),
            root: format!("{}{}", checkout.display(), std::path::MAIN_SEPARATOR),
            partial: Vec::new(),
        }
    }

    /// Gives `keep` the whole lines that are worth reading.
    pub(crate) fn push(&mut self, bytes: &[u8], mut keep: impl FnMut(&[u8])) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes).map(|at| at + 1).chain([bytes.len()]) {
            let piece = &bytes[std::mem::replace(&mut start, end)..end];
            self.partial.extend_from_slice(piece);
            if piece.ends_with(b"\n") || self.partial.len() > MAX_LINE_BYTES {
                self.flush(&mut keep);
            }
        }
    }

    pub(crate) fn flush(&mut self, mut keep: impl FnMut(&[u8])) {
        let bytes = std::mem::take(&mut self.partial);
        let mut line = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_LINE_BYTES)]);
        if line.contains('\x1b') {
            line = console::strip_ansi_codes(&line).into_owned().into();
        }
        if line.contains(&self.root) {
            line = line.replace(&self.root, "").into();
        }
        let line = line.trim_end();
        let heard = self
            .readers
            .iter_mut()
            .map(|reader| reader.line(line, &mut self.results))
            .find(|heard| *heard != Heard::NotMine);
        if heard.is_none() {
            let (reader, results) = &mut self.printed_by_javascript;
            reader.line(line, results);
        }
        if heard != Some(Heard::Noise) {
            keep(&bytes);
        }
    }

    /// `reported` is what the runners wrote to files.
    pub(crate) fn finish(&mut self, reported: &Results) -> Results {
        self.readers.iter_mut().for_each(|reader| reader.end(&mut self.results));
        let (reader, printed) = &mut self.printed_by_javascript;
        reader.end(printed);
        self.results.merge(if reported.is_read { reported } else { printed });
        std::mem::take(&mut self.results)
    }
}
