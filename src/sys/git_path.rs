//! Git's paths are bytes, and need not be UTF-8. As text, each other byte is one character from a private range.

use std::path::{Path, PathBuf};

/// Starts 256 characters in Unicode's last private plane.
const FIRST_ESCAPE: u32 = 0x10_FE00;

pub(crate) fn decode(bytes: &[u8]) -> String {
    // The first byte of every character in the private range.
    if let Ok(text) = str::from_utf8(bytes)
        && !bytes.contains(&0xF4)
    {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if escaped_byte(character).is_some() {
                text.extend(character.to_string().bytes().map(escape));
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().iter().copied().map(escape));
    }
    text
}

/// The bytes that [`decode`] was given.
pub(crate) fn encode(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

#[cfg(unix)]
pub(crate) fn to_path(text: &str) -> PathBuf {
    use std::os::unix::ffi::OsStringExt;
    std::ffi::OsString::from_vec(encode(text)).into()
}

/// Git makes every name UTF-8 there.
#[cfg(not(unix))]
pub(crate) fn to_path(text: &str) -> PathBuf {
    String::from_utf8_lossy(&encode(text)).into_owned().into()
}

/// A relative path as git would list it.
pub(crate) fn from_path(path: &Path) -> String {
    decode(path.as_os_str().as_encoded_bytes()).replace(std::path::MAIN_SEPARATOR, "/")
}

fn escape(byte: u8) -> char {
    char::from_u32(FIRST_ESCAPE + u32::from(byte)).expect("the range holds only characters")
}

fn escaped_byte(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(FIRST_ESCAPE)?).ok()
}

#[cfg(test)]
mod tests {
    use super::{decode, encode};

    #[test]
    fn any_bytes_come_back_and_utf8_stays_readable() {
        for bytes in [&b"caf\xe9.txt"[..], b"\xff\xfe/\xc3", "\u{10fee9}".as_bytes()] {
            assert_eq!(encode(&decode(bytes)), bytes);
        }
        assert_eq!(decode("café".as_bytes()), "café");
    }
}
