//! omghc's marked block in a shell's start-up file.
//!
//! The file is never decoded. The block is encoded as the file is, so every other byte stays as it was.

use std::ops::Range;
use std::path::Path;

use crate::sys::{Error, ErrorKind, Result};

const START: &str = "# >>> omghc >>>";
const END: &str = "# <<< omghc <<<";

#[derive(Clone, Copy)]
struct Saved<'a>(&'a [u8]);

impl Saved<'_> {
    fn encode(self, text: &str) -> Vec<u8> {
        match self.0 {
            [0xff, 0xfe, ..] => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [0xfe, 0xff, ..] => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    }

    /// The size of an ASCII character.
    fn unit(self) -> usize {
        self.encode(" ").len()
    }

    fn text_start(self) -> usize {
        let bom = self.encode("\u{feff}");
        if self.0.starts_with(&bom) { bom.len() } else { 0 }
    }

    fn find(self, text: &str, from: usize) -> Option<usize> {
        let wanted = self.encode(text);
        (from..self.0.len()).step_by(self.unit()).find(|&at| self.0[at..].starts_with(&wanted))
    }

    fn starts_line(self, at: usize) -> bool {
        at == self.text_start() || self.0[..at].ends_with(&self.encode("\n"))
    }

    /// The first line from `from` on that holds `marker` alone, with its line end.
    fn line(self, marker: &str, mut from: usize) -> Option<Range<usize>> {
        loop {
            let at = self.find(marker, from)?;
            let is_indent =
                |at: &usize| [" ", "\t"].iter().any(|space| self.0[*at..].starts_with(&self.encode(space)));
            let indent = (0..at).step_by(self.unit()).rev().take_while(is_indent);
            let start = indent.last().unwrap_or(at);
            from = at + self.unit();
            if self.starts_line(start) {
                return Some(start..self.find("\n", at).map_or(self.0.len(), |end| end + self.unit()));
            }
        }
    }

    /// That of the first line from `from` on.
    fn line_end(self, from: usize) -> &'static str {
        let is_crlf = self.find("\n", from).is_some_and(|at| self.0[..at].ends_with(&self.encode("\r")));
        if is_crlf { "\r\n" } else { "\n" }
    }

    fn block(self, path: &Path) -> Result<Option<Range<usize>>> {
        let Some(start) = self.line(START, 0) else { return Ok(None) };
        let next_start = self.line(START, start.end).map_or(usize::MAX, |next| next.start);
        match self.line(END, start.end).filter(|end| end.start < next_start) {
            Some(end) => Ok(Some(start.start..end.end)),
            None => Err(Error::corrupt(path, format!("`{START}` has no `{END}` after it"))
                .with_hint("put the missing line back, or delete what is left of the block")),
        }
    }
}

/// The file with a block that holds `line`: where the block was, or else at the end.
pub(super) fn add(path: &Path, saved: &[u8], line: &str) -> Result<Vec<u8>> {
    let file = Saved(saved);
    if file.find("\0", 0).is_some() || !saved.len().is_multiple_of(file.unit()) {
        return Err(Error::corrupt(path, "it is neither UTF-8 nor UTF-16 with a byte order mark")
            .with_hint("save it as UTF-8"));
    }
    let old = file.block(path)?;
    if old.is_none() && file.line("# SIG # Begin signature block", 0).is_some() {
        let message = format!("{} is signed, and a change would break the signature", path.display());
        return Err(Error::new(ErrorKind::Io, message));
    }
    let eol = file.line_end(old.as_ref().map_or(0, |old| old.start));
    // This leaves a blank line, or ends an unended last line. Either way `remove` takes it back.
    let gap = if old.is_none() && saved.len() > file.text_start() { eol } else { "" };
    let block = file.encode(&format!("{gap}{START}{eol}{line}{eol}{END}{eol}"));
    let place = old.unwrap_or(saved.len()..saved.len());
    Ok([&saved[..place.start], &block, &saved[place.end..]].concat())
}

pub(super) fn remove(path: &Path, saved: &[u8]) -> Result<Vec<u8>> {
    let file = Saved(saved);
    let Some(block) = file.block(path)? else { return Ok(saved.to_vec()) };
    let (before, after) = (&saved[..block.start], &saved[block.end..]);
    let without_gap = before.strip_suffix(file.encode(file.line_end(block.start)).as_slice());
    let before =
        without_gap.filter(|kept| after.is_empty() || file.starts_line(kept.len())).unwrap_or(before);
    remove(path, &[before, after].concat())
}

pub(super) fn has_block(saved: &[u8]) -> bool {
    Saved(saved).line(START, 0).is_some()
}

pub(super) fn loads_by_hand(saved: &[u8]) -> bool {
    Saved(saved).find("omghc init ", 0).is_some()
}

pub(super) fn has_ghost_function(saved: &[u8]) -> bool {
    Saved(saved).line("function __(){", 0).is_some() && Saved(saved).find(".copilot", 0).is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn rc_file() -> impl Strategy<Value = Vec<u8>> {
        let piece = prop_oneof!["(\n|\r\n|\r| |\t|\\\\)", "[a-z#>é世\u{a0a}]{1,6}", "echo '# >>> omghc >>>'"];
        (prop::collection::vec(piece, 0..12), 0..5).prop_map(|(pieces, encoding)| {
            let text = format!("\u{feff}{}", pieces.concat());
            match encoding {
                0 => Saved(&[0xff, 0xfe]).encode(&text),
                1 => Saved(&[0xfe, 0xff]).encode(&text),
                2 => text.into(),
                3 => [b"# caf\xe9", pieces.concat().as_bytes()].concat(),
                _ => pieces.concat().into(),
            }
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), cases: 500, failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn install_then_uninstall_is_the_identity(saved in rc_file()) {
            let path = Path::new("rc");
            let installed = add(path, &saved, "load é").unwrap();
            prop_assert!(installed.starts_with(&saved) && has_block(&installed) && !has_block(&saved));
            prop_assert_eq!(&add(path, &add(path, &installed, "other").unwrap(), "load é").unwrap(), &installed);
            prop_assert_eq!(remove(path, &installed).unwrap(), saved);
        }
    }

    #[test]
    fn lines_around_the_block_are_never_joined() {
        let installed = add(Path::new("rc"), b"first", "load").unwrap();
        assert_eq!(
            remove(Path::new("rc"), &[&installed, &b"last\n"[..]].concat()).unwrap(),
            b"first\nlast\n"
        );
    }
}
