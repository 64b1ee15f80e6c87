//! Tells the generated part of `index.md` from what people wrote around it.

use super::page::Page;

pub(super) const SLUG: &str = "index";
pub(super) const TITLE: &str = "# Index";
pub(super) const START: &str = "<!-- omghc wiki refresh rewrites the lines from here -->";
pub(super) const END: &str = "<!-- to here -->";

pub(super) fn around_list(text: &str) -> Option<(&str, &str)> {
    let (before, rest) = text.rsplit_once(START)?;
    Some((before, rest.split_once(END)?.1))
}

pub(super) fn is_all_generated(page: &Page) -> bool {
    around_list(&page.body).is_some_and(|(before, after)| before.trim() == TITLE && after.trim().is_empty())
}
