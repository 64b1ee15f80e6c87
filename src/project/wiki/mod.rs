//! Markdown pages in `.omghc/wiki/`.

mod index;
mod lint;
mod page;
mod search;

use std::path::{Path, PathBuf};

pub(crate) use index::refresh;
use jiff::Timestamp;
pub(crate) use lint::lint;
pub(crate) use page::{Draft, Page};
pub(crate) use search::{Found, search};

use super::store;
use crate::sys::{Error, Project, Result, fs, text};

const MAX_PAGE_BYTES: usize = 1 << 20;

/// Every page by slug, and a warning for each that can't be read.
pub(crate) fn list(project: &Project) -> Result<(Vec<Page>, Vec<String>)> {
    let mut pages = Vec::new();
    let warnings = each_page(project, &files(project)?, |page| pages.push(page));
    Ok((pages, warnings))
}

/// Gives a warning for each page that can't be read. A purely generated index is no page.
fn each_page(project: &Project, files: &[(String, PathBuf)], mut visit: impl FnMut(Page)) -> Vec<String> {
    let mut warnings = Vec::new();
    for (slug, file) in files {
        match load(project, slug.clone(), file) {
            Ok(page) if page.slug == index::SLUG && index::is_all_generated(&page) => {}
            Ok(page) => visit(page),
            Err(error) => warnings.push(error.to_string()),
        }
    }
    warnings
}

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
    fs::write(&file, with_line_ends_of(&saved, page.map_err(|cause| Error::corrupt(&file, cause))?))?;
    Ok(file)
}

fn with_line_ends_of(saved: &str, text: String) -> String {
    if saved.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
}

fn checked_slug(slug: &str) -> Result<&str> {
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
fn slug_of(name: &str) -> String {
    name.to_lowercase().chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).collect()
}

/// The name of a Markdown file without its extension.
fn page_name(file: &str) -> Option<&str> {
    file.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("md")).map(|(name, _)| name)
}

fn files(project: &Project) -> Result<Vec<(String, PathBuf)>> {
    let named = fs::list(&store::path(project, "wiki")?)?.into_iter().filter_map(|file| {
        let name = page_name(file.file_name()?.to_str()?).filter(|name| !name.starts_with('.'))?;
        Some((slug_of(name), file))
    });
    let mut files: Vec<_> = named.collect();
    files.sort();
    Ok(files)
}

/// Only a listed file is ever opened, so no name can leave the folder.
fn find(project: &Project, name: &str) -> Result<Option<(String, PathBuf)>> {
    let wanted = slug_of(page_name(name).unwrap_or(name));
    let matching = files(project)?.into_iter().filter(|(slug, _)| *slug == wanted);
    Ok(matching.max_by_key(|(_, file)| file.file_stem().is_some_and(|stem| stem == name)))
}

fn confined(project: &Project, file: &Path) -> Result<PathBuf> {
    if file.is_symlink() { store::path(project, file) } else { Ok(file.to_owned()) }
}

fn load(project: &Project, slug: String, file: &Path) -> Result<Page> {
    let text = fs::read_text(&confined(project, file)?)?.unwrap_or_default();
    Ok(Page::parse(slug, file, &text))
}
