//! A page's name, as it is looked up.

use crate::sys::{Error, Result, text};

pub(super) fn checked_slug(slug: &str) -> Result<&str> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if (1..=100).contains(&slug.len()) && slug.chars().all(allowed) {
        return Ok(slug);
    }
    Err(Error::usage(format!("{:?} is not a valid slug", text::head(slug, 120))).with_hint(format!(
        "use up to 100 lower-case letters, digits and hyphens, such as `{}`",
        text::slug(slug, "notes")
    )))
}

/// `Retry Policy` and `retry_policy` are both `retry-policy`.
pub(super) fn slug_of(name: &str) -> String {
    name.to_lowercase().chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).collect()
}

/// The name of a Markdown file without its extension.
pub(super) fn page_name(file: &str) -> Option<&str> {
    file.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("md")).map(|(name, _)| name)
}
