//! Which ids a task may have, and how they are sorted.

use crate::sys::{Error, Result, text};

pub(crate) fn check_id(id: &str) -> Result<()> {
    if (1..=64).contains(&id.len()) && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return Ok(());
    }
    Err(Error::usage(format!("{:?} is not a valid id", text::head(id, 80)))
        .with_hint("use up to 64 letters, digits, `-` and `_`"))
}

/// Numbers by their value, and then names.
pub(crate) fn id_order(id: &str) -> (u64, String) {
    (id.parse().unwrap_or(u64::MAX), id.to_owned())
}
