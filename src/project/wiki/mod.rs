//! Markdown pages in `.omghc/wiki/`.

mod folder;
mod index;
mod index_marks;
mod lint;
mod page;
mod search;
mod slug;

use std::path::PathBuf;

pub(crate) use folder::list;
use folder::{confined, files, find, load, with_line_ends_of};
pub(crate) use index::refresh;
use jiff::Timestamp;
pub(crate) use lint::lint;
pub(crate) use page::{Draft, Page};
pub(crate) use search::{Found, search};
use slug::checked_slug;

use super::store;
use crate::sys::{Error, Project, Result, fs, text};

const MAX_PAGE_BYTES: usize = 1 << 20;

pub(crate) fn read(project: &Project, slug: &str) -> Result<Page> {
    let Some((slug, file)) = find(project, slug)? else {
        let files = files(project)?;
        let next = text::nearest(slug, files.iter().map(|(slug, _)| slug.as_str()))
            .map_or("`omghc wiki list` shows the pages".to_owned(), |near| format!("did you mean `{near}`?"));
        return Err(Error::not_found("not found").with_hint(format!("there is no page {slug:?}; {next}")));
    };
    load(project, slug, &file)
}

/// Creates or replaces a page, and gives its file.
pub(crate) fn write(project: &Project, slug: &str, draft: &Draft) -> Result<PathBuf> {
    if draft.body.len() > MAX_PAGE_BYTES {
        return Err(Error::usage("the page is larger than 1 MB").with_hint("split it into several"));
    }
    let (slug, file) = match find(project, slug)? {
        Some(existing) => existing,
        None => (slug.to_owned(), store::path(project, format!("wiki/{}.md", checked_slug(slug)?))?),
    };
    let _lock = store::lock(project, "wiki")?;
    let saved = fs::read_verbatim(&confined(project, &file)?)?.unwrap_or_default();
    let page = draft.replacing(&text::normalize(&saved), &slug, Timestamp::now());
    fs::rewrite(&file, &with_line_ends_of(&saved, page.map_err(|cause| Error::corrupt(&file, cause))?))?;
    Ok(file)
}
