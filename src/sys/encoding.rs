//! UTF-8, and UTF-16 with a byte order mark, which PowerShell 5.1's `>` writes.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

fn of(saved: &[u8]) -> &'static Encoding {
    Encoding::for_bom(saved).map_or(UTF_8, |(encoding, _)| encoding)
}

pub(crate) fn is_utf16(start: &[u8]) -> bool {
    of(start) != UTF_8
}

/// `None` for bytes that are not text. The byte order mark stays, as U+FEFF.
pub(super) fn decode(saved: &[u8]) -> Option<String> {
    let text = of(saved).decode_without_bom_handling_and_without_replacement(saved)?;
    (!text.contains('\0')).then(|| text.into_owned())
}

/// `text` as a whole file, in the encoding of the file that starts with `saved`.
pub(crate) fn encode_like(saved: &[u8], text: &str) -> Vec<u8> {
    let units = "\u{feff}".encode_utf16().chain(text.trim_start_matches('\u{feff}').encode_utf16());
    match of(saved) {
        encoding if encoding == UTF_16LE => units.flat_map(u16::to_le_bytes).collect(),
        encoding if encoding == UTF_16BE => units.flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_written_back_as_it_was_saved() {
        for saved in [&b"\xff\xfe\xe9\0\n\0"[..], b"\xfe\xff\0\xe9\0\n", "\u{feff}é\n".as_bytes()] {
            assert_eq!(decode(saved).as_deref(), Some("\u{feff}é\n"));
            assert_eq!(encode_like(saved, "\u{feff}é\n"), saved);
        }
    }

    #[test]
    fn other_encodings_are_not_guessed() {
        for saved in [&b"caf\xe9"[..], b"a\0b\0", b"\xff\xfea", b"\xff\xfe\0\0a\0\0\0"] {
            assert_eq!(decode(saved), None);
        }
    }
}
