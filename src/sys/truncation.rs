//! Cuts text to a number of bytes, between characters.

/// At most the first `bytes`.
pub(crate) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most the last `bytes`.
pub(crate) fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// Both ends of a text that is longer than `bytes`, with a mark between them.
pub(crate) fn abridge(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let (start, end) = (head(text, bytes / 2), tail(text, bytes / 2));
    format!("{start}\n[… {} bytes left out …]\n{end}", text.len() - start.len() - end.len())
}
